"""Fourier transforms: lone and in batches, along each axis, and along several."""

from collections.abc import Iterator

from sweep.case import Case, Layout, Operand

POWERS_OF_TWO = (16, 64, 128, 256, 1024, 4096, 2**14, 2**16, 2**20, 2**24)
SMOOTH = (10, 100, 360, 1000, 10**4, 10**5, 10**6, 10**7)
ODD = (15, 105, 121, 309, 1001, 3**9, 5 * 10_007)
PRIMES = (11, 31, 61, 101, 127, 131, 257, 1009, 4099, 30_011, 1_000_003)
LAYOUTS: tuple[Layout, ...] = ("transposed", "strided", "reversed", "broadcast")


def each_kind(shape: tuple[int, ...], axis: int) -> Iterator[Case]:
    length = shape[axis]
    bins = (*shape[:axis], length // 2 + 1, *shape[axis + 1 :])
    yield Case(f"xp.fft.fft(x, axis={axis})", x=Operand(shape, "complex128"))
    yield Case(f"xp.fft.ifft(x, axis={axis})", x=Operand(shape, "complex64"))
    yield Case(f"xp.fft.rfft(x, axis={axis})", x=Operand(shape))
    yield Case(f"xp.fft.irfft(x, {length}, axis={axis})", x=Operand(bins, "complex128"))


def batches() -> Iterator[Case]:
    for length in (2, 3, 8, 30, 101, 256, 1000, 1009, 2**14):
        count = 10**5 // length
        yield from each_kind((count, length), 1)
        yield from each_kind((length, count), 0)
    for length in (100, 1009, 4096, 10**5):
        for count in (2, 3):
            yield Case("xp.fft.fft(x)", x=Operand((count, length), "complex128"))
            yield Case("xp.fft.fft(x, axis=0)", x=Operand((length, count), "complex128"))
    for axis in (0, 1):
        yield Case(f"xp.fft.fft(x, axis={axis})", x=Operand((1024, 1024), "complex128"))
        for layout in LAYOUTS:
            yield Case(f"xp.fft.fft(x, axis={axis})", x=Operand((300, 320), "complex128", layout))
            yield Case(f"xp.fft.rfft(x, axis={axis})", x=Operand((300, 320), "float32", layout))
    yield Case("xp.fft.ifft(x)", x=Operand((10**5, 1000), "complex64"))


def several_axes() -> Iterator[Case]:
    planes = ((4, 4), (32, 32), (101, 127), (480, 640), (1024, 1024), (3000, 3000))
    cubes = ((8, 8, 8), (20, 20, 20), (27, 25, 30), (41, 41, 41), (64, 64, 64), (100, 100, 100))
    for shape in (*planes, *cubes):
        yield Case("xp.fft.fftn(x)", x=Operand(shape, "complex128"))
        yield Case("xp.fft.ifftn(x)", x=Operand(shape, "complex64"))
        yield Case("xp.fft.irfftn(xp.fft.rfftn(x))", x=Operand(shape))
    yield Case("xp.fft.fftn(x, axes=(0, 1, 2))", x=Operand((30, 30, 30, 4), "complex128"))
    yield Case("xp.fft.fftn(x, axes=(1, 2, 3))", x=Operand((4, 30, 30, 30), "complex128"))


def cases() -> Iterator[Case]:
    for length in (*POWERS_OF_TWO, *SMOOTH, *ODD, *PRIMES):
        if length < 10**7:
            yield from each_kind((length,), 0)
        else:
            yield Case("xp.fft.fft(x)", x=Operand((length,), "complex128"))
    for size in (100, 1000, 10**5):
        for dtype in ("float16", "float32", "float64"):
            yield Case("xp.fft.fft(x)", x=Operand((size,), dtype))
        yield Case(f"xp.fft.rfft(x, {2 * size})", x=Operand((size,)))
        yield Case("xp.fft.fftshift(x)", x=Operand((size,), "complex128"))
        yield Case(f"xp.fft.fftfreq({size})", size=size)
    yield from batches()
    yield from several_axes()
