"""Sorting, selecting and searching: lone lines, and each axis of a matrix."""

from collections.abc import Iterator

import numpy as np

from sweep.case import COMPLEXES, SIZES, Array, Case, Operand

TO_A_MILLION = SIZES[:8]
SOME = (100, 4099, 10**5)
SHAPES = ((10, 10), (1000, 3), (64, 61), (300, 301), (30, 3001))


def _integers(values: Array) -> Array:
    return (values - 0.5) * 30_000


def _few_values(values: Array) -> Array:
    return np.asarray(np.floor(values * 10))


def _partition(function: str, x: Operand, share: int = 2, axis: int = -1) -> Case:
    """The order on either side is each library's own, so the results are not compared."""
    return Case(f"xp.{function}(x, {x.shape[axis] // share}, {axis})", compare=False, x=x)


def _argsort(x: Operand, axis: int = -1, ties: bool = False) -> Case:
    """Tenon's is stable, and NumPy's is timed though it is not."""
    return Case(f"xp.argsort(x, {axis})", compare=not ties, x=x)


def _lone_lines() -> Iterator[Case]:
    for size in (*TO_A_MILLION, 300):
        for dtype in ("float32", "float64"):
            x = Operand((size,), dtype)
            yield Case("xp.sort(x)", x=x)
            yield _argsort(x, ties=dtype == "float32")
            yield _partition("partition", x)
        yield _partition("argpartition", x, 10)
        yield Case("xp.median(x)", x=x)
        yield Case("xp.quantile(x, [0.05, 0.5, 0.95])", x=x)
        yield Case("xp.unique(x)", x=Operand((size,), values=_few_values))
    for size in SOME:
        others = [Operand((size,), dtype) for dtype in ("float16", *COMPLEXES)]
        others += [Operand((size,), each, values=_integers) for each in ("int16", "int32", "int64")]
        others += [Operand((size,), layout="strided"), Operand((size,), layout="reversed")]
        for x in others:
            yield Case("xp.sort(x)", x=x)
            yield _argsort(x, ties=True)
        repeated = Operand((size,), values=_few_values)
        yield Case("xp.sort(x) # few values", x=repeated)
        yield Case("xp.sort(x) # sorted", x=Operand((size,), values=np.sort))
        yield Case("xp.unique(x, return_inverse=True, return_counts=True)", x=repeated)
        yield Case("xp.unique(x)", x=Operand((size,), "int64", values=_integers))
        yield Case("xp.nanmedian(x)", x=Operand((size,)))
    yield Case("xp.sort(x)", x=Operand((10**7,)))
    yield Case("xp.sort(x)", x=Operand((10**8,), "float32"))
    yield _argsort(Operand((10**7,)))
    yield _partition("partition", Operand((10**7,)))
    yield Case("xp.median(x)", x=Operand((10**7,)))


def _axes() -> Iterator[Case]:
    for shape in SHAPES:
        x = Operand(shape)
        for axis in (0, 1):
            yield Case(f"xp.sort(x, {axis})", x=x)
            yield Case(f"xp.sort(x, {axis})", x=Operand(shape, "float32"))
            yield _argsort(x, axis)
            yield _partition("partition", x, axis=axis)
            yield Case(f"xp.median(x, {axis})", x=x)
        yield Case("xp.sort(x)", x=Operand(shape, layout="transposed"))
        yield _partition("argpartition", x, 10)
        yield Case("xp.percentile(x, 90, 1)", x=x)


def _searches() -> Iterator[Case]:
    for length, count in (
        (10, 10),
        (1009, 1),
        (1_000_003, 10),
        (100, 100),
        (10, 10**5),
        (4099, 4099),
        (1009, 10**5),
        (1_000_003, 10**5),
        (1009, 10**7),
    ):
        for dtype in ("float32", "float64"):
            a = Operand((length,), dtype, values=np.sort)
            yield Case("xp.searchsorted(a, v)", a=a, v=Operand((count,), dtype))
        rising = Operand((count,), values=np.sort)
        yield Case("xp.searchsorted(a, v, 'right') # v sorted", a=a, v=rising)
    for size in SOME:
        x = Operand((size,), "int64", values=_integers)
        yield Case("xp.isin(x, v)", x=x, v=Operand((50,), "int64", values=_integers))
        yield Case("xp.digitize(x, v)", x=Operand((size,)), v=Operand((50,), values=np.sort))


def cases() -> Iterator[Case]:
    yield from _lone_lines()
    yield from _axes()
    yield from _searches()
