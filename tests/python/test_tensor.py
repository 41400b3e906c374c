"""The array object: operators, scalars, attributes and Python's protocols."""

import copy
import inspect
import operator
import pickle
import weakref

import numpy as np
import pytest
from agreement import assert_same

import tenon

X = np.array([[1.5, -2.0, 3.0], [4.0, 0.5, -6.0]])
N = np.array([[1, 2, 3], [7, 5, 4]], np.int16)
NAMES = [each.name for each in tenon._dtypes.ALL if each is not tenon.bfloat16]
ARITHMETIC = "add sub mul truediv floordiv mod pow lshift rshift and or xor".split()  # noqa: SIM905
COMPARISONS = ["lt", "le", "eq", "ne", "gt", "ge"]


def outcome(function, *arguments):
    try:
        return function(*arguments)
    except (TypeError, OverflowError, ValueError, IndexError) as error:
        kinds = (TypeError, OverflowError, ValueError, IndexError)
        return next(kind for kind in kinds if isinstance(error, kind))


def assert_agrees(function, array, rtol=0.0):
    got, expected = outcome(function, tenon.array(array)), outcome(function, array.copy())
    if isinstance(expected, type):
        assert got is expected
    else:
        assert_same(got, expected, rtol=rtol)


@pytest.mark.parametrize("name", ARITHMETIC + COMPARISONS)
@pytest.mark.parametrize("other", [2, True, 1.5, np.int8(2), np.float32(2), [1, 2, 3], N], ids=repr)
def test_operators_agree_with_numpy_on_either_side(name, other):
    function = getattr(operator, f"__{name}__")
    assert_agrees(lambda x: function(x, other), N, rtol=3e-7)
    assert_agrees(lambda x: function(other, x), N, rtol=3e-7)


@pytest.mark.parametrize("name", [*ARITHMETIC, "matmul"])
def test_augmented_operators_write_through_views(name):
    function = getattr(operator, f"__i{name}__")

    def on_view(x):
        view = x[:, :2]
        assert function(view, N[:, :2]) is view
        return x

    assert_agrees(on_view, N)


@pytest.mark.parametrize("name", ARITHMETIC)
def test_augmented_operators_work_on_one_element(name):
    def on_element(x):
        x[1, 0] = getattr(operator, f"__i{name}__")(x[1, 0], 2)
        return x

    assert_agrees(on_element, X if name == "truediv" else N)


@pytest.mark.every_backend
def test_an_expression_runs_on_the_backend(backend):
    y = -abs(tenon.asarray(X)) * 2 + np.float64(1)
    assert_same(y, -abs(X) * 2 + 1)
    assert y.backend_type == backend


@pytest.mark.parametrize("name", NAMES)
def test_numpy_scalars_are_strong_and_pythons_weak(name):
    x = np.array([1, 0], name)
    for scalar in [*(np.dtype(other).type(1) for other in NAMES), True, 1, 1.0, 1j]:
        assert (tenon.asarray(x) * scalar).dtype == (x * scalar).dtype
        assert tenon.result_type(tenon.asarray(x), scalar) == np.result_type(x, scalar)


@pytest.mark.parametrize("huge", [2**63, 2**64, -(2**63) - 1, 10**30, 10**400], ids=lambda n: "n")
@pytest.mark.parametrize("name", ["add", "truediv", "lt", "eq", "ge"])
@pytest.mark.parametrize("array", [X, N, np.array([2**64 - 1], np.uint64)], ids=lambda x: x.dtype)
def test_huge_integers_behave_as_in_numpy(array, name, huge):
    assert_agrees(lambda x: getattr(operator, name)(x, huge), array)


def test_huge_integers_need_a_float_dtype():
    assert_same(tenon.asarray([10**30, 1], dtype=float), np.array([1e30, 1]))
    assert_same(tenon.clip(tenon.asarray(X), 0, 10**30), X.clip(0))
    with pytest.raises(OverflowError):
        tenon.asarray([10**30])


@pytest.mark.parametrize(
    "key",
    [
        *(1, -1, np.int32(1), (0, 2), ..., None, (), True, np.True_, [], [1, 0], range(2), X > 0),
        *(np.s_[:, (0, 1)], np.s_[::-1, 1:], np.s_[None, ..., 0], np.s_[[1, 0], [2, 2]]),
        *(np.s_[: 10**30, np.int8(1) :], np.s_[:: -(10**30)], np.array(1), [True, False]),
        *(2, (0, 0, 0), 1.0, "a", 10**30, [0.5], object(), np.s_[::0], np.s_[1.5:]),
    ],
    ids=lambda key: type(key).__name__,
)
def test_keys_of_every_kind_read_and_write_as_in_numpy(key):
    def write(x):
        x[key] = 9
        return x

    assert_agrees(lambda x: x[key], X)
    assert_agrees(write, X)


def test_a_list_is_assigned_in_the_targets_dtype():
    x = tenon.zeros(2, tenon.uint64)
    x[:] = [2**64 - 1, 1]
    assert x.tolist() == [2**64 - 1, 1]
    with pytest.raises(OverflowError):
        x[:] = [-1, 1]


@pytest.mark.parametrize(
    "name", ["shape", "ndim", "size", "itemsize", "nbytes", "strides", "dtype"]
)
def test_attributes_are_numpys(name):
    assert getattr(tenon.array(N)[:, ::-2], name) == getattr(N[:, ::-2], name)


