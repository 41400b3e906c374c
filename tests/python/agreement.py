"""Comparing Tenon's results with NumPy's."""

import numpy as np

import tenon


def assert_same(got, expected, *, rtol=0.0, atol=0.0):
    """The same dtype, shape and values, exactly unless a tolerance is given. NaN equals NaN.

    A tuple or a list of results is compared item by item.
    """
    __tracebackhide__ = True
    if isinstance(got, (tuple, list)):
        assert isinstance(expected, (tuple, list)), f"got several results, expected {expected!r}"
        assert len(got) == len(expected), f"got {len(got)} results, expected {len(expected)}"
        for one, other in zip(got, expected, strict=True):
            assert_same(one, other, rtol=rtol, atol=atol)
        return
    assert isinstance(got, tenon.Tensor), f"got {type(got).__name__}, expected a tensor"
    got, expected = tenon.to_np(got), tenon.to_np(expected)
    assert got.dtype == expected.dtype, f"got {got.dtype}, expected {expected.dtype}"
    assert got.shape == expected.shape, f"got shape {got.shape}, expected {expected.shape}"
    if got.dtype.name == "bfloat16":
        got, expected = got.astype(np.float32), expected.astype(np.float32)
    if rtol == atol == 0:
        # Part by part, since NumPy takes all complex numbers with a NaN in them for equal.
        np.testing.assert_array_equal(got.real, expected.real)
        np.testing.assert_array_equal(got.imag, expected.imag)
    else:
        np.testing.assert_allclose(got, expected, rtol=rtol, atol=atol, equal_nan=True)
