"""Arithmetic, comparisons and functions, alone and in chains."""

from collections.abc import Iterator

import numpy as np

from sweep.case import COMPLEXES, FLOATS, INEXACT, SIZES, Array, Case, Layout, Operand, matrix

# One thread, in the cache: here a kernel's own speed shows.
MIDDLE = 4099
SOME_SIZES = (100, 10**4, 1_000_003)

FUNCTIONS = "sqrt exp exp2 expm1 log log1p log2 log10 sin cos tan atan sinh cosh tanh asinh acosh"
ON_FRACTIONS = "asin acos atanh"
SIMPLE = "negative abs sign square reciprocal round isnan isfinite"
REAL_ONLY = "cbrt floor signbit"
BINARY = ("a - b", "a * b", "a / b", "a ** b", "a < b", "a == b", "xp.maximum(a, b)")
REAL_BINARY = ("a // b", "a % b", "xp.atan2(a, b)", "xp.hypot(a, b)", "xp.copysign(a, b)")
KERR = "a + ((0.5 - 1j) - (1 + 0.3j) * (a.real * a.real + a.imag * a.imag)) * a * 1e-3"


def _centred(x: Array) -> Array:
    return x - 1


def _above_one(x: Array) -> Array:
    return x + 0.5


def _small_whole(x: Array) -> Array:
    return 5 * x


def _mostly_nan(x: Array) -> Array:
    return np.where(x.real > 1.4, x, np.nan)


def _sizes() -> Iterator[Case]:
    for size in SIZES:
        dtypes = INEXACT if size < 10**7 else ("float32",)
        for a in (Operand((size,), dtype) for dtype in dtypes):
            yield Case("a + b", a=a, b=a)
            yield Case("a * 2 + b", a=a, b=a)
            yield Case("xp.exp(a)", a=a)
        if size < 10**8:
            a, z = Operand((size,)), Operand((size,), "complex128")
            yield Case("a * 2.5", a=a)
            yield Case("xp.add(a, b, out=a)", a=a, b=a)
            yield Case("(a - b) * (a + b) / (a * a + 1)", a=a, b=a)
            yield Case("xp.sin(a) * xp.exp(-a * a) + xp.log(1 + a * a)", a=a)
            yield Case("(a > 1) & (b < 1)", a=a, b=a)
            yield Case("a * b", a=z, b=a)
            yield Case(KERR, a=z)


def _functions() -> Iterator[Case]:
    for dtype in INEXACT:
        a = Operand((MIDDLE,), dtype, values=_above_one)
        for name in f"{FUNCTIONS} {SIMPLE} {REAL_ONLY if dtype in FLOATS else 'conj'}".split():
            yield Case(f"xp.{name}(a)", a=a)
        for name in ON_FRACTIONS.split():
            yield Case(f"xp.{name}(a)", a=Operand((MIDDLE,), dtype, values=_centred))
        for statement in BINARY + (REAL_BINARY if dtype in FLOATS else ()):
            yield Case(statement, a=a, b=a)
        for statement in ("a ** 3", "a ** 0.5", "a ** -1"):
            yield Case(statement, a=a)
    for dtype in ("float32", "float64", "complex128"):
        a = Operand((MIDDLE,), dtype, values=_mostly_nan)
        for statement in ("xp.exp(nan)", "xp.log(nan)", "xp.abs(nan)", "1 / nan", "nan ** 1.5"):
            yield Case(statement, nan=a)
    for a in (Operand((MIDDLE,), dtype, values=_centred) for dtype in FLOATS[1:]):
        for statement in ("xp.log(signed)", "xp.acosh(signed)", "signed ** 3", "signed ** 1.5"):
            yield Case(statement, signed=a)


def _integers() -> Iterator[Case]:
    for dtype in ("int8", "uint8", "int16", "int32", "int64"):
        a = Operand((30_011,), dtype, values=_small_whole)
        for symbol in ("+", "*", "//", "%", "**", "&", "<<", ">>", "<"):
            yield Case(f"a {symbol} b", a=a, b=a)
        for statement in ("a // 3", "a >> 2", "xp.abs(a)", "xp.maximum(a, 4)"):
            yield Case(statement, a=a)


def _layouts() -> Iterator[Case]:
    layouts: tuple[Layout, ...] = ("transposed", "strided", "reversed", "broadcast")
    for size in (*SOME_SIZES, 10**7):
        for dtype in ("float32", "float64", *COMPLEXES[1:]) if size < 10**7 else ("float32",):
            dense = Operand(matrix(size), dtype)
            for other in (Operand(matrix(size), dtype, layout) for layout in layouts):
                yield Case("a + b", a=dense, b=other)
                yield Case("a * 2 + b", a=other, b=other)


def _short_axes() -> Iterator[Case]:
    for size in SOME_SIZES:
        for dtype in ("float32", "float64", "complex128"):
            for width in (2, 3, 17):
                rows = size // width
                a = Operand((rows, width), dtype)
                yield Case("a * b", a=a, b=Operand((width,), dtype))
                yield Case("a * b", a=a, b=Operand((rows, 1), dtype))
            yield Case("a[:, 0] * a[:, 1]", a=Operand((size // 2, 2), dtype))
            yield Case("a[:, 1:] - a[:, :-1]", a=Operand((size // 5, 5), dtype))
            rows, columns = matrix(size)
            column, row = Operand((rows, 1), dtype), Operand((columns,), dtype)
            yield Case("a * b", size=size, a=column, b=row)
            yield Case("a[:, 1:] - a[:, :-1]", a=Operand((rows, columns), dtype))


def cases() -> Iterator[Case]:
    for part in (_sizes, _functions, _integers, _layouts, _short_axes):
        yield from part()
