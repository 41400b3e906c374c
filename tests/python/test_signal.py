"""Convolution of vectors, windows, interpolation, differences and further transforms."""

import numpy as np
import pytest
from against_numpy import check, sample

import tenon

MODES = ["full", "same", "valid"]


@pytest.mark.parametrize("name", ["convolve", "correlate"])
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("dtype", ["bool", "int8", "uint64", "float16", "float32", "complex128"])
def test_convolution_of_vectors(name, mode, dtype):
    for n, m in [(1, 1), (7, 3), (7, 4), (3, 8), (4, 8), (4, 7), (6, 6), (300, 5), (200, 190)]:
        a, v = (np.floor(sample(size, seed=size)) % 4 for size in (n, m))
        if dtype == "complex128":
            a, v = a + 1j * a[::-1], v - 2j * v[::-1]
        check(name, a.astype(dtype), v.astype(dtype), mode, rtol=0)


def test_integers_beyond_float64_are_exact():
    a = np.array([2**62 + 1, -(2**53) - 1, 3])
    check("convolve", a, a[:2])


@pytest.mark.parametrize("mode", MODES)
def test_nan_and_infinity_reach_only_their_own_sums(mode):
    a, v = sample(200), sample(5)
    a[100] = np.nan
    check("convolve", a, v, mode)
    v[0], v[-1] = np.inf, np.inf
    check("convolve", a, v, mode)


def transforms():
    return sum(each["kernels"].get("fft", 0) for each in tenon.stats()["backends"].values())


LONG = 4000


@pytest.mark.parametrize("dtype", ["float64", "complex128"])
def test_long_vectors_keep_the_accuracy_of_every_sum(dtype):
    a, v = sample(LONG, dtype), sample(LONG, dtype, 1)
    a[:3] *= 1e-20
    a[-200:] *= 1e-9
    check("convolve", a, v, rtol=1e-11)
    assert transforms() == 6


def test_long_vectors_stay_exact_where_numpy_is():
    a, v = sample(LONG, "int64") - 4, sample(LONG, "int64", 1)
    check("correlate", a.astype("int16"), v.astype("int16"), "full")
    check("convolve", a / 8, v.astype(float), rtol=0)
    assert transforms() > 0


def test_long_vectors_keep_small_tails_gaps_and_nan():
    bell = np.exp(-(np.linspace(-15, 15, LONG) ** 2))
    check("convolve", bell, bell, rtol=1e-10)
    spikes = np.zeros(LONG)
    spikes[[5, -5]] = np.pi
    check("convolve", spikes, spikes)
    bell[3] = np.nan
    check("convolve", np.concatenate([bell, bell[4:]]), sample(LONG), rtol=1e-10)


@pytest.mark.parametrize("length", [-1, 0, 1, 2, 7, 64])
def test_windows(length):
    for name in ["hanning", "hamming", "blackman", "bartlett"]:
        check(name, length, atol=1e-15)
    for beta in (0, 8.6, 40):
        check("kaiser", length, beta, rtol=1e-13)


@pytest.mark.parametrize("dtype", ["float32", "complex128", "int16"])
@pytest.mark.parametrize("options", [{}, {"left": -1, "right": 2.5}, {"period": -5.5}])
@pytest.mark.parametrize("points", [1, 2, 9])
def test_interp(dtype, options, points):
    xp = np.sort(sample(points, seed=1))
    x = np.concatenate([np.linspace(-3, 12, 50), xp])
    check("interp", x, xp, sample(points, dtype), rtol=1e-14, **options)
    rising = np.sort(np.concatenate([np.linspace(-3, 12, 5000), xp]))
    check("interp", rising, xp, sample(points, dtype), rtol=1e-14, **options)


def test_interp_at_steps_and_infinities():
    x = np.array([np.nan, -np.inf, np.inf, *np.arange(-1, 8, 0.5)])
    xp = np.array([0, 0, 1, 1, 2, 3, 4, 5, 6, 7, 7])
    check("interp", x, xp, np.array([9, 1, 2, 3, np.inf, np.inf, -np.inf, 1, np.nan, 2, 5]))
    check("interp", 1.5, [1, 2], [2, 4])


