"""Random arguments for the property tests, and their comparison with NumPy.

Hypothesis chooses dtypes, shapes and layouts. The elements come from a seed, so that long arrays
cost it no more than short ones.
"""

import math
import warnings
from dataclasses import dataclass

import hypothesis
import numpy as np
import pytest
from agreement import assert_same
from hypothesis import strategies as st

import tenon

INTEGERS = ("int32", "int64", "int8", "int16", "uint8", "uint16", "uint32", "uint64")
FLOATS = ("float32", "float64")
COMPLEX = ("complex64", "complex128")
REALS = (*FLOATS, "float16", *INTEGERS)
DTYPES = (*REALS, *COMPLEX, "bool")

# Either side of the widths of vectors, of work groups, of blocks and of the least deferred size.
LENGTHS = [2**power + step for power in (1, 2, 3, 4, 5, 6, 7, 8, 10, 12) for step in (-1, 0, 1)]
LENGTHS = sorted([*LENGTHS, 100, 1500, 9001, 33_000])


def for_all(examples):
    """Makes a test of `body(draw)`, with a long form that is marked `full`."""

    def decorate(body):
        long = pytest.param(20, id="long", marks=pytest.mark.full)

        @pytest.mark.parametrize("scale", [pytest.param(1, id="quick"), long])
        def test(scale):
            # A GPU backend compiles a kernel for nearly every example.
            count = scale * (max(examples // 12, 3) if tenon.config.use_gpu else examples)

            @hypothesis.seed(body.__name__)
            @hypothesis.settings(max_examples=count)
            @hypothesis.given(st.data())
            def run(data):
                body(lambda given: data.draw(_as_strategy(given)))

            run()

        return test

    return decorate


def _as_strategy(given):
    return given if isinstance(given, st.SearchStrategy) else st.sampled_from(given)


def whole(random, size, dtype):
    """Small whole numbers, with which every order of summing is exact."""
    parts = random.integers(0 if dtype.kind in "bu" else -3, 4, (2, size))
    return parts[0] + 1j * parts[1] if dtype.kind == "c" else parts[0]


def spread(random, size, dtype):
    """Any integer of the dtype, or finite floats of every magnitude."""
    if dtype.kind == "b":
        return random.random(size) < 0.5
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        values = random.integers(limits.min, limits.max, size, dtype, endpoint=True)
        return values >> random.integers(0, limits.bits, size, dtype)
    limits = np.finfo(dtype)
    exponents = random.integers(limits.minexp, limits.maxexp - 1, (2, size))
    exponents[:, random.random(size) < 0.3] %= 7
    parts = np.ldexp(random.uniform(1, 2, (2, size)) * random.choice([-1, 1], (2, size)), exponents)
    return parts[0] + 1j * parts[1] if dtype.kind == "c" else parts[0]


def edges(random, size, dtype):
    """As `spread`, with half of them at the dtype's limits and special values."""
    values = spread(random, size, dtype).astype(dtype)
    if dtype.kind in "iu":
        low, high, bits = np.iinfo(dtype).min, np.iinfo(dtype).max, 8 * dtype.itemsize
        special = [low, low + 1, high - 1, high, high // 2, high // 2 + 1, bits - 1, bits, bits + 3]
        special += [each for each in (-13, -2, -1, 0, 1, 2, 5) if each >= low]
    elif dtype.kind == "f":
        special = [
            0,
            0.1875,
            1,
            2.5,
            7.5,
            np.finfo(dtype).max,
            np.finfo(dtype).tiny,
            np.inf,
            np.nan,
        ]
        special = [sign * float(each) for each in special for sign in (1, -1)]
    else:
        return values
    return np.where(
        random.random(size) < 0.5, random.choice(np.array(special, dtype), size), values
    )


def gaps(random, size, dtype):
    """Ties everywhere, and from a few to many NaN and infinities."""
    special = random.choice([np.nan, -np.nan, np.inf, -np.inf], size)
    share = random.choice([2 / max(size, 1), 0.05, 0.9])
    return np.where(random.random(size) < share, special, whole(random, size, dtype))


@dataclass(frozen=True)
class Sample:
    """A view that either library can make of its own memory. A step of 0 broadcasts."""

    dtype: str
    shape: tuple
    steps: tuple
    order: tuple
    margin: int
    values: object
    seed: int

    def make(self, xp):
        extents = [
            n * abs(step) or min(n, 1) for n, step in zip(self.shape, self.steps, strict=True)
        ]
        stored = [extents[axis] + self.margin for axis in self.order]
        dtype, random = np.dtype(self.dtype), np.random.default_rng(self.seed)
        base = xp.array(self.values(random, math.prod(stored), dtype).astype(dtype).reshape(stored))
        view = xp.permute_dims(base, tuple(np.argsort(self.order).tolist()))
        view = view[(*[slice(self.margin, None)] * len(stored), ...)]
        view = view[(*[slice(None, None, step or 1) for step in self.steps], ...)]
        return xp.broadcast_to(view, self.shape) if 0 in self.steps else view


@st.composite
def shapes(draw, ranks=(1, 2, 3), largest=40_000):
    """One axis of any of LENGTHS, among short ones, with at most `largest` elements in all."""
    shape = [draw(st.integers(1, 4)) for _ in range(draw(st.sampled_from(ranks)))]
    if shape:
        lengths = [each for each in LENGTHS if each * math.prod(shape[1:]) <= largest]
        # Hypothesis leans to small examples, so half of them are made large.
        shape[0] = draw(st.sampled_from(lengths if draw(st.booleans()) else lengths[-4:]))
    return tuple(draw(st.permutations(shape)))


@st.composite
def samples(draw, dtypes, shape=None, values=whole, steps=(1, -1, 2, 0)):
    """Dense, or else transposed, reversed, stepped, broadcast and off the start of its memory."""
    dtype = dtypes if isinstance(dtypes, str) else draw(st.sampled_from(dtypes))
    shape = draw(shapes()) if shape is None else tuple(shape)
    axes, seed = range(len(shape)), draw(st.integers(0, 2**16))
    if draw(st.integers(0, 2)) == 0:
        return Sample(dtype, shape, (1,) * len(shape), tuple(axes), 0, values, seed)
    chosen = tuple(draw(st.sampled_from(steps)) for _ in axes)
    order = tuple(draw(st.permutations(axes)))
    return Sample(dtype, shape, chosen, order, draw(st.integers(0, 1)), values, seed)


def axes_of(x):
    return range(-len(x.shape), len(x.shape))


def evaluate(xp, expression, variables):
    """Samples and arrays among the variables become the library's own."""
    names = {"xp": xp}
    for name, value in variables.items():
        value = xp.array(value) if isinstance(value, np.ndarray) else value
        names[name] = value.make(xp) if isinstance(value, Sample) else value
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        *statements, last = expression.split("; ")
        exec("\n".join(statements), names)
        return eval(last, names)


def agree(expression, *, rtol=0.0, atol=0.0, **variables):
    """Tenon gives what NumPy gives, or raises the same kind of error."""
    __tracebackhide__ = True
    try:
        expected = evaluate(np, expression, variables)
    except (IndexError, OverflowError, TypeError, ValueError) as error:
        kinds = (IndexError, OverflowError, TypeError, ValueError)
        with pytest.raises(tuple(kind for kind in kinds if isinstance(error, kind))):
            evaluate(tenon, expression, variables)
    else:
        assert_same(evaluate(tenon, expression, variables), expected, rtol=rtol, atol=atol)


def epsilon(dtype):
    return float(np.finfo(dtype).eps)
