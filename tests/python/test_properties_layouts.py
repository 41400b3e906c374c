"""Strides, empty tensors and indices change no function's meaning."""

import numpy as np
import pytest
from hypothesis import strategies as st
from strategies import COMPLEX, DTYPES, FLOATS, agree, axes_of, for_all, samples, shapes

ALONG_AN_AXIS = [
    *[f"xp.{name}(x, axis=axis)" for name in ("sum", "max", "min", "argmax", "argmin", "any")],
    *[f"xp.{name}(x, axis=axis)" for name in ("all", "cumsum", "sort", "count_nonzero", "diff")],
    "xp.argsort(x, axis=axis, stable=True)",
    "xp.sum(x * x + x, axis=axis, keepdims=True)",
    "xp.concat([x, xp.flip(x, axis)], axis=axis)",
    "xp.stack([x, x * x], axis=axis)",
    "xp.roll(x, 3, axis)",
    "xp.repeat(x, 2, axis=axis)",
    "xp.take(x, xp.arange(x.shape[axis])[::-2], axis=axis)",
    "xp.take_along_axis(x, xp.argsort(x, axis=axis), axis=axis)",
]
OF_THE_WHOLE = [
    *[f"xp.{name}(x)" for name in ("sum", "max", "argmin", "ravel", "nonzero", "triu", "all")],
    "xp.unique(x, return_counts=True)",
    "xp.where(x == 1, x, x * x)",
    "xp.tile(x, 2)",
    "x[x != 0]",
    "x.T.copy()",
]
EXACT = [each for each in DTYPES if each != "float16"]


@pytest.mark.every_backend
@for_all(160)
def test_a_function_sees_a_view_in_its_logical_order(draw):
    x = draw(samples(EXACT))
    agree(draw(ALONG_AN_AXIS + OF_THE_WHOLE), x=x, axis=draw(axes_of(x)))


@for_all(160)
def test_an_empty_tensor_gives_numpys_shape_or_error(draw):
    shape = draw(st.lists(st.sampled_from([0, 1, 3, 5000]), max_size=2))
    x = draw(samples(DTYPES, draw(st.permutations([0, *[min(n, 70) for n in shape]]))))
    others = [f"xp.{name}(x, axis=axis)" for name in ("prod", "mean", "var", "cumprod", "median")]
    agree(draw(ALONG_AN_AXIS + OF_THE_WHOLE + others), x=x, axis=draw(axes_of(x)))


@for_all(120)
def test_matmul_takes_any_layout_batch_and_length(draw):
    rows, inner, columns = (draw([3, 0, 1, 2, 8, 17, 33, 65, 130]) for _ in range(3))
    dtype = draw([*FLOATS, *COMPLEX, "int32", "int8", "uint64", "bool"])
    left, right = (draw([(), (1,), (3,), (2, 1)]) for _ in range(2))
    a = draw(samples(dtype, draw([(*left, rows, inner), (inner,)])))
    b = draw(samples(dtype, draw([(*right, inner, columns), (inner,)])))
    # The result is likely to get the memory that this leaves dirty.
    dirty = "(a @ b).fill(1); "
    conjugates = ["a @ xp.conj(b)", "xp.conj(a) @ a.T", "a.real @ b"] if dtype in COMPLEX else []
    product = draw(["a @ b", *conjugates])
    agree(product if len(a.shape) == len(b.shape) == 1 else dirty + product, a=a, b=b)


def draw_key(draw, shape, random, overshoot=0):
    """Slices, integers, new axes, lists of positions and masks of one or two axes."""
    key, axis, count = [], 0, draw([1, 2, 5])
    while axis < len(shape):
        length = shape[axis]
        kind = draw(["slice", "integer", "positions", "column", "mask", "new", "rest"])
        if kind == "rest":
            break
        if kind == "slice":
            key.append(draw(st.slices(length)))
        elif kind == "integer":
            key.append(draw(st.integers(-length - overshoot, length - 1 + overshoot)))
        elif kind == "mask":
            mask = np.zeros(shape[axis : axis + draw([1, 2])], bool)
            mask.flat[random.permutation(mask.size)[:count]] = True
            key.append(mask)
            axis += mask.ndim - 1
        elif kind == "new":
            key.append(None)
            continue
        else:
            size = (3, 1) if kind == "column" else count
            key.append(random.integers(-length - overshoot, length + overshoot, size))
        axis += 1
    names = {f"key{place}": each for place, each in enumerate(key)}
    return "".join(f"{name}, " for name in names) + "...", names


@for_all(120)
def test_mixed_indices_pick_what_numpy_picks(draw):
    x = draw(samples(DTYPES, draw(shapes((1, 2, 3, 4), 10_000))))
    key, names = draw_key(draw, x.shape, np.random.default_rng(x.seed), overshoot=draw([0, 0, 1]))
    agree(f"x[{key}]", x=x, **names)


@for_all(80)
def test_mixed_indices_write_where_numpy_writes(draw):
    x = draw(samples(EXACT, draw(shapes((1, 2, 3, 4), 10_000)), steps=(1, -1, 2)))
    key, names = draw_key(draw, x.shape, np.random.default_rng(x.seed))
    write = draw([f"x[{key}] = 1", f"x[{key}] += x.max()", f"x[{key}] = x[{key}] * x[{key}]"])
    agree(f"{write}; x", x=x, **names)


@for_all(50)
def test_one_index_out_of_range_among_many_raises(draw):
    x = draw(samples(FLOATS, (draw([1, 4, 300]), 3)))
    length, positions = x.shape[0], np.zeros(draw(shapes((1,))), "int64")
    wrong = draw([length, -length - 1, 2**31, 2**32, -(2**32), 2**63 - 1, -(2**63)])
    positions[draw(st.integers(0, positions.size - 1))] = wrong
    reads = ["xp.take(x, i, axis=0)", "x[i]", "x[i, 1]", "xp.take_along_axis(x, i[:, None], 0)"]
    agree(draw([*reads, "x = x.copy(); x[i] = 1; x"]), x=x, i=positions)