@pytest.mark.parametrize("dtype", ["bool", "uint8", "float32", "complex128"])
def test_diff(dtype):
    x = (sample((3, 6)).astype(int) % 3).astype(dtype)
    for n in (0, 1, 2, 7):
        check("diff", x, n)
    check("diff", x, axis=0, prepend=x[:2], append=x[0, 0])
    check("diff", x, prepend=0)


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex128", "uint8"])
@pytest.mark.parametrize("edge_order", [1, 2])
def test_gradient(dtype, edge_order):
    y, x = sample((3, 6), dtype), np.cumsum(sample(6, seed=1))
    options = {"edge_order": edge_order, "atol": 1e-5 if dtype == "float32" else 1e-14}
    check("gradient", y, **options)
    check("gradient", y, 0.5, **options)
    check("gradient", y, 2, x, **options)
    check("gradient", y.T, x, axis=0, **options)


@pytest.mark.parametrize("dtype", ["float32", "complex128", "int32"])
def test_trapezoid(dtype):
    y = sample((3, 6), dtype)
    check("trapezoid", y)
    check("trapezoid", y, dx=0.25, axis=0)
    check("trapezoid", y, np.cumsum(sample(3)), axis=0)
    check("trapezoid", y, np.cumsum(sample((3, 6)), 1))
    check("trapezoid", y[:, :1])


def test_unwrap():
    phase = sample((4, 30)) * 3
    check("unwrap", phase, atol=1e-13)
    check("unwrap", phase.astype("float32"), 5, 0, atol=1e-5)
    check("unwrap", np.array([0, 2.0, 0, -2, 4, np.nan, 1]), period=4)
    for period in (4, 5, 4.0):
        check("unwrap", phase.astype("int32"), period=period)


def test_polyval():
    check("polyval", sample(5, "float32"), sample((2, 3), "float32"))
    check("polyval", [1, -2, 3], np.arange(4))
    check("polyval", sample(4, "complex128"), 0.5)
    check("polyval", [], sample(2))


@pytest.mark.parametrize("norm", ["backward", "ortho", "forward"])
def test_further_transforms(norm):
    x, z = sample((2, 5, 6)), sample((2, 5, 6), "complex128")
    for name, signal in [("fft2", z), ("ifft2", z), ("rfft2", x), ("irfft2", z)]:
        check("fft." + name, signal, norm=norm, atol=1e-12)
        check("fft." + name, signal, (3, 4), (1, 0), norm, atol=1e-12)
    for name, signal in [("hfft", z), ("ihfft", x)]:
        check("fft." + name, signal, norm=norm, atol=1e-12)
        check("fft." + name, signal, 7, 1, norm, atol=1e-12)


@pytest.mark.parametrize("name", ["fft.fftshift", "fft.ifftshift"])
def test_shifts(name):
    for axes in (None, 0, (-1, 1)):
        check(name, sample((3, 4, 5), "int8"), axes)


@pytest.mark.every_backend
def test_signal_functions_stay_on_the_backend():
    check("convolve", sample(500), sample(7), "same")
    check("diff", sample(9))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tenon.convolve([], [1]), "not empty"),
        (lambda: tenon.correlate([[1]], [1]), "two vectors"),
        (lambda: tenon.convolve([1], [1], "most"), "mode: expected"),
        (lambda: tenon.interp(1, [1, 2], [1]), "two vectors of one length"),
        (lambda: tenon.interp(1, [1], [1], period=0), "a period that is not 0"),
        (lambda: tenon.diff([1], -1), "not negative"),
        (lambda: tenon.gradient([1.0, 2], edge_order=2), "at least 3 samples"),
        (lambda: tenon.gradient([1.0, 2], [1, 2, 3]), "2 coordinates"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
