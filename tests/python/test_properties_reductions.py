"""Reductions, scans and sorts: NaN, result types, cancellation, and sizes that need many groups."""

import numpy as np
import pytest
from agreement import assert_same
from hypothesis import strategies as st
from strategies import (
    FLOATS,
    INTEGERS,
    agree,
    axes_of,
    edges,
    epsilon,
    evaluate,
    for_all,
    gaps,
    samples,
)

import tenon


@pytest.mark.every_backend
@for_all(120)
def test_nan_is_found_first_and_sorted_last(draw):
    x = draw(samples([*FLOATS, "float16"], values=gaps))
    names = ["argmax", "argmin", "max", "min", "sort", "nanmax", "nanmin", "any", "all"]
    names += [] if x.dtype == "float16" else ["sum", "cumsum", "nansum"]
    forms = [f"xp.{name}(x, axis=axis)" for name in names]
    forms += ["xp.argsort(x, axis=axis, stable=True)", "xp.max(x * 2, axis=axis)"]
    forms += ["xp.searchsorted(xp.sort(x, axis=None), x)", "xp.unique(x)"]
    agree(draw(forms), x=x, axis=draw([None, *axes_of(x)]))


@for_all(80)
def test_counts_and_totals_of_narrow_types_are_widened(draw):
    x = draw(samples(["bool", *INTEGERS], values=edges))
    names = ("sum", "cumsum", "prod", "cumprod", "cumulative_sum", "count_nonzero", "max", "argmin")
    agree(f"xp.{draw(names)}(x, axis=axis)", x=x, axis=draw([None, *axes_of(x)]))


@for_all(50)
def test_several_axes_reduce_at_once(draw):
    x = draw(samples([*FLOATS, "int16"]))
    axes = tuple(draw(st.lists(st.integers(0, len(x.shape) - 1), unique=True)))
    name, keep = draw(["sum", "max", "min", "any"]), draw(st.booleans())
    agree(f"xp.{name}(x, axis=axes, keepdims={keep})", x=x, axes=axes)


@for_all(50)
def test_a_large_offset_does_not_spoil_the_variance(draw):
    x = draw(samples(FLOATS))
    offset, axis = draw([1, 1024, 16384]), draw([None, *axes_of(x)])
    form = draw(["xp.var(x, axis=axis)", "xp.std(x, axis=axis) ** 2", "xp.mean(x, axis=axis)"])
    exact = evaluate(np, f"x = x.astype('g') / 4 + {offset}; {form}", {"x": x, "axis": axis})
    got = evaluate(tenon, f"x = x / 4 + {offset}; {form}", {"x": x, "axis": axis})
    # The mean is rounded at the offset's size, and the square of that error adds to the variance.
    unit = epsilon(x.dtype)
    assert_same(got, exact.astype(x.dtype), rtol=8 * unit, atol=(2 * unit * offset) ** 2)


@for_all(8)
def test_long_rows_sort_stably(draw):
    length = draw([2**16, 2**17, 200_000]) + draw([1, 0, -1])
    x = draw(samples([*FLOATS, "int16", "uint64"], (draw([1, 2]), length), edges, steps=(1, -1)))
    agree(draw(["xp.argsort(x, stable=True)", "xp.sort(x)", "xp.argmax(x, axis=1)"]), x=x)


COUNT = 2**24 + 4099
COUNTS = {
    "histogram": lambda x: tenon.histogram(x, bins=2, range=(0.0, 4.0))[0][0],
    "bincount": lambda x: tenon.bincount(x.astype("uint8"))[1],
    "count_nonzero": tenon.count_nonzero,
    "cumulative_sum": lambda x: tenon.cumulative_sum(x > 0, dtype="int32")[-1],
}


@pytest.mark.parametrize("name", COUNTS)
def test_a_count_goes_past_where_float32_stops(name):
    assert int(COUNTS[name](tenon.ones(COUNT, dtype="float32"))) == COUNT


def test_a_sum_and_a_position_go_past_where_float32_stops():
    x = tenon.ones(COUNT, dtype="float32")
    x[-2] = 2
    assert float(x.sum()) == pytest.approx(COUNT + 1, rel=2 * epsilon("float32"))
    assert int(x.argmax()) == COUNT - 2
