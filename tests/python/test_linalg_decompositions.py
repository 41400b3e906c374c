"""Values are compared with NumPy's; vectors, whose signs are free, by what defines them."""

import numpy as np
import pytest
import scipy.linalg
import scipy.optimize
from agreement import assert_same
from matrices import DTYPES, adjoint, assert_as_numpy, assert_close, call, draw

import tenon

pytestmark = pytest.mark.may_fall_back("lu", "qr", "eigh", "eig", "svd")

SQUARE = [(1, 1), (2, 2), (2, 3, 5, 5), (70, 70), (0, 0), (3, 0, 0), (0, 4, 4)]
ANY_SHAPE = [*SQUARE, (1, 4), (4, 1), (3, 7, 4), (3, 4, 7), (90, 30), (40, 66), (2, 3, 0), (0, 3)]
AWKWARD = {
    "zeros": np.zeros((4, 4)),
    "identity": np.eye(5),
    "ones": np.ones((9, 9)),
    "cycle": np.roll(np.eye(6), 1, 0),
    "jordan": 2 * np.eye(30) + np.eye(30, k=1),
    "lower jordan": np.eye(5, k=-1),
    "clustered": np.eye(8) + 1e-12 * draw((8, 8)),
    "low rank": draw((12, 3)) @ draw((3, 12)),
    "graded": draw((8, 8)) * 10.0 ** -np.add.outer(np.arange(8), np.arange(8)),
    "hilbert": scipy.linalg.hilbert(12),
    "huge": 1e300 * draw((5, 5)),
    "tiny": 1e-300 * draw((5, 5)),
}


def results(name, *arguments, **keywords):
    return [tenon.to_np(each) for each in call(f"linalg.{name}", *arguments, **keywords)]


def assert_orthonormal(q):
    identity = np.eye(q.shape[-1], dtype=q.dtype)
    assert_close(adjoint(q) @ q, np.broadcast_to(identity, q.shape[:-2] + identity.shape), 128)


def assert_eigenpairs(a, w, v):
    bound = 128 * np.finfo(w.dtype).eps * np.abs(a).sum(-1).max(initial=0)
    assert np.all(np.abs(a @ v - v * w[..., None, :]) <= bound)
    assert_close(np.linalg.norm(v, axis=-2), np.ones(w.shape, w.real.dtype), 64)


def check_qr(a, mode):
    q, r = results("qr", a, mode=mode)
    assert [q.shape, r.shape] == [each.shape for each in np.linalg.qr(a, mode)]
    assert_close(q @ r, a)
    assert_orthonormal(q)
    assert not np.tril(r, -1).any()
    assert not np.diagonal(r, 0, -2, -1).imag.any()


def check_eigh(a):
    a = a + adjoint(a)
    w, v = results("eigh", a)
    assert_close(w, np.linalg.eigvalsh(a), 64)
    assert_close(call("linalg.eigvalsh", a), w, 64)
    assert v.dtype == a.dtype
    assert_eigenpairs(a, w, v)
    assert_orthonormal(v)


def check_eig(a):
    w, v = results("eig", a)
    assert w.dtype == v.dtype == np.result_type(a, np.complex64)
    assert (w.shape, v.shape) == (a.shape[:-1], a.shape)
    assert_eigenpairs(a, w, v)
    if a.dtype.kind == "f":
        np.testing.assert_array_equal(np.sort(w), np.sort(w.conj()))


def check_svd(a, full):
    u, s, vh = results("svd", a, full_matrices=full)
    expected = np.linalg.svd(a, full)
    assert (u.shape, vh.shape) == (expected.U.shape, expected.Vh.shape)
    assert_close(s, expected.S, 64)
    assert_close(call("linalg.svdvals", a), expected.S, 64)
    k = s.shape[-1]
    assert_close((u[..., :k] * s[..., None, :]) @ vh[..., :k, :], a, 128)
    assert_orthonormal(u)
    assert_orthonormal(adjoint(vh))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", ANY_SHAPE, ids=str)
def test_qr_and_svd_factor_any_shape(shape, dtype):
    a = draw(shape, dtype)
    for complete in (False, True):
        check_qr(a, "complete" if complete else "reduced")
        check_svd(a, complete)
    assert_close(abs(call("linalg.qr", a, "r")), abs(np.linalg.qr(a, "r")))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", SQUARE, ids=str)
def test_eigenvectors_belong_to_their_values(shape, dtype):
    check_eigh(draw(shape, dtype))
    check_eig(draw(shape, dtype))


@pytest.mark.parametrize("dtype", DTYPES)
def test_eig_finds_every_value(dtype):
    a = draw((20, 20), dtype)
    expected = np.linalg.eigvals(a)
    for got in (results("eig", a)[0], tenon.to_np(call("linalg.eigvals", a))):
        _, order = scipy.optimize.linear_sum_assignment(abs(expected[:, None] - got))
        assert_close(got[order], expected, 256)


@pytest.mark.parametrize("phase", [1, 0.6 + 0.8j])
@pytest.mark.parametrize("kind", AWKWARD)
def test_awkward_matrices_converge(kind, phase):
    a = AWKWARD[kind] * phase
    check_qr(a, "reduced")
    check_svd(a, True)
    check_eigh(a)
    check_eig(a)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("order", [1, 4, 150])
