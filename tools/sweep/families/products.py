"""matmul, the dots and einsum: square, skinny, batched and strided."""

from collections.abc import Iterator

from sweep.case import COMPLEXES, INEXACT, Case, Layout, Operand

USES_BLAS = True
BLAS_TYPES = ("float32", "float64", *COMPLEXES)
Shape = tuple[int, ...]

# The rows, the inner size and the columns.
SKINNY = (
    (1, 100_000, 3),
    (3, 100_000, 1),
    (3, 100_003, 3),
    (7, 10_007, 7),
    (16, 30_011, 16),
    (100_003, 3, 1),
    (100_003, 3, 3),
    (10_007, 6, 1),
    (30_011, 16, 16),
    (3, 3, 100_003),
    (6, 6, 30_011),
    (1000, 1, 1000),
    (1009, 8, 1009),
    (1009, 1009, 2),
    (1009, 1009, 13),
    (4, 1009, 1009),
    (20, 1009, 1009),
)
# The same, after the length of the batch.
BATCHED = (
    (10_007, 2, 2, 2),
    (10_007, 3, 3, 1),
    (1009, 8, 8, 8),
    (101, 23, 23, 23),
    (96, 64, 32, 64),
)
EINSUMS: tuple[tuple[str, Shape, Shape], ...] = (
    ("ij,jk->ik", (4, 4), (4, 4)),
    ("ij,kj->ik", (300, 301), (299, 301)),
    ("ij,ij->", (300, 301), (300, 301)),
    ("ij,ji->", (300, 301), (301, 300)),
    ("ij,ij->i", (30_011, 3), (30_011, 3)),
    ("ij,ij->j", (30_011, 3), (30_011, 3)),
    ("ij,ij->j", (300, 301), (300, 301)),
    ("tnm,tm->tn", (10_007, 4, 8), (10_007, 8)),
    ("ti,tj->tij", (10_007, 3), (10_007, 3)),
    ("ijt,jkt->ikt", (3, 3, 10_007), (3, 3, 10_007)),
    ("bqhd,bkhd->bhqk", (8, 64, 4, 32), (8, 64, 4, 32)),
    ("abcd,cd->ab", (23, 23, 23, 23), (23, 23)),
    ("abcd,be->aecd", (23, 23, 23, 23), (23, 23)),
)


def pair(
    statement: str,
    a: Shape,
    b: Shape,
    dtype: str,
    a_layout: Layout = "dense",
    b_layout: Layout = "dense",
) -> Case:
    return Case(statement, a=Operand(a, dtype, a_layout), b=Operand(b, dtype, b_layout))


def square() -> Iterator[Case]:
    for dtype in BLAS_TYPES:
        for n in (3, 10, 31, 64, 101, 256, 1000):
            yield pair("a @ b", (n, n), (n, n), dtype)
        for n in (7, 31, 101):
            yield pair("a @ b", (n, n), (n, n), dtype, b_layout="transposed")
        yield pair("a @ b", (101, 101), (101, 101), dtype, "transposed")
        yield pair("a @ b", (211, 211), (211, 211), dtype, "strided", "reversed")
        yield Case("a.T @ a", a=Operand((1009, 307), dtype))
    for n in (10, 101):
        yield pair("a @ b", (n, n), (n, n), "float16")
    yield pair("a @ b", (101, 101), (101, 101), "float64", "broadcast")
    yield Case("a @ b", a=Operand((256, 256), "complex128"), b=Operand((256, 256)))
    yield pair("a @ b", (3163, 3163), (3163, 3163), "float32")


def skinny() -> Iterator[Case]:
    for m, k, n in SKINNY:
        for dtype in BLAS_TYPES:
            yield pair("a @ b", (m, k), (k, n), dtype)
        yield pair("a @ b", (m, k), (k, n), "float64", "transposed")
        yield pair("a @ b", (m, k), (k, n), "float32", b_layout="transposed")
    for rows in (1, 12, 2048):
        for inputs, outputs in ((384, 1536), (1536, 384)):
            yield pair("a @ b.T", (rows, inputs), (outputs, inputs), "float32")
    for rows, k in ((10_007, 1), (10_007, 4), (10_007, 16), (100_003, 2), (100_003, 7), (10**6, 4)):
        yield pair("a.conj().T @ b", (rows, k), (rows, k), "complex128")
        yield pair("a @ b", (rows, k), (k, k), "complex128")
    yield pair("a @ b", (10**7, 10), (10, 3), "float32")


def batched() -> Iterator[Case]:
    for count, m, k, n in BATCHED:
        for dtype in BLAS_TYPES:
            yield pair("a @ b", (count, m, k), (count, k, n), dtype)
        yield pair("a @ b", (count, m, k), (count, k, n), "float32", b_layout="transposed")
        yield pair("a @ b", (m, k), (count, k, n), "float64")


def vectors() -> Iterator[Case]:
    for dtype in INEXACT:
        for n in (10, 1009, 4099, 30_011, 1_000_003)[: 3 if dtype == "float16" else None]:
            yield pair("xp.dot(a, b)", (n,), (n,), dtype)
            if dtype in COMPLEXES:
                yield pair("xp.vdot(a, b)", (n,), (n,), dtype)
        yield pair("a @ b", (10_007,), (10_007,), dtype, "strided")
        for n in (10, 101, 1009)[: 2 if dtype == "float16" else None]:
            yield pair("a @ b", (n, n), (n,), dtype)
            yield pair("a @ b", (n,), (n, n), dtype)
    for dtype in ("float32", "complex128"):
        yield pair("a @ b", (307, 307), (307,), dtype, "strided")
        yield pair("xp.vecdot(a, b)", (10_007, 3), (10_007, 3), dtype)
        yield pair("xp.vecdot(a, b)", (101, 1009), (101, 1009), dtype)
        yield pair("xp.inner(a, b)", (10,), (10,), dtype)
        yield pair("xp.tensordot(a, b)", (23, 23, 23), (23, 23, 23), dtype)
        yield pair("xp.tensordot(a, b, (1, 1))", (23, 23, 23), (23, 23), dtype)
        for n in (4, 1009):
            yield pair("xp.outer(a, b)", (n,), (n,), dtype)
    yield pair("xp.vdot(a, b)", (10**7,), (10**7,), "complex128")
    yield pair("a @ b", (10**8,), (10**8,), "float32")
    yield pair("a @ b", (3163, 3163), (3163,), "float64")
    yield pair("a @ b", (3163,), (3163, 3163), "float64")


def einsums() -> Iterator[Case]:
    for dtype in ("float32", "complex128"):
        for subscripts, a, b in EINSUMS:
            yield pair(f"xp.einsum('{subscripts}', a, b)", a, b, dtype)
        for subscripts in ("ii->", "ij->j"):
            yield Case(f"xp.einsum('{subscripts}', a)", a=Operand((101, 101), dtype))
        yield pair("xp.einsum('ti,ij,tj->t', a, b, a)", (10_007, 4), (4, 4), dtype)


def cases() -> Iterator[Case]:
    for group in (square, skinny, batched, vectors, einsums):
        yield from group()
