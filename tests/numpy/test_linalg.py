"""Contractions and decompositions."""

import numpy as np
import pytest
from comparison import numpy_value
from driver import TenonError
from samples import COMPLEX, DTYPES, lines, ordinary, whole

PRECISE = ["float32", "float64", *COMPLEX]
MATMUL_SHAPES = [
    ((3,), (3,)), ((3,), (3, 4)), ((2, 3), (3,)), ((3,), (2, 3, 4)), ((2, 4, 3), (3,)),
    ((5, 7), (7, 2)), ((2, 1, 3, 4), (5, 4, 2)), ((1, 1), (1, 1)), ((17, 9), (9, 35)),
    ((3, 2, 0), (3, 0, 4)), ((0, 3), (3, 2)), ((0, 2, 3), (3, 2)),
]  # fmt: skip
LENGTHS = dict(zip("ijklmntA", [2, 3, 4, 5, 2, 3, 6, 4], strict=True))
SUBSCRIPTS = lines("""
    i; i->; ij; ji; ij->i; ii; ii->i; iij->ij; iji->j; jii; iii->i; i,i; i,j; ,i; ,; i,i->i; ij,jk
    ij,kj->ki; ij,ij; ij,ji->; ij,kl->li; ij,jk->; ii,ij->j; tnm,tm->tn; tm,mk->tk; tij,tjk->tik
    ij,jA; Aj,ji; ij,jk,kl; ij,jk,kl,li; i,i,i->i; ij,ik,il->jkl; ti,ij,tj->t; ijk,l,jm,kn,t->nmi
    ...i,...i; ...ij,...jk->...ik; i...->...; ...ii->...i; i...j,j...->...i; ...,...; ij,...j
""")


@pytest.mark.parametrize("dtype", DTYPES)
def test_matmul_of_vectors_matrices_and_batches(tenon, dtype):
    for left, right in MATMUL_SHAPES:
        tenon.check("a @ b", signs=False, a=whole(dtype, *left), b=whole(dtype, *right, seed=1))


@pytest.mark.parametrize("dtype", ["int8", "uint64", "float16", *PRECISE])
@pytest.mark.parametrize("expression", [
    "a.T @ a", "a @ conj(a).T", "a[::-1, ::2] @ a.T[::2]",
    "broadcast_to(a[0], (3, 45)) @ broadcast_to(a[1, :, None], (45, 2))",
])  # fmt: skip
def test_matmul_of_views(tenon, expression, dtype):
    a = ordinary(dtype, 31, 45)
    scale = numpy_value(expression, {"a": abs(a.astype(complex))})
    tenon.check(expression, ulps=1 if dtype == "float16" else 8, scale=scale, a=a)


def test_matmul_keeps_infinities_and_nans_even_against_zero(tenon):
    a, b = whole("float64", 2, 20, 20)
    a[3, 4], a[7, 7], b[5, 6] = np.inf, np.nan, -np.inf
    tenon.check("a @ b", (a[:, :, None] * b).sum(axis=1), signs=False, a=a, b=b)


def test_matmul_into_its_own_operand(tenon):
    a = whole("float64", 9, 9)
    np.testing.assert_array_equal(tenon.run("matmul", "a", "a", "a", "a.T", a=a), (a @ a).T)


@pytest.mark.parametrize("subscripts", SUBSCRIPTS)
def test_einsum(tenon, subscripts):
    terms = subscripts.split("->")[0].replace("...", "nA").split(",")
    for dtypes in (
        ["float64"],
        ["int8"],
        ["bool"],
        ["complex64", "float32"],
        ["int16", "complex128"],
    ):
        operands = {
            f"x{i}": whole(dtypes[i % len(dtypes)], *(LENGTHS[label] for label in term), seed=i)
            for i, term in enumerate(terms)
        }
        tenon.check(f"einsum('{subscripts}', {', '.join(operands)})", signs=False, **operands)


