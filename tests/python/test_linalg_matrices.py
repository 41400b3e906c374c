"""Norms, powers, least squares and the exponential."""

import numpy as np
import pytest
import scipy.linalg
from matrices import DTYPES, assert_as_numpy, assert_close, call, draw

import tenon

pytestmark = pytest.mark.may_fall_back("qr", "svd")

MATRIX_ORDERS = ["fro", "nuc", 1, -1, 2, -2, np.inf, -np.inf]
VECTOR_ORDERS = [0, 1, -1, 2, -2, 3, 0.5, np.inf, -np.inf]


@pytest.mark.parametrize("dtype", ["float32", "complex128", "int8"])
@pytest.mark.parametrize("order", VECTOR_ORDERS)
def test_vector_norms_agree_with_numpy(order, dtype):
    x = draw((3, 4, 5), dtype)
    x[0, 0, 0] = 0
    with np.errstate(divide="ignore"):
        for axis, keepdims in [(None, False), (None, True), (1, False), ((2, 0), True)]:
            assert_as_numpy("linalg.vector_norm", x, axis=axis, keepdims=keepdims, ord=order)
        assert_as_numpy("linalg.norm", x, order, -2, True)
        assert_as_numpy("linalg.norm", x[0, 1], order)


@pytest.mark.parametrize("dtype", ["float32", "complex128", "int8"])
@pytest.mark.parametrize("order", MATRIX_ORDERS)
def test_matrix_norms_and_cond_agree_with_numpy(order, dtype):
    x = draw((3, 4, 5), dtype)
    assert_as_numpy("linalg.matrix_norm", x, ord=order, keepdims=True)
    assert_as_numpy("linalg.norm", x[0], order)
    assert_as_numpy("linalg.norm", x, order, (2, 0))
    assert_as_numpy("linalg.norm", x, order, (-1, 0), True)
    assert_as_numpy("linalg.cond", x[..., :4] + 20 * np.eye(4, dtype=dtype), order)


@pytest.mark.every_backend
@pytest.mark.parametrize("shape", [(), (0,), (5,), (3, 4), (2, 3, 5000)], ids=str)
def test_the_default_norm_is_of_all_elements(shape):
    assert_as_numpy("linalg.norm", draw(shape, "complex64"), keepdims=True)


def test_norms_of_nothing_are_zero():
    assert_as_numpy("linalg.norm", np.ones((2, 0)), np.inf, 1)
    for order in (1, 2, np.inf, "nuc"):
        assert_as_numpy("linalg.norm", np.ones((2, 0)), order)


def test_a_half_float_norm_does_not_overflow_on_the_way():
    assert_close(call("linalg.norm", np.array([3000, 4000], np.float16)), np.float16(5000), 0)


@pytest.mark.parametrize("order", [None, -2, 1, "fro"])
def test_cond_of_a_singular_matrix_is_numpys(order):
    a = np.stack([np.diag([1.0, 0]), np.zeros((2, 2)), np.diag([1.0, 4])])
    assert_as_numpy("linalg.cond", a, order)


@pytest.mark.parametrize("dtype", ["complex128", "int32"])
@pytest.mark.parametrize("exponent", [0, 1, 2, 3, 8, 13, -1, -6])
def test_matrix_power_agrees_with_numpy(exponent, dtype):
    a = draw((2, 3, 3), dtype) + 9 * np.eye(3, dtype=dtype)
    assert_as_numpy("linalg.matrix_power", a, exponent, steps=128)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("shape", [(4, 4), (2, 7, 3), (2, 3, 7), (2, 0, 3)], ids=str)
def test_pinv_agrees_with_numpy(shape, dtype):
    assert_as_numpy("linalg.pinv", draw(shape, dtype), steps=512)


@pytest.mark.every_backend
def test_small_singular_values_do_not_count():
    a = np.stack([np.diag([2, 1e-3, 1e-17]), np.zeros((3, 3))])
    for keywords in [{}, {"rtol": 0.01}, {"rtol": np.array([1e-20, 0.5])}]:
        assert_as_numpy("linalg.matrix_rank", a, **keywords)
        assert_as_numpy("linalg.pinv", a, **keywords)
    assert_as_numpy("linalg.matrix_rank", a, 0.9e-3)
    assert_as_numpy("linalg.matrix_rank", np.array([0, 2]))
    assert_close(call("linalg.matrix_rank", np.ones((3, 0))), 0)


