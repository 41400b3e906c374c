"""Order statistics, moments, histograms and reductions over NaN, against NumPy."""

import numpy as np
import pytest
import scipy.special
from against_numpy import check, sample
from agreement import assert_same

import tenon

AXES = [None, 0, -1, (2, 0), ()]
METHODS = [
    "inverted_cdf",
    "averaged_inverted_cdf",
    "closest_observation",
    "interpolated_inverted_cdf",
    "hazen",
    "weibull",
    "linear",
    "median_unbiased",
    "normal_unbiased",
    "lower",
    "higher",
    "midpoint",
    "nearest",
]


def with_holes(dtype="float64"):
    x = sample((4, 5, 6), dtype)
    if x.dtype.kind in "fc":
        x[0, 1, 2] = x[3, 2, :4] = x[:, 4, :] = np.nan
    return x


@pytest.mark.parametrize("method", METHODS)
def test_quantile_methods(method):
    for length in (1, 2, 5, 10, 20):
        check("quantile", sample(length), np.linspace(0, 1, 41), method=method, rtol=1e-14)
    check("percentile", sample((3, 8), "int16"), 30, axis=1, method=method)
    check("nanquantile", with_holes(), [0.0, 0.25, 0.7], axis=2, method=method)


@pytest.mark.parametrize("dtype", ["float32", "float64", "int32"])
@pytest.mark.parametrize("axis", AXES[:-1])
@pytest.mark.parametrize("keepdims", [False, True])
def test_order_statistics_over_axes(dtype, axis, keepdims):
    x = with_holes(dtype)
    for prefix in ("", "nan"):
        check(prefix + "median", x, axis=axis, keepdims=keepdims)
        check(prefix + "percentile", x, 35, axis=axis, keepdims=keepdims)
    check("quantile", x, np.array([[0.1], [1.0]]), axis=axis, keepdims=keepdims, rtol=1e-6)
    check("quantile", x, 1, axis=axis, keepdims=keepdims)


