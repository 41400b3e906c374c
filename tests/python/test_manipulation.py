"""Views, joins, repeats, padding, grids and writes give NumPy's results and errors."""

import numpy as np
import pytest
from agreement import assert_same
from expressions import assert_agrees, assert_both_raise, listed
from hypothesis import given
from hypothesis import strategies as st

import tenon

ON_EVERY_BACKEND = """
repeat(v, i); tile(m, (2, 2)); roll(x, (1, -1), (1, 2)); pad(v, 7, 'reflect'); tril(m, -1)
delete(v, [0, -1]); put_along_axis(m, argsort(m)[:, :2], -1, 1)
"""
VIEWS = """
reshape(x, (4, -1), order='F'); reshape(x.T, -1, copy=True)
reshape(x[:, :1], (2, 2, 2), copy=False); ravel(x.T); ravel(s); ravel(x, 'F'); flatten(e)
flatten(m, 'F'); ascontiguousarray(s); ascontiguousarray(x.T, float32); atleast_1d(s)
atleast_2d(s, v, x); atleast_3d(s, v, m, x); atleast_2d([1, 2]); moveaxis(x, 0, -1)
moveaxis(x, (0, 2), (1, 0)); moveaxis(x, (), ()); fliplr(x); flipud(v); rot90(m); rot90(m, 2)
rot90(x, -1, (2, 0)); rot90(m, 4); broadcast_arrays(); broadcast_arrays(m, x, s); broadcast_shapes()
broadcast_shapes((2, 1), 3, (1, 1, 1)); unstack(v); unstack(x, axis=-1); unstack(e); split(m, 2, 1)
split(v, [1, 3, 9]); split(v, [3, -4]); split(v, []); split(big, i); array_split(v, 3)
array_split(m, 5); sliding_window_view(v, 2); sliding_window_view(x.T, (2, 2), (0, 0))
sliding_window_view(m, (2, 3)); sliding_window_view(v, 0); as_strided(v, (3, 3), (8, 8))
as_strided(v[2:], (3, 2), (-8, 16)); as_strided(m, (2, 2)); view(v, int64); view(z, float64)
view(m, complex64); view(x[:, ::2], int16); view(b, uint8); view(big * 3, float64)
view(view(big * 3, uint64) >> 1, int64); view(e, int32); view(s, int64)
"""
NEW_TENSORS = """
hstack([v, i, s]); hstack((m, b)); hstack(m); vstack([v, i]); vstack([m, m[0]]); dstack([m, m])
dstack([v, v]); column_stack([v, i]); column_stack([m, v[:3]])
block([[m, m], [m.T[:1, :2], ones(6)]]); block([v, 1, s]); block(s); append(m, 1); append(m, m, 1)
insert(v, 1, 9); insert(v, -1, [8, 9]); insert(m, 1, [7, 8, 9], 1)
insert(m, [1], [[7], [8], [9]], 1); insert(m, [1], [7, 8], 1)
insert(v, [5, 0, 2, 2, -1], [10, 11, 12, 13, 14]); insert(m, (0, 3), 9, 0); insert(v, [], 1)
insert(i, 0, 2.7); insert(x, 2, m[:2], 1); delete(v, 1); delete(m, -1, 1); delete(m, [2, 2, 0], 1)
delete(m, slice(None, None, -2)); delete(v, v > 0); delete(v, []); delete(x, i[1], 0); repeat(m, 2)
repeat(x.T, 3, 1); repeat(s, 4); repeat(m, 0, 1); repeat(m, [2], 0); repeat(m, [0, 3, 0], 0)
repeat(m, [0, 0, 0, 0], 1); repeat(e, [], 0); repeat(big, abs(big) % 3); tile(v, 2)
tile(m, (2, 1, 3)); tile(x, 2); tile(s, ()); tile(m, (0, 2)); tile(e, (2, 2)); resize(v, (3, 4))
resize(m, 2); resize(e, 2); roll(m, 5); roll(m, -7, 1); roll(x, 1, (0, 2)); roll(m, (1, 2), (1, 1))
roll(m, (1, 2), 1); roll(e, 1, 0); roll(s, 3); pad(m, 1); pad(b, (1, 2), constant_values=1)
pad(e, 1); pad(z, [[1], [2]], constant_values=1j)
pad(m, ((1, 0), (2, 3)), constant_values=((1, 2), (3, 4))); pad(e, ((0, 0), (1, 1)), 'edge')
pad(s, 1); tril(x); tril(v); tril(e); tril(b, 9); triu(m, 1); triu(z, -9); triu(m, 9); tril(m, -3)
triu(m, 4); tril(e.T); diag(v); diag(i, -2); diag(m, 1); diagflat(z, 1); identity(3)
identity(0, int8); tri(3); tri(2, 4, 1, dtype=int32); tri(0); tril_indices(4, -1)
triu_indices(3, 1, 5); triu_indices(0); meshgrid(); meshgrid(v); meshgrid(v, i[:2], m)
meshgrid(v, i[:2], indexing='ij'); meshgrid(v, v, sparse=True); indices((2, 3)); indices((), int8)
indices((2, 0)); ix_([0, 2], v > 0, []); m[ix_([2, 0], [1, 3])]
unravel_index([0, 7, 23], (2, 3, 4)); unravel_index(5, (2, 3)); unravel_index(i, 5)
ravel_multi_index(([1, 0], [2, 1]), (2, 3)); ravel_multi_index((i - 2, i), (2, 3), 'wrap')
ravel_multi_index((i - 2, i), (2, 3), 'clip'); take(m, [-5, 9], 1, mode='wrap')
take(m, [-5, 99], mode='clip')
"""
WRITES = """
put(v, [0, -1, 0], [7, 8]); put(m.T, i, 9); put(v, [9], 1, 'clip'); put(v, [], [1]); put(i, 1, 2.5)
put_along_axis(x, x[:, :1] % 3, x[:, 1:2] * 2, 1); put_along_axis(v, i, arange(5), None)
fill_diagonal(m, 9); fill_diagonal(m.T, [7, 8]); fill_diagonal(m, v); fill_diagonal(x[:, :2, :2], 9)
copyto(m, 2); copyto(m, v[:4], where=b); copyto(v, v[::-1]); copyto(i, 7, where=False)
copyto(ravel(m), 0); copyto(flatten(m), 0); copyto(split(m, 2, 1)[1], 0); copyto(unstack(m)[1], 0)
copyto(reshape(m, -1, copy=True), 0); copyto(tile(m, 1), 0); copyto(roll(m, 0), 0)
copyto(rot90(m)[0], 9); copyto(meshgrid(v)[0], 0); copyto(repeat(v, 1), 0)
copyto(view(z, float64)[:, 1], 9)
"""
ERRORS = {
    ValueError: """
reshape(x.T, -1, copy=False); ravel(x, 'Z'); moveaxis(x, (0, 1), 0); fliplr(v)
rot90(x, 1, (0, 1, 2)); broadcast_arrays(v, m); broadcast_shapes(2, 3); split(v, 2)
array_split(v, 0); sliding_window_view(v, 6); sliding_window_view(m, 2)
copyto(sliding_window_view(v, 2), 0); view(m.T, float64); view(i, int64); view(s, int32); hstack([])
vstack([v, m]); block([[v], v]); block([]); insert(v, [[1]], 0); insert(v, [1, 2], [1, 2, 3])
delete(v, b[0]); repeat(v, -1); repeat(v, i - 1); repeat(v, [1, 2]); tile(v, -1)
roll(x, (1, 2), (0, 1, 2)); pad(v, -1); pad(e, 1, 'wrap'); pad(v, 1, 'round'); pad(m, (1, 2, 3))
diag(x); meshgrid(v, indexing='yx'); ix_(m); unravel_index(6, (2, 3)); unravel_index(-1, (2, 3))
ravel_multi_index(([2], [0]), (2, 3)); ravel_multi_index(([0],), (2, 3)); geomspace(0, 1)
fill_diagonal(v, 1); fill_diagonal(x, 1); put_along_axis(m, i, 0, 0); copyto(v, m)
""",
    IndexError: """
moveaxis(x, 3, 0); roll(v, 1, 1); repeat(v, 2, 1); insert(v, 6, 0); delete(v, 5); delete(v, [-6])
put(v, [5], 0); put_along_axis(v, i + 1, 0, 0); put_along_axis(v, v, 0, 0)
""",
    TypeError: "repeat(v, v); pad(v, 1.5); unravel_index(v, 9); copyto(i, v); copyto(i, 0.5)",
}


