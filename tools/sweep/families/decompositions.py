"""Factors and solutions of small, batched and large matrices."""

from collections.abc import Iterator

import numpy as np

from sweep.case import Array, Case, Layout, Operand

USES_BLAS = True
SQUARES = (
    (3, 3),
    (16, 16),
    (47, 47),
    (79, 79),
    (150, 150),
    (503, 503),
    (1009, 3, 3),
    (101, 24, 24),
)
RECTANGLES = ((30_011, 8), (2003, 101), (101, 2003))


def centred(values: Array) -> Array:
    """The eigenvalues lie within about 0.4 of 0."""
    result: Array = (values - values.mean()) / np.sqrt(values.shape[-1])
    return result


def regular(values: Array) -> Array:
    return centred(values) + np.eye(values.shape[-1])


def positive(values: Array) -> Array:
    a = regular(values)
    result: Array = (a + a.conj().swapaxes(-1, -2)) / 2
    return result


def eliminations(shape: tuple[int, ...], dtype: str, layout: Layout = "dense") -> Iterator[Case]:
    a = Operand(shape, dtype, layout, regular)
    yield Case("xp.linalg.cholesky(a)", a=Operand(shape, dtype, layout, positive))
    yield Case("xp.linalg.solve(a, b)", a=a, b=Operand(shape[-1:], dtype))
    yield Case("xp.linalg.inv(a)", a=a)
    yield Case("xp.linalg.det(a)", a=a)


def factorings(shape: tuple[int, ...], dtype: str) -> Iterator[Case]:
    """Vectors are unique only up to a phase, so the values alone are compared."""
    a = Operand(shape, dtype, values=centred)
    yield Case("xp.linalg.qr(a)", a=a)
    yield Case("xp.linalg.svd(a, full_matrices=False)[1]", a=a)
    if shape[-1] == shape[-2]:
        yield Case("xp.linalg.eigh(a)[0]", a=Operand(shape, dtype, values=positive))
    if len(shape) == 2:
        yield Case("xp.linalg.lstsq(a, b)[0]", a=a, b=Operand(shape[:1], dtype))


def cases() -> Iterator[Case]:
    for dtype in ("float64", "complex128"):
        for shape in SQUARES:
            yield from eliminations(shape, dtype)
        for shape in (*SQUARES, *RECTANGLES):
            yield from factorings(shape, dtype)
        for n in (10, 307):
            yield Case("xp.linalg.eigvalsh(a)", a=Operand((n, n), dtype, values=positive))
            yield Case("xp.linalg.svdvals(a)", a=Operand((n, n), dtype))
        for n in (10, 150):
            yield Case("xp.linalg.eig(a)", a=Operand((n, n), dtype, values=centred), compare=False)
            yield Case("xp.linalg.slogdet(a)", a=Operand((n, n), dtype, values=regular))
        a = Operand((47, 47), dtype, values=regular)
        yield Case("xp.linalg.solve(a, b)", a=a, b=Operand((47, 2003), dtype))
    for dtype in ("float32", "complex64"):
        for shape in ((8, 8), (150, 150)):
            yield from eliminations(shape, dtype)
            yield from factorings(shape, dtype)
    yield from eliminations((150, 150), "float64", "transposed")
    yield from eliminations((1009, 8, 8), "float64", "strided")
    yield from eliminations((1000, 1000), "float64")
    yield from factorings((1000, 1000), "float64")
    yield from eliminations((3163, 3163), "float64")
    yield from eliminations((10**6, 3, 3), "float64")