@pytest.mark.parametrize(
    "call",
    [
        *(
            "T",
            "mT",
            "real",
            "imag",
            "conj()",
            "ravel()",
            "T.flatten()",
            "sum(1)",
            "all()",
            "any(0)",
        ),
        *("reshape(3, 2)", "reshape((3, 2))", "reshape(-1)", "transpose(1, 0)", "transpose()"),
        *("astype('f4')", "astype(int)", "astype(np.int8, copy=False)", "copy(order='C')"),
        *("mean(axis=0)", "max()", "argmin()", "clip(0, 2)", "view(np.int64)", "round()"),
    ],
)
def test_methods_are_numpys(call):
    assert_agrees(lambda x: eval(f"x.{call}", {"x": x, "np": np}), X)


def test_methods_that_write():
    z = tenon.zeros(3, complex)
    z.fill(2)
    z.imag = [3, 1, 2]
    z.real[0] = 5
    assert z.tolist() == [5 + 3j, 2 + 1j, 2 + 2j]
    assert z.imag.sort() is None
    assert z.tolist() == [5 + 1j, 2 + 2j, 2 + 3j]


def test_a_0d_tensor_serves_as_a_number():
    x = tenon.asarray(X)
    assert (float(x[0, 0]), int(x[0, 0]), complex(x[0, 1]), round(x[0, 0])) == (1.5, 1, -2, 2)
    assert f"{x[0, 0]:.3f} {x[0, 0]}" == "1.500 1.5"
    assert {x[0, 2]: "found"}[3.0] == "found"
    assert "abc"[tenon.asarray(1)] == "b"
    assert (x.item(4), x.item(1, 2), x[:1, :1].item()) == (0.5, -6.0, 1.5)
    for function in (float, complex, hash, operator.index):
        with pytest.raises(TypeError):
            function(x)
    with pytest.raises(ValueError, match="ambiguous"):
        bool(x)


def test_a_tensor_is_a_sequence_of_its_rows():
    x = tenon.asarray(X)
    assert_same(list(x), list(X))
    assert_same(list(reversed(x)), list(X[::-1]))
    assert (len(x), 4 in x, 7 in x, "a" in x) == (2, True, False, False)
    for function in (len, iter):
        with pytest.raises(TypeError, match="0-d"):
            function(x[0, 0])


@pytest.mark.parametrize("dtype", tenon._dtypes.ALL, ids=str)
@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
)
def test_copies_and_pickles_are_independent(dtype, clone):
    x = tenon.asarray(N).astype(dtype).T
    expected = x.tolist()
    other = clone(x)
    x.fill(0)
    assert (other.dtype, other.tolist(), other.is_writable) == (dtype, expected, True)
    assert clone(tenon.zeros((0, 2), dtype)).shape == (0, 2)
    assert clone(dtype) is dtype


def test_repr_names_the_dtype():
    text = repr(tenon.asarray(N).to_backend("cpu"))
    assert text == "Tensor([[1 2 3]\n        [7 5 4]], dtype=int16)"


def test_a_subclass_is_a_tensor_and_can_be_collected():
    class Marked(tenon.Tensor):
        pass

    x = Marked(X)
    x.cycle = x
    assert_same(2 * x + tenon.sum(x), 2 * X + X.sum())
    plain = tenon.zeros(1)
    reference = weakref.ref(plain)
    del plain
    assert reference() is None


def test_an_operand_with_an_opinion_gets_its_turn():
    class Other:
        __array_ufunc__ = None

        def __radd__(self, _):
            return "mine"

    assert tenon.zeros(2) + Other() == "mine"
    with pytest.raises(TypeError):
        tenon.zeros(2) + "a"


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda x: x + x.T, ValueError, r"\(2, 3\) and \(3, 2\)"),
        (lambda x: x & x, TypeError, "float64"),
        (lambda x: x.sum(2), np.exceptions.AxisError, "2"),
        (lambda x: x.sum(axes=0), TypeError, "unknown keyword 'axes'"),
        (lambda x: x.astype(tenon.int8) + 300, OverflowError, "300"),
        (lambda x: x.astype(object), TypeError, "no dtype object"),
        (lambda x: x.to_backend("nowhere"), tenon.ConfigError, "nowhere"),
        (lambda x: tenon.linalg.cholesky(-x @ x.T), np.linalg.LinAlgError, "positive definite"),
        (lambda x: tenon.zeros(2**50).synchronize(), MemoryError, None),
        (lambda x: tenon.asarray([[1], [2, 3]]), ValueError, "one shape"),
        (lambda x: tenon.asarray({1: 2}), TypeError, "got dict"),
        (lambda x: operator.delitem(x, 0), ValueError, "deleted"),
    ],
)
@pytest.mark.may_fall_back
def test_errors_are_those_that_numpy_raises(call, kind, message):
    with pytest.raises(kind, match=message):
        call(tenon.asarray(X))


@pytest.mark.parametrize("dtype", [None, "int8", "float32", "bool"])
@pytest.mark.parametrize(
    "items", [[1, True], [0.5, 2], [300, 0], [np.int16(3), np.float32(1)], [[1], [2, 3]]], ids=repr
)
@pytest.mark.parametrize("repeats", [1, 40])
def test_lists_short_and_long_are_read_as_by_numpy(repeats, items, dtype):
    got, expected = (outcome(xp.asarray, items * repeats, dtype) for xp in (tenon, np))
    if isinstance(expected, type):
        assert got is expected
    else:
        assert_same(got, expected)


def test_a_list_that_holds_itself_is_refused():
    endless = []
    endless.append(endless)
    with pytest.raises(ValueError, match="nested too deeply"):
        tenon.asarray(endless)


def test_every_function_has_a_signature_a_docstring_and_a_pickle():
    for function in tenon._table.FUNCTIONS.values():
        assert inspect.signature(function).parameters
        assert function.__doc__.endswith(".")
        assert pickle.loads(pickle.dumps(function)) is function
    assert str(inspect.signature(tenon.zeros)) == "(shape, dtype=None, *, device=None)"
