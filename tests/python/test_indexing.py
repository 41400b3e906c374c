"""Reading and writing by index gives NumPy's values, shapes and errors."""

import numpy as np
import pytest
from agreement import assert_same
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst

import tenon

LAYOUTS = {
    "dense": lambda x: x,
    "transposed": lambda x: x.T,
    "reversed": lambda x: x[::-1] if x.ndim else x,
    "stepped": lambda x: x[..., ::2] if x.ndim else x,
    "inner": lambda x: x[1:, ..., 1:] if x.ndim > 1 else x,
}
DTYPES = ["bool", "uint8", "int64", "float32", "float64", "complex128"]


def counting(shape, dtype, start=0):
    values = np.arange(start, start + np.prod(shape, dtype=int)).reshape(shape)
    return np.array(values % 3 == 0 if dtype == "bool" else values).astype(dtype)


def on_tenon(index):
    if isinstance(index, tuple):
        return tuple(on_tenon(part) for part in index)
    return tenon.array(index) if isinstance(index, np.ndarray) else index


@st.composite
def subscripts(draw, shape):
    """Mostly valid for the shape. The index arrays may not broadcast, or be out of range."""
    common = draw(npst.array_shapes(min_dims=0, max_dims=2, min_side=0, max_side=3))
    slack = draw(st.sampled_from([0] * 7 + [1]))
    parts, axis, has_ellipsis = [], 0, False
    kinds = ["array"] * 4 + ["slice", "slice", "mask", "mask", "integer", "extra", "ellipsis"]
    while axis < len(shape) or draw(st.integers(0, 4)) == 4:
        kind = draw(st.sampled_from(kinds)) if axis < len(shape) else "extra"
        if kind == "extra":
            parts.append(draw(st.sampled_from([None, None, True, np.array(True), np.array(False)])))
            continue
        if kind == "ellipsis" and not has_ellipsis:
            has_ellipsis = True
            parts.append(...)
            axis += draw(st.integers(0, len(shape) - axis))
            continue
        length = shape[axis]
        position = st.integers(-length - slack, max(length - 1 + slack, 0))
        if kind == "mask":
            rank = draw(st.integers(1, len(shape) - axis))
            lengths = (length + slack, *shape[axis + 1 : axis + rank])
            parts.append(draw(npst.arrays(bool, lengths, fill=st.nothing())))
            axis += rank - 1
        elif kind == "array":
            lengths = tuple(draw(st.sampled_from([n, n, 1])) for n in common)
            dtype = draw(st.sampled_from(["int64", "int8"]))
            lengths = lengths[draw(st.integers(0, 2)) // 2 :]
            parts.append(draw(npst.arrays(dtype, lengths, elements=position, fill=st.nothing())))
        else:
            parts.append(draw(position if kind == "integer" else st.slices(length)))
        axis += 1
    return tuple(parts)


@st.composite
def cases(draw):
    """NumPy's base and view, Tenon's base and view, and a subscript for the view."""
    shape = draw(st.lists(st.sampled_from([3, 4, 2, 3, 4, 1, 5, 0]), max_size=4))
    base = counting(shape, draw(st.sampled_from(DTYPES)))
    layout = LAYOUTS[draw(st.sampled_from(list(LAYOUTS)))]
    ours = tenon.array(base)
    return base, layout(base), ours, layout(ours), draw(subscripts(layout(base).shape))


def picked_by_numpy(x, index):
    try:
        return np.asarray(x[index])
    except IndexError:
        return None


@settings(max_examples=300)
@given(cases())
def test_reading_agrees(case):
    _, x, _, ours, index = case
    expected = picked_by_numpy(x, index)
    if expected is None:
        with pytest.raises(IndexError):
            ours[on_tenon(index)]
    else:
        assert_same(ours[on_tenon(index)], expected)


@settings(max_examples=300)
@given(cases(), st.sampled_from(["all", "scalar", "last axis", "reversed self"]))
def test_writing_agrees(case, kind):
    base, x, our_base, ours, index = case
    picked = picked_by_numpy(x, index)
    if picked is None:
        with pytest.raises(IndexError):
            ours[on_tenon(index)] = 1
    elif kind == "scalar":
        x[index] = ours[on_tenon(index)] = 101
    elif kind == "reversed self" and picked.size <= base.size:
        x[index] = base.reshape(-1)[::-1][: picked.size].reshape(picked.shape).copy()
        ours[on_tenon(index)] = our_base.reshape(-1)[::-1][: picked.size].reshape(picked.shape)
    else:
        values = counting(picked.shape[-1:] if kind == "last axis" else picked.shape, x.dtype, 100)
        x[index] = values
        ours[on_tenon(index)] = tenon.array(values)
    assert_same(our_base, base)


@given(cases())
def test_adding_at_a_subscript_agrees(case):
    base, x, our_base, ours, index = case
    if (picked := picked_by_numpy(x, index)) is not None:
        values = counting(picked.shape, x.dtype, 100)
        np.add.at(x, index, values)
        tenon.add_at(ours, *on_tenon(index), values=tenon.array(values))
        assert_same(our_base, base)


X = counting((3, 4, 5), "float64")
ROWS = np.array([2, 0, -1, 2])
SUBSCRIPTS = {
    "rows": (ROWS,),
    "columns by a tuple": (slice(None), (0, 1)),
    "a list": ([[0], [2]], [1, 3]),
    "unsigned": (np.array([1, 0], "uint64"), np.array([3, 3], "uint8")),
    "apart": (ROWS, slice(1, None), ROWS),
    "apart by an integer": (1, slice(None), ROWS),
    "apart by an empty ellipsis": (slice(None), ROWS, ..., ROWS),
    "full mask": (X % 7 < 3,),
    "leading mask": (X[..., 0] % 2 == 0,),
    "trailing mask": (..., X[0] > 12),
    "mask and array": (np.array([True, False, True]), np.array([[1], [3]])),
    "empty mask": (X < 0,),
    "empty list": ([],),
    "0-d integer": (np.array(1),),
}


@pytest.mark.every_backend
@pytest.mark.parametrize("name", SUBSCRIPTS)
def test_a_subscript_reads_a_copy_and_writes_in_place(name):
    index, expected, ours = SUBSCRIPTS[name], X.copy(), tenon.array(X)
    picked = ours[on_tenon(index)]
    assert_same(picked, X[index])
    picked[...] = -1
    assert_same(ours, X)
    expected[index] = values = -counting(X[index].shape, "float64")
    ours[on_tenon(index)] = tenon.array(values)
    assert_same(ours, expected)


@pytest.mark.parametrize("fill", [0.0, 0.03, 0.5, 1.0])
def test_masks_agree_where_work_is_deferred_and_threaded(fill):
    x = np.random.default_rng(1).random((300, 400))
    ours = tenon.array(x)
    assert_same(ours.T[fill > ours.T], x.T[fill > x.T])
    pending = ours * 2
    expected = x * 2
    x[x < fill] = ours[ours < fill] = -1
    x[x[:, 0] > 0] = ours[ours[:, 0] > 0] = 7
    assert_same(ours, x)
    assert_same(pending, expected)


def test_a_target_may_be_its_own_index():
    x = np.array([2, 0, 1, 1])
    ours = tenon.array(x)
    x[x.copy()] = ours[ours] = [10, 11, 12, 13]
    assert_same(ours, x)
    mask = tenon.array([True, False, False, True, True])
    mask[mask[::-1]] = False
    assert mask.tolist() == [False, False, False, True, False]


@pytest.mark.parametrize(
    ("index", "value", "error"),
    [
        ((np.array([0, 3]),), 1, IndexError),
        ((np.array([0, 1]), np.array([0, -5])), 1, IndexError),
        ((np.array([0, 2**64 - 1], "uint64"), np.array([0])), 1, IndexError),
        ((np.array([0.0]),), 1, IndexError),
        ((np.array([True, False]),), 1, IndexError),
        ((np.array([0, 1]), np.array([0, 1, 2])), 1, IndexError),
        ((ROWS, ROWS, ROWS, ROWS), 1, IndexError),
        ((ROWS,), np.ones(3), ValueError),
        ((X > 5,), np.ones(3), ValueError),
        ((X[..., 0] > 5,), np.ones(3), ValueError),
        ((X > 5,), 1j, TypeError),
    ],
)
def test_a_bad_write_changes_nothing(index, value, error):
    ours = tenon.array(X)
    with pytest.raises(error):
        ours[on_tenon(index)] = on_tenon(value)
    assert_same(ours, X)


@pytest.mark.parametrize("index", [np.array([0]), np.array([True, False])])
def test_a_broadcast_is_not_written_to(index):
    with pytest.raises(ValueError, match="read-only"):
        tenon.broadcast_to(tenon.ones(3), (2, 3))[on_tenon(index)] = 0


@pytest.mark.parametrize("dtype", [*DTYPES, "float16"])
@pytest.mark.parametrize("count", [1, 7, 256, 257])
def test_picks_agree_on_both_sides_of_what_the_host_moves_itself(count, dtype):
    random = np.random.default_rng(count)
    i, j = random.integers(-count, count, count), random.integers(-3, 3, count)
    mask = random.random(count) < 0.7
    for view, index in [(np.s_[::-1, 1], i), (np.s_[::-1], (i, j)), (np.s_[:, 2], mask)]:
        expected = counting((count, 3), dtype)
        x = tenon.array(expected)
        assert_same(x[view][on_tenon(index)], expected[view][index])
        values = counting(expected[view][index].shape, dtype, start=5)
        for value in (values, 1):
            expected[view][index] = value
            x[view][on_tenon(index)] = on_tenon(value)
            assert_same(x, expected)


def test_a_few_picks_are_checked_and_read_before_any_is_written():
    x = tenon.array([2, 0, 1])
    for bad in (3, -4, -(2**63)):
        with pytest.raises(IndexError, match="out of range"):
            x[tenon.array([0, bad])] = 7
    x[x] = x
    assert x.tolist() == [0, 1, 2]
