"""Norms of vectors. NumPy gives a whole array's to BLAS."""

from collections.abc import Iterator

from sweep.case import INEXACT, Case, Operand, matrix

USES_BLAS = True


def cases() -> Iterator[Case]:
    for size in (100, 10**4, 1_000_003):
        for dtype in INEXACT:
            # NumPy's float16 total overflows.
            yield Case("xp.linalg.norm(x)", x=Operand((size,), dtype), compare=dtype != "float16")
        for options in ("axis=0", "axis=1", "1", "np.inf, axis=1"):
            yield Case(f"xp.linalg.norm(x, {options})", x=Operand(matrix(size)))
    yield Case("xp.linalg.norm(x)", x=Operand((10**7,)))