def test_lu_factor_agrees_with_scipy(order, dtype):
    a = draw((2, order, order), dtype)
    lu, pivots = results("lu_factor", a)
    for i in range(2):
        expected, expected_pivots = scipy.linalg.lu_factor(a[i])
        assert_close(pivots[i], expected_pivots.astype(np.int32))
        assert_close(lu[i], expected, 8 * order)


@pytest.mark.parametrize("dtype", [*DTYPES, "int16"])
@pytest.mark.parametrize("shape", SQUARE, ids=str)
def test_slogdet_agrees_with_numpy(shape, dtype):
    assert_as_numpy("linalg.slogdet", draw(shape, dtype), steps=256)


@pytest.mark.every_backend
def test_slogdet_takes_singular_and_huge_matrices():
    a = np.stack([-np.ones((3, 3)), np.zeros((3, 3)), -1e200 * np.eye(3)])
    sign, logabsdet = results("slogdet", a)
    assert_close(logabsdet, [-np.inf, -np.inf, 600 * np.log(10)])
    assert sign.tolist() == [0, 0, -1]
    assert np.signbit(sign).tolist() == [False, False, True]


@pytest.mark.parametrize("uplo", ["L", "U"])
@pytest.mark.parametrize("order", [4, 70])
def test_eigh_reads_one_triangle_and_the_real_diagonal(order, uplo):
    a = draw((order, order), "complex128")
    a += adjoint(a)
    unread = np.tri(order, k=-1, dtype=bool)
    given = np.where(unread.T if uplo == "L" else unread, np.nan, a) + 5j * np.eye(order)
    assert_eigenpairs(a, *results("eigh", given, UPLO=uplo))
    assert_close(call("linalg.eigvalsh", given, uplo), np.linalg.eigvalsh(a), 64)


@pytest.mark.parametrize("name", ["qr", "eigh", "eig", "svd", "lu_factor"])
def test_a_strided_batch_gives_the_bits_of_each_matrix_alone(name):
    whole = tenon.asarray(draw((300, 12, 6), "complex128"))
    batch = whole[::-1, ::2].mT
    before = tenon.to_np(whole).copy()
    together = getattr(tenon.linalg, name)(batch)
    for i in (0, 151, 299):
        alone = getattr(tenon.linalg, name)(tenon.asarray(batch[i], copy=True))
        assert_same([each[i] for each in together], list(alone))
    assert_same(whole, before)


@pytest.mark.parametrize("name", ["eigh", "eigvalsh", "eig", "eigvals", "svd", "svdvals", "pinv"])
@pytest.mark.parametrize("bad", [np.nan, -np.inf, complex(0, np.inf)])
def test_a_value_that_is_not_finite_is_an_error_that_names_its_matrix(name, bad):
    a = draw((2, 3, 4, 4), np.result_type(bad))
    a[1, 2, 3, 0] = bad
    message = rf"{name}: matrix \(1, 2\) of the batch holds a NaN or an infinity"
    with pytest.raises(tenon.linalg.LinAlgError, match=message):
        call(f"linalg.{name}", a)


@pytest.mark.parametrize("order", [3, 150])
def test_qr_and_slogdet_pass_a_nan_on(order):
    a = draw((order, order))
    a[1, 0] = np.nan
    assert np.isnan(results("qr", a)[1][0, 0])
    assert np.isnan(results("slogdet", a)[1])


@pytest.mark.every_backend
def test_integers_become_float64_and_half_floats_stay():
    a = draw((3, 3), "int8")
    assert_as_numpy("linalg.svdvals", a)
    half = a.astype(np.float16)
    assert_close(call("linalg.eigvalsh", half), np.linalg.eigvalsh(a).astype(np.float16), 1)
    assert call("linalg.eigvals", half).dtype == tenon.complex64


def test_results_have_numpys_names():
    a = draw((3, 3))
    for name in ("qr", "eigh", "eig", "svd", "slogdet"):
        assert call(f"linalg.{name}", a)._fields == getattr(np.linalg, name)(a)._fields
    assert_as_numpy("linalg.svd", a + a.T, compute_uv=False, hermitian=True)


def test_wrong_arguments_are_named():
    for name in ("eigh", "eig", "slogdet", "lu_factor"):
        with pytest.raises(ValueError, match=rf"{name}: expected square matrices, got \(2, 3\)"):
            call(f"linalg.{name}", np.ones((2, 3)))
    for name in ("qr", "svd", "pinv"):
        with pytest.raises(ValueError, match=rf"{name}: expected matrices, got \(3,\)"):
            call(f"linalg.{name}", np.ones(3))
    with pytest.raises(ValueError, match="raw"):
        call("linalg.qr", np.eye(2), "raw")
    with pytest.raises(ValueError, match="UPLO"):
        call("linalg.eigh", np.eye(2), "X")


def test_cpu_tbb_runs_every_decomposition_itself():
    with tenon.use("cpu-tbb"):
        for name in ("lu_factor", "qr", "eigh", "eig", "svd"):
            assert call(f"linalg.{name}", draw((3, 3)))[0].backend_type == "cpu-tbb"