@pytest.mark.parametrize("expression", [
    "einsum('ij,ij->ij', a[:1], a)", "einsum('ij,ij', a[:, :1], a)",
    "einsum('...j,...j', a[:, None], a)",
    "einsum('ij,kj', a[:, :0], a[:, :0])", "einsum('ij,jk', a[:0], a.T)", "einsum(' i j -> j ', a)",
])  # fmt: skip
def test_einsum_broadcasts_and_takes_empty_operands(tenon, expression):
    tenon.check(expression, signs=False, a=whole("float32", 3, 4))


@pytest.mark.parametrize(("kind", "expression"), [
    ("shape", "a @ a"), ("shape", "a @ a[0, 0]"),
    ("shape", "stack([a, a]) @ stack([a.T, a.T, a.T])"),
    ("shape", "einsum('ij,jk', a, a)"), ("shape", "einsum('ii', a)"), ("shape", "einsum('ijk', a)"),
    ("value", "einsum('ij->k', a)"), ("value", "einsum('ij->ii', a)"),
    ("value", "einsum('i.j', a)"), ("value", "einsum('ij,jk', a)"), ("value", "einsum('i1', a)"),
    ("shape", "cholesky(a)"), ("shape", "inv(a[0])"), ("shape", "det(a)"),
    ("shape", "solve(eye(2), a)"),
    ("linalg", "inv(ones((3, 3)))"), ("linalg", "solve(zeros((3, 3)), a)"),
    ("linalg", "cholesky(-eye(2))"), ("linalg", "cholesky(stack([eye(2), ones((2, 2))]))"),
])  # fmt: skip
def test_what_numpy_refuses_is_a_typed_error(tenon, kind, expression):
    tenon.check_error(kind, expression, a=whole("float64", 3, 4))


def check_in_double(tenon, expression, ulps=32, **variables):
    """Against LAPACK in double precision, at the scale of the largest element."""
    dtype = numpy_value(expression, variables).dtype
    wide = {
        key: value.astype(np.promote_types(value.dtype, "float64"))
        for key, value in variables.items()
    }
    expected = numpy_value(expression, wide).astype(dtype)
    scale = abs(expected).max(initial=0)
    tenon.check(expression, expected, ulps=ulps, scale=scale, signs=False, **variables)


@pytest.mark.parametrize("dtype", PRECISE)
@pytest.mark.parametrize("shape", [(1,), (2,), (3,), (4,), (9,), (70,), (2, 3, 5), (0,), (0, 2)])
def test_decompositions(tenon, shape, dtype):
    n = shape[-1]
    # Well conditioned, but not Hermitian: reading the wrong triangle shows.
    a = ordinary(dtype, *shape, n) / (12 * max(n, 1)) + np.eye(n, dtype=dtype)
    check_in_double(tenon, "cholesky(a)", a=a)
    check_in_double(tenon, "cholesky(a, upper=True)", a=a)
    # Reversed rows need pivoting.
    check_in_double(tenon, "inv(a[..., ::-1, :])", a=a)
    check_in_double(tenon, "det(a[..., ::-1, :])", ulps=8 * n, a=a)
    for b in (ordinary(dtype, n), ordinary(dtype, n, 3), ordinary("float32", 4, *shape[:-1], n, 2)):
        check_in_double(tenon, "solve(a[..., ::-1, :], b)", a=a, b=b)


@pytest.mark.parametrize("expression", ["cholesky(a)", "inv(a)", "det(a)", "solve(a, a[0])"])
def test_integers_decompose_as_float64_and_float16_as_float32(tenon, expression):
    a = np.array([[5, 1, 0], [1, 4, 2], [0, 2, 6]], np.int8)
    check_in_double(tenon, expression, a=a)
    # NumPy refuses float16.
    expected = numpy_value(expression, {"a": a}).astype(np.float16)
    tenon.check(expression, expected, ulps=1, signs=False, a=a.astype(np.float16))


def test_a_singular_matrix_has_determinant_zero(tenon):
    tenon.check("det(a)", signs=False, a=np.array([[[1.0, 2], [2, 4]], [[0, 1], [0, 1]]]))


def test_cholesky_refuses_nan(tenon):
    with pytest.raises(TenonError, match=r"^linalg"):
        tenon.evaluate("cholesky(a)", a=np.diag([1, np.nan, 1]))
