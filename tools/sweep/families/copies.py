"""Work that only moves elements: copies, casts, joins, fills, assignments and choices."""

from collections.abc import Iterator
from itertools import permutations

from sweep.case import INEXACT, SIZES, Array, Case, Layout, Operand, matrix

SOME_SIZES = (100, 10**4, 1_000_003)
# One of each size of element.
WIDTHS = ("uint8", "float16", "float32", "float64", "complex128")


def _spread(x: Array) -> Array:
    return 50 * x


def _half_true(x: Array) -> Array:
    return x > 1


def _sizes() -> Iterator[Case]:
    for size in SIZES:
        a, mask = Operand((size,), "float32"), Operand((size,), "bool", values=_half_true)
        yield Case("a.copy()", a=a)
        yield Case("a.astype(xp.float64)", a=a)
        yield Case("xp.concatenate([a, b])", a=a, b=a)
        yield Case(f"xp.full({size}, 2.5)", size=size)
        yield Case("a[...] = 1.5", result="a", a=a)
        yield Case("a[1:] = b[:-1]", result="a", a=a, b=a)
        yield Case("xp.where(mask, a, b)", mask=mask, a=a, b=a)


def _casts() -> Iterator[Case]:
    dtypes = ("bool", "uint8", "int16", "int32", "int64", *INEXACT)
    for source, target in permutations(dtypes, 2):
        if "complex" not in source or "complex" in target:
            yield Case(f"a.astype(xp.{target})", a=Operand((30_011,), source, values=_spread))


def _layouts() -> Iterator[Case]:
    layouts: tuple[Layout, ...] = ("transposed", "strided", "reversed", "broadcast")
    for size in (*SOME_SIZES, 1024**2, 10**7):
        for dtype in WIDTHS if size < 10**7 else ("float32",):
            for layout in layouts if size != 1024**2 else layouts[:1]:
                a = Operand(matrix(size), dtype, layout, _spread)
                yield Case("xp.ascontiguousarray(a)", a=a)
        a = Operand(matrix(size), "float32", "transposed")
        yield Case("xp.copy(a)", a=a)
        yield Case("a.astype(xp.float64)", a=a)
    for size in SOME_SIZES[1:]:
        for dtype in ("uint8", "float32", "complex128"):
            for shape in ((size // 3, 3), (3, size // 3)):
                yield Case("xp.ascontiguousarray(a.T)", a=Operand(shape, dtype, values=_spread))
    for axes in list(permutations(range(3)))[1:]:
        yield Case(f"xp.ascontiguousarray(xp.transpose(a, {axes}))", a=Operand((61, 67, 71)))


def _joins() -> Iterator[Case]:
    for size in SOME_SIZES:
        for dtype in ("float32", "complex128"):
            square, line = Operand(matrix(size), dtype), Operand((size,), dtype)
            narrow = Operand((size // 2, 2), dtype)
            for axis in (0, 1):
                yield Case(f"xp.concatenate([a, b], axis={axis})", a=square, b=square)
                yield Case(f"xp.stack([a, b, a], axis={axis})", a=line, b=line)
            yield Case("xp.concatenate([a, b], axis=1)", a=narrow, b=narrow)
            for join in ("stack", "concatenate"):
                yield Case(f"xp.{join}(rows)", setup="rows = list(a)", a=square)
            yield Case("xp.stack(rows, axis=-1)", setup="rows = list(a)", a=square)


def _assignments() -> Iterator[Case]:
    for size in SOME_SIZES:
        for dtype in ("float32", "complex128"):
            a, mask = Operand(matrix(size), dtype), Operand(matrix(size), "bool", values=_half_true)
            for statement in (
                "a[:, ::2] = b[:, ::2]",
                "a[1:-1, 1:-1] = b[2:, 2:]",
                "a[...] = b[0]",
                "a[...] = b[:, :1]",
                "a[:, 3] = b[:, 4]",
                "a[::2] = 0",
                "a[1:] = a[:-1]",
                "a.T[...] = b.T",
            ):
                yield Case(statement, result="a", a=a, b=a)
            narrow = Operand((size, 2), dtype)
            yield Case("a[:, 1] = b[:, 0]", result="a", a=narrow, b=narrow)
            yield Case("xp.where(mask, a, 0)", mask=mask, a=a)


def cases() -> Iterator[Case]:
    for part in (_sizes, _casts, _layouts, _joins, _assignments):
        yield from part()
