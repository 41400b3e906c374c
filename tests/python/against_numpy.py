"""Making one call of both libraries."""

import functools
import warnings

import numpy as np
from agreement import assert_same

import tenon


def check(name, *arguments, rtol=None, atol=0.0, **keywords):
    """The function of that name agrees with NumPy's: by default to a few units in the last place.

    Arrays among the arguments become tensors for Tenon.
    """
    __tracebackhide__ = True

    def converted(value):
        return tenon.asarray(value) if isinstance(value, np.ndarray) else value

    ours, theirs = (functools.reduce(getattr, name.split("."), each) for each in (tenon, np))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        expected = theirs(*arguments, **keywords)
    if rtol is None:
        dtype = np.asarray(expected[0] if isinstance(expected, tuple) else expected).dtype
        rtol = 8 * float(np.finfo(dtype).eps) if dtype.kind in "fc" else 0.0
    got = ours(*map(converted, arguments), **{k: converted(v) for k, v in keywords.items()})
    assert_same(got, expected, rtol=rtol, atol=atol)


def sample(shape, dtype="float64", seed=0):
    """Values from 1 to 9, whose sums do not cancel."""
    parts = np.random.default_rng(seed).uniform(1, 9, (2, *np.atleast_1d(shape).astype(int)))
    return np.asarray(parts[0] + 1j * parts[1] if np.dtype(dtype).kind == "c" else parts[0], dtype)