@pytest.mark.parametrize("dtype", [*DTYPES, "int8"])
@pytest.mark.parametrize("columns", [(), (2,), (0,)], ids=str)
@pytest.mark.parametrize(
    "shape", [(5, 3), (40, 3), (3, 5), (4, 4), (1, 1), (0, 2), (2, 0)], ids=str
)
def test_lstsq_agrees_with_numpy(shape, columns, dtype):
    b = draw((shape[0], *columns), dtype, 1)
    assert_as_numpy("linalg.lstsq", draw(shape, dtype), b, steps=256)


@pytest.mark.parametrize("rows", [3, 4, 5, 40])
def test_lstsq_gives_the_shortest_solution_when_the_rank_is_short(rows):
    a = draw((rows, 2)) @ draw((2, 4))
    assert_as_numpy("linalg.lstsq", a, draw((rows,), "complex128"), rcond=1e-10, steps=256)


def test_tensorsolve_and_tensorinv_agree_with_numpy():
    a = (draw((6, 6)) + 9 * np.eye(6)).reshape(2, 3, 6)
    assert_as_numpy("linalg.tensorinv", a)
    assert_as_numpy("linalg.tensorsolve", a, draw((2, 3)))
    assert_as_numpy("linalg.tensorsolve", a, draw((6,)), axes=(1, 0))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("size", [0, 1e-3, 0.03, 0.1, 0.3, 1, 4])
def test_expm_agrees_with_scipy(size, dtype):
    a = draw((2, 5, 5), dtype) * size
    expected = scipy.linalg.expm(a.astype(np.result_type(dtype, np.float64))).astype(dtype)
    assert_close(call("linalg.expm", a), expected, 8 + 32 * size)


@pytest.mark.every_backend
def test_expm_squares_each_matrix_only_as_often_as_it_needs():
    a = np.array([[[0, 1e-3], [1e-3, 0]], [[0, 20], [-20, 0]], [[1, 1e8], [0, -1]]])
    got = tenon.to_np(call("linalg.expm", a))
    expected = [
        [[np.cosh(1e-3), np.sinh(1e-3)], [np.sinh(1e-3), np.cosh(1e-3)]],
        [[np.cos(20), np.sin(20)], [-np.sin(20), np.cos(20)]],
        [[np.e, 1e8 * np.sinh(1)], [0, 1 / np.e]],
    ]
    np.testing.assert_allclose(got, expected, rtol=1e-13)


def test_expm_takes_odd_input():
    assert_close(call("linalg.expm", np.array([[0, 1], [0, 0]])), [[1.0, 1], [0, 1]])
    assert_close(call("linalg.expm", np.array([[[2.0]]])), [[[np.exp(2)]]])
    assert_close(call("linalg.expm", np.ones((0, 2, 2))), np.ones((0, 2, 2)))
    assert_close(call("linalg.expm", -1e300 * np.eye(2)), np.zeros((2, 2)))
    a = np.stack([np.full((2, 2), np.nan), np.full((2, 2), np.inf), 9 * np.eye(2)])
    got = tenon.to_np(call("linalg.expm", a))
    assert not np.isfinite(got[:2]).any()
    assert_close(got[2], np.exp(9) * np.eye(2))


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("norm", (np.ones((2, 2)), 3), "expected an order of 1, 2, inf"),
        ("norm", (np.ones(2), "fro"), "expected a number as the order"),
        ("norm", (np.ones((2, 2, 2)), 1), "expected one axis or two"),
        ("matrix_norm", (np.ones(2),), "expected matrices"),
        ("cond", (np.ones((2, 3)), 1), "expected square matrices"),
        ("cond", (np.ones((0, 0)),), "expected matrices with elements"),
        ("matrix_power", (np.ones((2, 2)), -1), "the matrix is singular"),
        ("lstsq", (np.ones((3, 2)), np.ones(2)), "expected a matrix and a right-hand side"),
        ("tensorinv", (np.ones((2, 2, 2)),), "expected as many elements"),
        ("tensorinv", (np.ones((2, 2)), 3), "expected from 1 to 2"),
        ("expm", (np.ones((2, 3)),), "expected square matrices"),
    ],
)
def test_wrong_arguments_are_named(name, arguments, message):
    with pytest.raises(ValueError, match=f"{name}: {message}"):
        call(f"linalg.{name}", *arguments)
