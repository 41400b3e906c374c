"""Reductions and running totals, along each axis."""

from collections.abc import Iterator

import numpy as np

from sweep.case import INEXACT, SIZES, Array, Case, Layout, Operand, matrix

SOME_SIZES = (100, 10**4, 1_000_003)
LAYOUTS: tuple[Layout, ...] = ("transposed", "strided", "reversed", "broadcast")
AXES = (None, 0, 1)


def near_one(x: Array) -> Array:
    """Long products of these stay in range."""
    return np.asarray(1 + (x - x.mean()) / x.size)


def with_gaps(x: Array) -> Array:
    return np.where(x > 1.45, np.nan, x)


def whole(x: Array) -> Array:
    return np.floor(100 * (x - 0.5))


def case(function: str, x: Operand, axis: int | tuple[int, ...] | None = None) -> Case:
    along = "" if axis is None else f", axis={axis}"
    # NumPy's float16 totals overflow or stall.
    return Case(f"xp.{function}(x{along})", x=x, compare=x.dtype != "float16")


def by_size() -> Iterator[Case]:
    for size in SIZES:
        yield case("sum", Operand((size,), "float32"))
        for function in ("mean", "max", "argmax", "var", "cumsum"):
            if size < 10**8 or function == "max":
                yield case(function, Operand((size,)))
        for axis in (0, 1):
            yield case("sum", Operand(matrix(size), "float32"), axis)
        if size < 10**8:
            yield Case("x.sum()", x=Operand((size,)))
            yield case("sum", Operand(matrix(size), layout="transposed"))


def by_dtype(size: int) -> Iterator[Case]:
    axis: int | None
    for dtype in INEXACT:
        for axis in (0, 1):
            for function in ("sum", "max", "argmin", "cumsum"):
                yield case(function, Operand(matrix(size), dtype), axis)
        yield case("prod", Operand((size,), dtype, values=near_one))
        yield case("cumprod", Operand((size,), dtype, values=near_one))
        yield case("std", Operand((size,), dtype))
    for dtype in ("bool", "uint8", "int16", "int32", "int64"):
        for function in ("sum", "max", "argmax", "cumsum"):
            yield case(function, Operand((size,), dtype, values=whole))
        yield case("max", Operand(matrix(size), dtype, values=whole), 0)
    for axis in AXES:
        for function in ("any", "all", "count_nonzero"):
            yield case(function, Operand(matrix(size), "bool", values=whole), axis)


def by_layout(size: int) -> Iterator[Case]:
    for layout in LAYOUTS:
        for axis in AXES:
            yield case("sum", Operand(matrix(size), "float32", layout), axis)
            for function in ("sum", "max", "argmax", "cumsum"):
                yield case(function, Operand(matrix(size), "float64", layout), axis)
    for axis in AXES:
        yield case("var", Operand(matrix(size), layout="transposed"), axis)


def by_shape(size: int) -> Iterator[Case]:
    axis: int | None
    for short in (2, 3, 10, 37):
        for shape in ((size // short, short), (short, size // short)):
            for axis in (0, 1):
                for function in ("sum", "max", "argmax", "cumsum"):
                    yield case(function, Operand(shape), axis)
            for axis in AXES if short in (3, 37) else ():
                yield case("sum", Operand(shape, layout="transposed"), axis)
    side = round(size ** (1 / 3))
    for cube in ((side, side, side), (size // 12, 3, 4), (4, size // 12, 3)):
        for axes in (0, 1, 2, (0, 1), (0, 2), (1, 2)):
            yield case("sum", Operand(cube, "float32"), axes)
        yield case("cumsum", Operand(cube, "float32"), 1)
    for order in ((2, 1, 0), (1, 2, 0)):
        for call in ("sum(x)", "sum(x, axis=0)", "sum(x, axis=(1, 2))", "max(x, axis=1)"):
            permuted = call.replace("(x", f"(xp.permute_dims(x, {order})")
            yield Case(f"xp.{permuted}", x=Operand((side, side, side)))


def composed(size: int) -> Iterator[Case]:
    x, gappy = Operand(matrix(size)), Operand(matrix(size), values=with_gaps)
    for axis in AXES:
        for function in ("mean", "var", "ptp"):
            yield case(function, x, axis)
        for function in ("nansum", "nanmax", "nanargmax", "nanmean", "nanstd"):
            yield case(function, gappy, axis)
        yield Case(f"xp.average(x, axis={axis}, weights=w)", x=x, w=x)
    yield case("nanmin", Operand(matrix(size), "float32", values=with_gaps))
    yield Case("xp.mean(xp.abs(z) ** 2, axis=0)", z=Operand(matrix(size), "complex128"))


def cases() -> Iterator[Case]:
    yield from by_size()
    for size in SOME_SIZES:
        yield from composed(size)
    for size in SOME_SIZES[1:]:
        yield from by_dtype(size)
        yield from by_layout(size)
        yield from by_shape(size)
