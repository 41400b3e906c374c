"""Creation, views, joins, indexing, sorting and writes."""

import itertools

import numpy as np
import pytest
from comparison import NAMES
from driver import TenonError
from samples import DTYPES, lines, ordinary, special, whole

BLOCK = np.arange(60).reshape(3, 4, 5)


@pytest.mark.parametrize(
    "expression",
    lines("""
    array(3); array([True, False]); array([[1, 2.5], [3, 4]]); array([1, 2j])
    array([]); array([[], []]); array([2**63])
    array([1.9, -1.9], int8); asarray(x, float32); copy(x.T)
    zeros(()); zeros((2, 0)); ones(3); full((2, 3), 7); full(2, 1.5); full(2, True); full(2, 1j)
    full(2, -0.0); full(2, 2.7, int8); zeros_like(x); ones_like(x.T, complex64); full_like(x, 2.7)
    empty((2, 3), int8) * 0; empty_like(x) * 0
    eye(0); eye(3); eye(2, 5, 1); eye(5, 2, -2); eye(3, 3, 7); eye(3, 3, -2**40)
    arange(5); arange(0); arange(-3); arange(2, 11, 3); arange(10, -4, -3); arange(5, 2)
    arange(0, 1, 0.125); arange(0, 1, 0.1); arange(1, 1.3, 0.1); arange(2**60, 2**60 + 3)
    arange(-2**62, 2**62, 2**61); arange(1, 4, dtype=float32); arange(4.0)
    linspace(0, 1); linspace(-3, 8.5, 7); linspace(0, 1, 10, False); linspace(2, 3, 1)
    linspace(5, 5, 3); linspace(0, 4 + 8j, 5); linspace(0, 1, 11, dtype=float32)
    linspace(-5, 5, 7, dtype=int32); linspace(2, 3, 0)
"""),
)
def test_creation(tenon, expression):
    tenon.check(expression, x=BLOCK)


@pytest.mark.parametrize("dtype", DTYPES)
def test_creation_in_every_dtype(tenon, dtype):
    for call in ("zeros(3, ", "ones((2, 2), ", "full(3, 5, ", "eye(2, 3, 1, ", "arange(0, 2, 1, "):
        tenon.check(f"{call}{dtype})")


@pytest.mark.parametrize(
    "expression",
    lines(
        """
    x[1]; x[-1, 2]; x[2, -4, 3]; x[...]; x[..., 1]; x[1, ..., None]; x[None, :, None, ::-2]; x[()]
    x[::-1, ::-1][1:, ::2, -2:]; x[5:]; x[:, 3:1]; x[::2**62]; x[-2**62:2**62]
    reshape(x, -1); reshape(x, (5, -1, 2)); reshape(x.T, (4, 15)); reshape(x[:, ::2], (6, 5))
    reshape(x[:, :, ::-1], (12, 1, 5)); reshape(x[:0], (5, 0, 7)); reshape(x[:1, :1, :1], ())
    transpose(x); transpose(x, (1, -1, 0)); swapaxes(x, 0, -1); swapaxes(x, 1, 1)
    flip(x); flip(x, 1); flip(x, (0, -1)); flip(x[:0])
    broadcast_to(x[:, :1], (2, 3, 6, 5)); broadcast_to(x[0, 0, 0], (2, 0))
    squeeze(x[:1, :, :1]); squeeze(x[:1, :, :1], -1); expand_dims(x, -1); expand_dims(x, (0, 4))
    diagonal(x); diagonal(x, 1, 1, 2); diagonal(x, -2, 2, 0); diagonal(x, 9)
    diagonal(x[::-1].T, -1); real(x); imag(x); real((x * (1 + 2j)).T[::2])
    imag((x * (1 + 2j))[:, ::-1])
    concatenate([x]); concatenate([x, x[:1], x[:0]]); concatenate([x.T, x.T[..., ::2]], -1)
    stack([x, -x]); stack([x[0], x[1, ::-1]], -1); stack([x[0, 0, 0], x[1, 1, 1]])
    stack([x[:0], x[:0]], 2)
    take(x, 7); take(x.T, [0, -1, 31]); take(x, [[2, 0], [-1, -1]], 1); take(x.T, [4, 0, 2, 2], 0)
    take(x, 1, -1); take(x, arange(0), 1); take(x, array([1, 2], uint8), 2)
    take_along_axis(x, x % 4, 1); take_along_axis(x, x[:1] % 9 - 4, -1)
    take_along_axis(x[:1], x % 4, 1)
"""
    ),
)
def test_views_joins_and_picks(tenon, expression):
    tenon.check(expression, x=BLOCK)


def test_32_axes(tenon):
    x = BLOCK.reshape(3, *[1] * 29, 4, 5)
    for expression in ("x.T + 1", "sum(x, (0, 31))", "sort(-x)", "x @ swapaxes(x, -1, -2)"):
        tenon.check(expression, x=x)


def test_every_slice_of_a_short_vector(tenon):
    ends = ["", -7, -5, -2, -1, 0, 1, 4, 5, 7]
    for start, stop, step in itertools.product(ends, ends, [1, 2, 6, -1, -3]):
        tenon.check(f"x[{start}:{stop}:{step}]", x=np.arange(5))


