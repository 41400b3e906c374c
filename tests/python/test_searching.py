"""Searches and sets give NumPy's results and errors."""

import numpy as np
import pytest
from agreement import assert_same
from expressions import assert_agrees, assert_both_raise, listed
from hypothesis import given
from hypothesis import strategies as st

import tenon

ON_EVERY_BACKEND = """
flatnonzero(tile(big, 3)[3:] > 1950)
nonzero(x); unique(x, True, True, True); searchsorted(sort(n), n); isin(big, big[:50] * 3)
"""
EXPRESSIONS = """
count_nonzero(tile(big, 20) > 9); count_nonzero(tile(big, (20, 1)), keepdims=True)
count_nonzero(n); count_nonzero(x, (0, 2), keepdims=True); count_nonzero(e, 0); nonzero(z)
nonzero(e); nonzero(n); nonzero(x.T > 9); nonzero(big.reshape(20, -1) > 0); flatnonzero(m.T)
flatnonzero(s); argwhere(x); argwhere(s); argwhere(s * 0); argwhere(e); where(b); where(b, m, 0)
compress([0, 1], m, 0); compress(v > 0, m); select([v > 3, v > 0], [i, v], -1)
select([b, m > 2], [1, m]); select([v > 0], [2]); array_equal(m, m); array_equal(m, m.T)
array_equal(n, n); array_equal(n, n, True); array_equal(i, i * 1.0); searchsorted(sort(v), 3)
searchsorted(sort(v), m, 'right'); searchsorted(v, v, sorter=argsort(v))
searchsorted(sort(n), n, side='right'); searchsorted(v[:0], v); searchsorted(v, e)
searchsorted(sort(i), n); searchsorted(sort(big), big); searchsorted(sort(big), big[:3] + 0.5)
searchsorted(sort(ravel(z)), z); searchsorted(sort(big * 0.5), big, 'right')
digitize(v, [0, 3, 3, 5]); digitize(v, [0, 3, 5], True); digitize(n, [5, 2, 0])
digitize(m, [4, 2, 1], right=True); digitize(v, []); lexsort((v, i)); lexsort(x); lexsort(x, 0)
lexsort([n]); partition(v, 2)[2]; partition(m, (0, -1), 0)[::2]; v[argpartition(v, -2)[-2]]
partition(x, 5, None)[5]; isin(m, v); isin(n, n); isin(x, 2, invert=True); isin(2, i); isin(e, v)
isin(v, []); isin(z, [0, 1 + 2j]); isin(big * 0.5, big); isin(big << 40, big << 41)
isin(big, big[:3]); isin(big.astype(int8), big[:20].astype(uint16)); isin(big > 0, big > 9999)
unique(n); unique(n, equal_nan=False); unique(n, True, True, True); unique(b); unique(z); unique(s)
unique(e, True, True, True); unique(big, return_counts=True)
unique(x % 2, True, True, True, axis=2); unique(b, axis=1); unique(e, axis=0)
unique(e, return_counts=True, axis=1); unique(i, axis=0); unique_all(n); unique_all(x)
unique_counts(m); unique_inverse(s); sort(unique_values(n))
"""
ERRORS = {
    ValueError: """
nonzero(s); where(b, m); compress(b, m); select([], []); select([b], [m, m]); searchsorted(m, 1)
searchsorted(v, 1, 'middle'); searchsorted(v, 1, sorter=[0]); digitize(v, v); lexsort((v, n))
partition(v, 5); argpartition(v, -6)
""",
    IndexError: "compress([0, 0, 0, 1], m, 0); unique(m, axis=2); count_nonzero(v, 1)",
    TypeError: "select([v], [v]); digitize(z, [1])",
}


@pytest.mark.every_backend
@pytest.mark.parametrize("text", listed(ON_EVERY_BACKEND))
def test_each_kind_of_composition_agrees(text):
    assert_agrees(text)


@pytest.mark.parametrize("text", listed(EXPRESSIONS))
def test_a_function_agrees(text):
    assert_agrees(text)


@pytest.mark.parametrize(
    ("text", "error"), [(text, error) for error in ERRORS for text in listed(ERRORS[error])]
)
def test_bad_arguments_raise_what_numpy_raises(text, error):
    assert_both_raise(text, error)


@given(
    st.integers(0, 3000),
    st.sampled_from([1, 7, 300, 700, 1500, 5000]),
    st.sampled_from(["left", "right"]),
)
def test_a_search_agrees_for_any_number_of_rounds_and_pivots(length, count, side):
    random = np.random.default_rng(length)
    pool = np.append(np.arange(-2.0, length // 2), [np.nan, np.inf, -np.inf])
    ordered, values = np.sort(random.choice(pool, length)), random.choice(pool, count)
    assert_same(
        tenon.searchsorted(tenon.array(ordered), tenon.array(values), side),
        np.searchsorted(ordered, values, side),
    )


@pytest.mark.parametrize("length", [50, 6403])
def test_a_mask_with_stray_bits_stays_within_its_result(length):
    """`empty` gives such bytes, and so does a write to shared memory as another dtype."""
    hits = np.random.default_rng(length).random(length) < 0.5
    memory = np.zeros(length, bool)
    with tenon.use("cpu-tbb"):
        mask = tenon.asarray(memory, copy=False)
        memory.view(np.uint8)[hits] = 255
        for found in (tenon.arange(length)[mask], tenon.flatnonzero(mask)):
            assert found.backend_type == "cpu-tbb"
            assert_same(found, np.flatnonzero(hits))


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_complex_nans_are_searched_in_numpys_order(dtype, side):
    parts = [-np.inf, 0, 1, np.nan]
    values = np.array([complex(real, imag) for real in parts for imag in parts], dtype)
    among = np.sort(np.tile(values, 2))
    assert_same(tenon.sort(np.tile(values, 2)), among)
    for ours, wanted in [(among, values), (among, values.real), (np.arange(3), values)]:
        assert_same(tenon.searchsorted(ours, wanted, side), np.searchsorted(ours, wanted, side))
