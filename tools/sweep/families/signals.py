"""Functions of sampled data: convolution, interpolation, differences, padding and statistics."""

from collections.abc import Iterator

import numpy as np

from sweep.case import COMPLEXES, Case, Operand, matrix

USES_BLAS = True
SOME = (10, 1009, 30_011, 1_000_003)


def _convolutions() -> Iterator[Case]:
    for length, taps in (
        (10, 3),
        (100, 5),
        (100, 100),
        (1009, 3),
        (1009, 31),
        (1009, 1009),
        (30_011, 5),
        (30_011, 301),
        (10**4, 10**4),
        (1_000_003, 9),
    ):
        for dtype in ("float32", "float64"):
            a, v = Operand((length,), dtype), Operand((taps,), dtype)
            yield Case("xp.convolve(a, v)", a=a, v=v)
        yield Case("xp.correlate(a, v)", a=a, v=v)
    for length, taps in ((100, 5), (4099, 31)):
        for dtype in ("float16", "int64", *COMPLEXES):
            a, v = Operand((length,), dtype), Operand((taps,), dtype)
            yield Case("xp.convolve(a, v, 'same')", a=a, v=v)
        yield Case("xp.convolve(a, v)", a=Operand((length,), layout="strided"), v=Operand((taps,)))
    yield Case("xp.convolve(a, v, 'same')", a=Operand((10**7,)), v=Operand((15,)))


def _interpolations() -> Iterator[Case]:
    for count, points in ((10, 10), (100, 1009), (1009, 10), (30_011, 30_011), (10**6, 1009)):
        p, f = Operand((points,), values=np.sort), Operand((points,))
        yield Case("xp.interp(x, p, f)", x=Operand((count,)), p=p, f=f)
        yield Case("xp.interp(x, p, f) # x sorted", x=Operand((count,), values=np.sort), p=p, f=f)
    yield Case("xp.interp(x, p, f)", x=Operand((4099,)), p=p, f=Operand((points,), "complex128"))
    yield Case("xp.interp(x, p, f)", x=Operand((10**7,)), p=p, f=f)


def cases() -> Iterator[Case]:
    yield from _convolutions()
    yield from _interpolations()
    for size in SOME:
        x = Operand((size,))
        yield Case("xp.diff(x)", x=x)
        yield Case("xp.gradient(x)", x=x)
        yield Case("xp.pad(x, 3)", x=x)
        yield Case("xp.histogram(x, 50)", x=x)
        yield Case("xp.histogram(x, e)", x=x, e=Operand((50,), values=np.sort))
    for shape in (matrix(100), matrix(10**5), (10**4, 3)):
        x = Operand(shape)
        yield Case("xp.diff(x, 1, 0)", x=x)
        yield Case("xp.diff(x, 1, 1)", x=Operand(shape, "float32"))
        yield Case("xp.pad(x, 2, 'reflect')", x=x)
        yield Case("xp.cov(x, rowvar=False)", x=x)
        yield Case("xp.corrcoef(x.T)", x=x)
    yield Case("xp.diff(x)", x=Operand((10**8,), "float32"))
    yield Case("xp.histogram(x, 50)", x=Operand((10**7,), "float32"))