REFUSED = {
    "index": """x[3]; x[0, -5]; x[0, 0, 0, 0]; x[..., 0, ...]; swapaxes(x, 0, 3); flip(x, (0, 0))
        expand_dims(x, 4); stack([x, x], 4); take(x, [60]); take(x, [0, -5], 1); take(x[:0], [0], 0)
        take_along_axis(x, x, 0); sort(x, 3); diagonal(x, 0, 1, 1)""",
    "shape": """reshape(x, (7, -1)); reshape(x, (-1, -1)); reshape(x[:0], (0, -1)); squeeze(x, 0)
        broadcast_to(x, (4, 5)); concatenate([x, x.T]); concatenate([x, x[0]]); stack([x, x[:1]])
        zeros((2, -1)); zeros((2**40, 2**40)); array([[1, 2], [3]])""",
    "value": "x[::0]; arange(0, 5, 0); array([300], int8); full(2, -1, uint8)",
    "dtype": "take(x, array([1.0]))",
}


@pytest.mark.parametrize(
    ("kind", "expression"), [(kind, line) for kind, text in REFUSED.items() for line in lines(text)]
)
def test_what_numpy_refuses_is_a_typed_error(tenon, kind, expression):
    tenon.check_error(kind, expression, x=BLOCK)


@pytest.mark.parametrize("dtype", DTYPES)
def test_sorting_is_stable_and_puts_nan_last(tenon, dtype):
    values = np.random.default_rng(1).choice(special(dtype), (3, 150))
    for view, axis in [("x", -1), ("x.T", 0), ("x.T", 1), ("x[::-1, ::-2]", 1), ("x[:, :0]", 1)]:
        x = eval(view, {"x": values})
        order = np.argsort(x, axis, stable=True)
        tenon.check(f"argsort({view}, {axis})", order, x=values)
        tenon.check(f"sort({view}, {axis})", np.take_along_axis(x, order, axis), x=values)
        down = x.shape[axis] - 1 - np.flip(np.argsort(np.flip(x, axis), axis, stable=True), axis)
        tenon.check(f"argsort({view}, {axis}, descending=True)", down, x=values)
        tenon.check(
            f"sort({view}, {axis}, descending=True)", np.take_along_axis(x, down, axis), x=values
        )


def test_sorting_a_long_row(tenon):
    x = np.random.default_rng(2).permutation(100_003).astype(np.float32)
    tenon.check("argsort(x)", x=x)


@pytest.mark.parametrize("columns", [7, 9001])
@pytest.mark.parametrize(
    "statement",
    lines("""
    x[:, 3:] = x[:, :-3]; x[:, :-1] = x[:, 1:]; x[...] = x[::-1, ::-1]; x[:, :5] = x[:, :5].T
    x[::2] = x[1]; x[1:3, 2] = 2.5; x[:, 1:] = x[:, :-1] * 2 + 1
    x[...] -= x[:, 2:3]; x[1:] += x[:-1]; x[...] *= x; x[:, ::-1] /= abs(x) + 1; x[...] += x[0] > 0
"""),
)
def test_writes_see_their_operands_as_they_were(tenon, statement, columns):
    x = ordinary("float32", 5, columns)
    expected = x.copy()
    exec(statement, NAMES, {"x": expected})
    symbol = next(word for word in statement.split() if word.endswith("="))
    target, value = statement.split(f" {symbol} ")
    np.testing.assert_array_equal(tenon.run(symbol, "x", target, value, x=x), expected, strict=True)


@pytest.mark.parametrize("target", DTYPES)
def test_an_output_takes_results_that_do_not_lower_their_kind(tenon, target):
    for source in DTYPES:
        x, y = np.zeros(5, target), abs(whole("int8", 5)).astype(source)
        if np.can_cast(source, target, "same_kind"):
            actual = tenon.run("add", "x", "y", "y", "x[::-1]", x=x, y=y)
            np.add(y, y, out=x[::-1])
            np.testing.assert_array_equal(actual, x, strict=True)
        else:
            with pytest.raises(TenonError, match=r"^dtype"):
                tenon.run("add", "x", "y", "y", "x", x=x, y=y)


@pytest.mark.parametrize("dtype", DTYPES)
def test_put_keeps_the_last_value_or_adds_them_all(tenon, dtype):
    x, y = whole(dtype, 4, 6), whole(dtype, 4, 5)
    indices = np.array([1, -1, 1, 0, 5])
    flat, last, added = x.copy(), x.copy(), x.copy()
    np.put(flat.T, indices, y[0])
    last[:, indices] = y
    np.add.at(added, (slice(None), indices), y)
    for expected, request in [
        (flat, ("put", "x", "x.T", "i", "y[0]")),
        (last, ("put_along", "x", "x", "i", "y", "1", "False")),
        (added, ("put_along", "x", "x.T", "i", "y.T", "0", "True")),
    ]:
        np.testing.assert_array_equal(
            tenon.run(*request, x=x, y=y, i=indices), expected, strict=True
        )