def test_order_statistics_at_the_extremes():
    check("median", np.array([1.7e308]))
    check("median", np.array([1, np.inf, np.inf, np.inf]))
    check("median", np.zeros((0, 2)), axis=0)
    check("median", np.zeros((0, 2)), axis=1)
    check("median", np.zeros((0, 2), "complex64"), axis=0, rtol=0)
    check("median", sample(6, "complex64"))
    # NumPy's own differences are NaN and wrap here.
    assert_same(tenon.quantile([1, np.inf], [0.0, 1.0]), np.array([1, np.inf]))
    assert_same(tenon.quantile(np.array([-100, 100], "int8"), 0.75), np.float64(50))


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "complex128", "uint8"])
@pytest.mark.parametrize("axis", AXES)
def test_reductions_pass_over_nan(dtype, axis):
    x = with_holes(dtype)
    for name in ["nansum", "nanmin", "nanmax", "nanmean", "nanvar", "nanstd"]:
        check(name, x, axis=axis, keepdims=axis == 0, atol=1e-15)
    check("nanvar", x, axis=axis, ddof=2)
    check("nanprod", x[:1, :2, :3] // 4 if dtype == "uint8" else x[:1, :2, :3] / 4, axis=axis)


@pytest.mark.parametrize("name", ["nanmin", "nanmax"])
def test_an_infinity_is_not_taken_for_a_missing_value(name):
    check(name, np.array([[np.nan, np.inf], [np.nan, -np.inf], [np.nan, np.nan], [1, 2]]), axis=1)


@pytest.mark.parametrize("name", ["nanargmin", "nanargmax"])
def test_positions_pass_over_nan(name):
    for axis in (None, 1):
        check(name, with_holes(), axis=axis)
    with pytest.raises(ValueError, match="not NaN in each slice"):
        getattr(tenon, name)(with_holes(), axis=0)


@pytest.mark.parametrize("name", ["mean", "var", "std", "nanmean"])
def test_moments_in_a_given_dtype(name):
    check(name, sample((3, 50), "float32"), 1, "float64")
    check(name, sample((3, 50), "int8"), dtype="float32")


@pytest.mark.parametrize("name", ["cumulative_sum", "cumulative_prod"])
@pytest.mark.parametrize("initial", [False, True])
def test_running_totals(name, initial):
    check(name, sample(5, "int8"), include_initial=initial)
    check(name, sample((2, 3)), axis=-1, dtype="float32", include_initial=initial)
    check(name, np.zeros((0, 3)), axis=0, include_initial=initial)
    with pytest.raises(ValueError, match="expected an axis"):
        getattr(tenon, name)(tenon.ones((2, 2)))


@pytest.mark.parametrize("axis", AXES[:-1])
def test_ptp_and_logsumexp(axis):
    check("ptp", sample((4, 5, 6), "int16"), axis=axis)
    x = sample((4, 5, 6)) * 300
    x[0, 0], x[1, 1, 1] = -np.inf, -np.inf
    assert_same(tenon.logsumexp(x, axis), scipy.special.logsumexp(x, axis), rtol=1e-15)


def test_logsumexp_of_nothing_and_of_infinity():
    assert_same(tenon.logsumexp(np.zeros(0)), np.float64(-np.inf))
    assert_same(tenon.logsumexp([np.inf, 1]), np.float64(np.inf))


@pytest.mark.parametrize("dtype", ["float32", "complex128", "int8"])
def test_average(dtype):
    x = sample((4, 5, 6), dtype)
    check("average", x, 1, returned=True)
    check("average", x, weights=sample(x.shape, "float32", 1))
    check("average", x, 1, sample(5, "int8"), True, keepdims=True)
    check("average", x, (2, 0), sample((6, 4)), True)


@pytest.mark.parametrize("dtype", ["float32", "complex128", "int16"])
def test_covariance(dtype):
    x, y = sample((3, 20), dtype), sample(20, dtype, 1)
    counts, importance = sample(20, "int64", 2), sample(20, seed=3)
    close = {"rtol": 1e-13, "atol": 1e-14}
    for name in ("cov", "corrcoef"):
        check(name, x, **close)
        check(name, y, **close)
        check(name, x, y, **close)
        check(name, x.T, y, rowvar=False, **close)
    check("cov", x, bias=True, fweights=counts, **close)
    check("cov", x, ddof=2, fweights=counts, aweights=importance, **close)


@pytest.mark.parametrize("dtype", ["float32", "float64", "int32"])
@pytest.mark.parametrize("limits", [None, (0.1, 7.3), (2, 2)])
@pytest.mark.parametrize("bins", [1, 7, 10, 1000])
def test_histograms_agree_on_their_edges(dtype, limits, bins):
    edges = np.histogram_bin_edges(sample(300, dtype), bins, limits)
    beside = [np.nextafter(edges[1:], -99), edges, np.nextafter(edges[:-1], 99)]
    x = np.concatenate([sample(300, dtype), *beside]).astype(dtype)
    check("histogram", x, bins, limits, rtol=0)
    check("histogram2d", x, x[::-1], (bins, 3), limits and (limits, limits), rtol=0)


@pytest.mark.parametrize("bins", [5, [1, 2, 2, 4.5, 8], np.array([2, 3, 8])])
def test_histogram_options(bins):
    x, weights = np.round(sample((20, 10)) * 2) / 2, sample((20, 10), seed=1)
    x[0, :3] = np.nan, np.inf, -np.inf
    check("histogram", x, bins, (2, 8))
    check("histogram", x, bins, (2, 8), density=True)
    check("histogram", x, bins, (2, 8), weights=weights, rtol=1e-12)
    check("histogram", x, bins, (2, 8), weights=weights.astype("int32"))
    limits = [[2, 8], [1, 6]]
    check("histogram2d", x[:, 0], x[:, 1], bins, limits, True, weights[:, 0], rtol=1e-14)
    check("histogram2d", x[:, 0], x[:, 1], [bins, 4], limits)
    check("histogram", np.zeros(0), bins)


def test_bincount():
    check("bincount", sample(100, "uint8"))
    check("bincount", sample(100, "int64"), sample(100, "float32"), minlength=20)
    check("bincount", np.zeros(0, int), minlength=2)


@pytest.mark.every_backend
def test_statistics_stay_on_the_backend():
    check("bincount", sample(5000, "int64"))
    check("nanmean", with_holes())


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tenon.quantile([1.0], 1.5), "q from 0 to 1, got 1.5"),
        (lambda: tenon.percentile([1.0], np.nan), "q from 0 to 100"),
        (lambda: tenon.quantile([1.0], 0.5, method="best"), "method: expected"),
        (lambda: tenon.average([[1.0, 2]], 1, [1.0]), r"weights of shape \(2,\)"),
        (lambda: tenon.cov(np.ones((2, 2, 2))), "a vector or a matrix"),
        (lambda: tenon.cov([1.0, 2], aweights=[1, -1]), "not negative"),
        (lambda: tenon.histogram([1.0, np.nan]), "a finite range"),
        (lambda: tenon.histogram([1.0], 0), "at least 1 bin"),
        (lambda: tenon.histogram([1.0], [2, 1]), "none above the next"),
        (lambda: tenon.histogram([1.0], 10, (1, 1 + 4e-16)), "10 distinct bins"),
        (lambda: tenon.histogram([1.0], weights=[1, 2]), "weights of shape"),
        (lambda: tenon.histogram2d([1.0], [1.0, 2.0]), "two vectors of one length"),
        (lambda: tenon.bincount([1, -2]), "no negative number, got -2"),
    ],
)
def test_bad_arguments_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
