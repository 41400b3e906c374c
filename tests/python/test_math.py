"""NumPy's elementwise functions beyond the array API."""

import numpy as np
import pytest
import scipy.special
from against_numpy import check
from agreement import assert_same

import tenon

REALS = ["float16", "float32", "float64", "int8", "uint8", "int32", "int64"]
COMPLEX = ["complex64", "complex128"]


def awkward(dtype):
    if np.dtype(dtype).kind in "iu":
        return np.array([0, 1, 2, 3, 7, 25, 35, 100, -1, -2, -7, -15, -128]).astype(dtype)
    values = np.array(
        [0, -0.0, 0.3, -0.5, 1.5, 2.5, -3.25, 8, -27, 99.125, np.inf, -np.inf, np.nan]
    )
    if np.dtype(dtype).kind == "f":
        return values.astype(dtype)
    pairs = np.stack(np.meshgrid(values, values), -1)
    return pairs.view("complex128").ravel().astype(dtype)


@pytest.mark.parametrize("dtype", REALS)
def test_functions_of_one_real_number(dtype):
    exact = "nan_to_num isreal iscomplex isposinf isneginf rint fix fabs modf real_if_close"
    for name in exact.split():
        check(name, awkward(dtype), rtol=0)
    for name in ["angle", "exp2", "cbrt", "deg2rad", "rad2deg", "radians", "degrees"]:
        check(name, awkward(dtype))


@pytest.mark.parametrize("dtype", COMPLEX)
def test_functions_of_one_complex_number(dtype):
    z = awkward(dtype)
    for name in ["nan_to_num", "isreal", "iscomplex", "rint", "real_if_close"]:
        check(name, z, rtol=0)
    check("angle", z, deg=True)
    check("exp2", z[abs(z) < 5])
    check("real_if_close", np.array([1 + 1e-15j, 2], dtype))
    for name in ["fabs", "deg2rad", "i0", "modf", "isposinf"]:
        with pytest.raises(TypeError, match=f"{name}: expected real numbers"):
            getattr(tenon, name)(tenon.asarray(z))


@pytest.mark.parametrize("dtype", REALS)
@pytest.mark.parametrize("name", ["fmod", "fmax", "fmin", "heaviside", "divmod", "isclose"])
def test_functions_of_two(name, dtype):
    x = awkward(dtype)
    check(name, x[:, None], x, rtol=0)
    check(name, x, 3, rtol=0)
    check(name, 2.5, x, rtol=0)


def test_large_tensors_fuse_to_the_same_values():
    x = np.tile(awkward("float32"), 1400)
    check("nan_to_num", x, nan=1, posinf=2, neginf=-3)
    check("fmod", x, 3, rtol=0)
    check("cbrt", x)


def test_zeros_keep_their_signs():
    x = np.array([-0.0, -4.0, 4.0, -np.inf])
    for got, expected in [
        (tenon.fmod(x[:3], 2), np.fmod(x[:3], 2)),
        (tenon.modf(x)[0], np.modf(x)[0]),
    ]:
        assert_same(tenon.signbit(got), np.signbit(expected))


def test_whole_powers_are_exact():
    n = np.arange(-1000.0, 1000.0)
    assert_same(tenon.cbrt(n**3), n)
    assert_same(tenon.exp2(n), np.ldexp(1.0, n.astype(int)))
    check("cbrt", np.array([5e-324, 1e-300, 1.7e308]))


@pytest.mark.parametrize("dtype", REALS + COMPLEX)
@pytest.mark.parametrize("decimals", [0, 1, 2, -1])
def test_round(dtype, decimals):
    check("round", awkward(dtype), decimals, rtol=0)


def test_closeness():
    x = np.array([1, 1 + 2e-5, 1e-9, np.nan, np.inf, 1j])
    check("isclose", x[:, None], x, equal_nan=True)
    check("isclose", x[:, None], x, 0.5, 0.0)
    assert tenon.allclose([1.0, 2.0], [1.0, 2.00001]) is True
    assert tenon.allclose([1.0, 2.0], [1.0, 2.0001]) is False


def test_nan_to_num_in_place():
    x = tenon.asarray([np.nan, 1.0])
    tenon.nan_to_num(x, copy=False)
    assert_same(x, np.array([0.0, 1.0]))


@pytest.mark.parametrize("dtype", ["float32", "float64", "int16", "complex128"])
def test_sinc(dtype):
    check("sinc", np.linspace(-5, 5, 41).astype(dtype), atol=1e-7 if dtype == "float32" else 1e-15)


@pytest.mark.parametrize(("dtype", "top", "rtol"), [("float32", 85, 2e-6), ("float64", 700, 4e-15)])
def test_i0(dtype, top, rtol):
    x = np.concatenate([np.linspace(-30, 30, 601), np.linspace(30, top, 50)]).astype(dtype)
    assert_same(tenon.i0(x), scipy.special.i0(x.astype(float)).astype(dtype), rtol=rtol)