@pytest.mark.every_backend
@pytest.mark.parametrize("text", listed(ON_EVERY_BACKEND))
def test_each_kind_of_composition_agrees(text):
    assert_agrees(text)


@pytest.mark.parametrize("text", listed(VIEWS) + listed(NEW_TENSORS) + listed(WRITES))
def test_a_function_agrees(text):
    assert_agrees(text)


@pytest.mark.parametrize(
    "text",
    listed("""
logspace(-2, 3, 7); logspace(0, 1, 3, False, 2); logspace(0, 1, 0); geomspace(1, 1000, 4)
geomspace(-8, -0.1, 5, False); geomspace(1j, 1000j, 4); geomspace(-1, 1, 5, dtype=complex128)
geomspace(2, 5, 1)
"""),
)
def test_a_logarithmic_range_agrees(text):
    assert_agrees(text, rtol=1e-14, atol=1e-15)


@pytest.mark.parametrize(
    ("text", "error"), [(text, error) for error in ERRORS for text in listed(ERRORS[error])]
)
def test_bad_arguments_raise_what_numpy_raises(text, error):
    assert_both_raise(text, error)


@given(
    st.lists(
        st.tuples(st.integers(1, 4), st.integers(0, 9), st.integers(0, 9)), min_size=1, max_size=3
    ),
    st.sampled_from(["constant", "edge", "reflect", "symmetric", "wrap"]),
)
def test_padding_of_any_width_agrees(axes, mode):
    shape = [axis[0] for axis in axes]
    widths = [axis[1:] for axis in axes]
    x = np.arange(1, np.prod(shape) + 1).reshape(shape)
    assert_same(tenon.pad(tenon.array(x), widths, mode), np.pad(x, widths, mode))


