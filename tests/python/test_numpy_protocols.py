"""NumPy's own functions on tensors, and NumPy's keywords."""

import collections

import numpy as np
import pytest
from agreement import assert_same

import tenon

X = np.array([[1.5, -2.0, 3.0], [4.0, 0.5, -6.0]])


def check(call):
    """Both the result, and what the call has done to its argument."""
    ours, theirs = {"x": tenon.array(X), "np": np}, {"x": X.copy(), "np": np}
    got, expected = eval(call, ours), eval(call, theirs)
    if expected is None:
        assert got is None
    else:
        assert_same(got, expected, rtol=1e-15)
    assert (got is ours["x"]) == (expected is theirs["x"])
    assert_same(ours["x"], theirs["x"], rtol=1e-15)


@pytest.mark.parametrize(
    "call",
    [
        *("np.exp(x)", "np.abs(x)", "np.arctan2(x, 2)", "np.ones(3) - x", "np.matmul(x, x.T)"),
        *("np.sum(x, axis=0)", "np.concatenate([x, np.ones((1, 3))])", "np.fft.fft(x[:, :2])"),
        *("np.zeros_like(x, order='K', subok=False)", "np.einsum('ij->j', x, optimize=False)"),
        *("np.add.reduce(x)", "np.maximum.reduce(x, axis=None)", "np.add.accumulate(x, 1)"),
        *("np.multiply.outer(x, x[0])", "np.add.at(x, ([0, 0], [1, 1]), 5)", "np.copyto(x, 2)"),
        *("np.add(x, 1, out=x)", "np.negative(x[::-1], x)", "np.add(x[0], 1, out=x)"),
        *("np.add(x, 1, out=x, where=x > 0)", "np.add(x, 1, where=True, casting='same_kind')"),
        *("np.add(x[0], 1, out=x, where=x > 0)", "np.add(1, 2, out=x, where=x > 0)"),
        *("np.add(x, 1, dtype=np.float32)", "np.sum(x, 0, out=x[1])", "np.clip(x, 0, 1, out=x)"),
        *("np.array([1, 2], ndmin=2, like=x)", "np.matmul(x[:, :2], x, out=x)"),
    ],
)
def test_numpys_functions_stay_in_tenon(call):
    check(call)


@pytest.mark.may_fall_back
@pytest.mark.parametrize(
    ("call", "op"),
    [
        ("np.spacing(x)", "spacing"),
        ("np.subtract.reduce(x)", "subtract.reduce"),
        ("np.multiply.at(x, ([0, 0], [1, 1]), 5)", "multiply.at"),
        ("np.spacing(x, out=x)", "spacing"),
        ("np.place(x, x > 0, [7, 8])", "place"),
        ("np.apply_along_axis(sorted, 1, x)", "apply_along_axis"),
        ("np.broadcast_arrays(*np.polydiv(x[0], x[1]))", "polydiv"),
        ("np.ravel(x.T[::-1], order='K')", "ravel"),
        ("np.pad(x, 1, mode='empty')[1:-1, 1:-1] + np.pad(x, 0, mode=lambda *_: None)", "pad"),
        ("np.sum(x, dtype=np.longdouble).astype(float) + x", "sum"),
    ],
)
def test_numpy_does_what_tenon_lacks_and_it_is_counted(call, op):
    check(call)
    assert (op, "numpy") in [(each["op"], each["backend"]) for each in tenon.stats()["fallbacks"]]


@pytest.mark.may_fall_back("rollaxis")
def test_a_view_from_numpy_writes_through():
    x = tenon.array(X)
    np.rollaxis(x, 1)[2, 0] = 9
    assert float(x[0, 2]) == 9


def test_a_numpy_array_takes_a_result_in_place():
    target = original = np.ones((2, 3))
    target += tenon.array(X)
    assert target is original
    np.testing.assert_array_equal(target, X + 1)


@pytest.mark.may_fall_back("add", "copyto")
def test_a_target_that_cannot_be_shared_is_still_written():
    swapped = np.zeros((2, 3), ">f8")
    assert np.add(tenon.array(X), 1, out=swapped) is swapped
    np.testing.assert_array_equal(swapped, X + 1)
    np.copyto(swapped, tenon.array(X))
    np.testing.assert_array_equal(swapped, X)
    with pytest.raises(TypeError, match="can be shared"):
        tenon.copyto(swapped, X)
    with pytest.raises(TypeError, match="cannot be shared"):
        tenon.add(X, 1, out=swapped)


def test_questions_about_a_tensor_are_no_fallback():
    x = tenon.array(X)
    assert (np.shape(x), np.ndim(x), np.size(x, 1), np.iscomplexobj(x)) == ((2, 3), 2, 3, False)
    assert np.result_type(x, 1j) is np.dtype(complex)
    assert_same(np.stack(collections.deque([x, x])), np.stack([X, X]))


@pytest.mark.may_fall_back
def test_other_kinds_of_array_keep_their_meaning():
    class Other:
        def __array_ufunc__(self, *_, **__):
            return "mine"

        __array_function__ = __array_ufunc__

    x, masked = tenon.array(X), np.ma.masked_less(X, 0)
    assert np.add(x, Other()) == np.concatenate([x, Other()]) == "mine"
    for total in (x + masked, np.add(x, masked)):
        np.testing.assert_array_equal(total.mask, X < 0)
    with pytest.raises(TypeError, match="no mask"):
        tenon.asarray(masked)


@pytest.mark.parametrize(
    ("call", "kind"),
    [
        ("tenon.add(x, 1, out=x.astype(int))", TypeError),
        ("tenon.sum(x, 0, out=x)", ValueError),
        ("tenon.sum(x, 0, out=[0, 0, 0])", TypeError),
        ("x.astype(int, casting='safe')", TypeError),
        ("tenon.zeros(3, order='F')", TypeError),
    ],
)
def test_a_keyword_is_never_ignored(call, kind):
    with pytest.raises(kind):
        eval(call, {"tenon": tenon, "x": tenon.array(X)})
