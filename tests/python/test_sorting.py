"""Sorts and partitions of long lines, where cpu-tbb cuts by pivots, give NumPy's results."""

import numpy as np
import pytest
from agreement import assert_same

import tenon

DTYPES = ["bool", "int8", "uint16", "int32", "uint64", "float16", "float32", "float64"]


def lines(dtype, length):
    """Random, tied, rising, falling, periodic and constant; some differ only in their last bits."""
    random = np.random.default_rng(length)
    if np.dtype(dtype).kind == "f":
        drawn = random.standard_normal(length).astype(dtype)
        extremes = [np.nan, -np.nan, np.inf, -np.inf, 0.0, -0.0, 1, 1 + np.finfo(dtype).eps]
    else:
        drawn = random.integers(0, 2**64, length, "uint64").astype(dtype)
        extremes = [0, 1] if dtype == "bool" else [np.iinfo(dtype).min, np.iinfo(dtype).max, 1, 2]
    tied = random.choice(np.array(extremes, dtype), length)
    mixed = np.where(random.random(length) < 0.1, tied, drawn)
    rising = np.sort(drawn)
    periodic = np.resize(drawn[:16], length)
    return np.stack(
        [drawn, tied, mixed, rising, rising[::-1], periodic, np.sort(tied)[[-1] * length]]
    )


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("length", [33, 257, 20_011])
def test_a_sort_is_stable(dtype, length):
    x = lines(dtype, length)
    order = np.argsort(x, stable=True)
    assert_same(tenon.argsort(tenon.array(x)), order)
    expected = np.take_along_axis(x, order, 1)
    assert np.asarray(tenon.sort(tenon.array(x))).tobytes() == expected.tobytes()


@pytest.mark.parametrize("dtype", [*DTYPES, "complex64"])
@pytest.mark.parametrize("kth", [[0], [-1], [2500], [77, 78, 4000, 77]])
def test_a_partition_has_the_right_elements_between_its_places(dtype, kth):
    x = lines(dtype, 5003) if dtype in DTYPES else lines("int8", 5003) * np.complex64(1 + 1j) + 1
    positions = np.asarray(tenon.argpartition(tenon.array(x), kth))
    assert (np.sort(positions) == np.arange(5003)).all()
    cuts = np.unique([np.mod(kth, 5003), np.mod(kth, 5003) + 1])
    for got in (tenon.partition(tenon.array(x), kth), np.take_along_axis(x, positions, 1)):
        stretches = [np.sort(each) for each in np.split(np.asarray(got), cuts, axis=1)]
        np.testing.assert_array_equal(np.hstack(stretches), np.sort(x))


@pytest.mark.parametrize("length", [3000, 3001])
def test_order_statistics_of_long_lines(length):
    x = lines("float64", length)
    x = np.where(np.isinf(x), 2.5, x + 0.0)
    for name, arguments in [("median", []), ("quantile", [[0, 0.3, 1]]), ("nanquantile", [0.9])]:
        # The last line is all NaN, of which NumPy warns.
        expected = getattr(np, name)(x[:-1], *arguments, axis=1)
        got = getattr(tenon, name)(tenon.array(x[:-1]), *arguments, axis=1)
        assert_same(got, expected, rtol=1e-15)