@pytest.mark.parametrize(
    ("shape", "strides"),
    [((5,), (8,)), ((3,), (-8,)), ((2, 2), (16, 16)), ((2**40, 2), (2**62, 8)), ((2,), (4,))],
)
def test_as_strided_stays_on_the_elements_of_its_storage(shape, strides):
    with pytest.raises(ValueError, match="as_strided"):
        tenon.as_strided(tenon.arange(5.0)[1:], shape, strides)


def test_views_that_could_spoil_a_tensor_are_read_only_or_refused():
    x = tenon.zeros(6)
    tenon.as_strided(x, (2, 2), (8, 24))[...] = 1
    assert x.tolist() == [1, 1, 0, 1, 1, 0]
    for view in (tenon.as_strided(x, (2, 2), (8, 8)), tenon.view(x > 0, tenon.uint8)):
        with pytest.raises(ValueError, match="read-only"):
            view[...] = 2
    with pytest.raises(TypeError, match="astype"):
        tenon.view(x, tenon.bool)
    with pytest.raises(ValueError, match="aligned"):
        tenon.view(x[1:3], tenon.complex128)


@pytest.mark.parametrize(
    "call",
    [
        lambda x: tenon.repeat(x, 2**62),
        lambda x: tenon.repeat(x, [2**62] * 4),
        lambda x: tenon.tile(x, 2**62),
        lambda x: tenon.pad(x, 2**62),
        lambda x: tenon.diag(x, -(2**63)),
    ],
)
def test_a_size_that_overflows_is_refused(call):
    with pytest.raises(ValueError, match="overflows"):
        call(tenon.ones(4))


@pytest.mark.parametrize("axes", [(1, 2, 0), (0, 2, 1), (2, 1, 0)])
@pytest.mark.parametrize("order", ["A", "K"])
def test_a_large_result_of_a_transposed_operand_flattens_in_any_order(axes, order):
    x = np.arange(20.0 * 21 * 22).reshape(20, 21, 22)
    got, expected = tenon.array(x).transpose(axes) * 2, x.transpose(axes) * 2
    assert_same(got.ravel(order), expected.ravel(order))
    assert_same(got.flatten(order), expected.flatten(order))
    assert_same(got.reshape(-1, order="A"), expected.reshape(-1, order="A"))
