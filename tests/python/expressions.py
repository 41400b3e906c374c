"""Evaluates one expression with NumPy and with Tenon, and compares what comes of it."""

from types import SimpleNamespace

import numpy as np
import pytest
from agreement import assert_same

import tenon

_random = np.random.default_rng(7)
ARRAYS = {
    "s": np.array(2.5),
    "e": np.zeros((0, 3)),
    "v": np.array([3.0, -1.0, 0.0, 3.0, 7.5]),
    "n": np.array([2.0, np.nan, -0.0, np.inf, np.nan, 2.0, -np.inf]),
    "i": np.array([4, 0, 2, 2, 1], "int32"),
    "m": np.arange(12, dtype="float32").reshape(3, 4) % 5,
    "b": _random.random((3, 4)) < 0.5,
    "x": _random.integers(-3, 4, (2, 3, 4)),
    "z": np.array([[1 + 2j, 0, 1 - 1j], [1 + 2j, -3j, 0.5]]),
    "big": _random.integers(-2000, 2000, 20_000),
}
_NUMPY = SimpleNamespace(
    **vars(np),
    flatten=np.ndarray.flatten,
    view=np.ndarray.view,
    as_strided=np.lib.stride_tricks.as_strided,
    sliding_window_view=np.lib.stride_tricks.sliding_window_view,
)


def listed(text):
    """The expressions of a text, which semicolons and line ends separate."""
    return text.strip().replace("\n", "; ").split("; ")


class _Names(dict):
    def __init__(self, library):
        self.library = library

    def __missing__(self, name):
        if name in ARRAYS:
            return self.setdefault(name, self.library.array(ARRAYS[name]))
        if hasattr(self.library, name):
            return getattr(self.library, name)
        raise KeyError(name)


def _compare(got, expected, **tolerances):
    if isinstance(expected, tuple | list):
        assert getattr(got, "_fields", None) == getattr(expected, "_fields", None)
        for ours, theirs in zip(got, expected, strict=True):
            _compare(ours, theirs, **tolerances)
    elif isinstance(expected, np.ndarray | np.generic):
        assert_same(got, np.asarray(expected), **tolerances)
    else:
        assert got == expected


def assert_agrees(text, **tolerances):
    """The result is the same, and so is each of ARRAYS afterwards."""
    ours, theirs = _Names(tenon), _Names(_NUMPY)
    _compare(eval(text, {}, ours), eval(text, {}, theirs), **tolerances)
    for name in theirs:
        assert_same(ours[name], theirs[name])


def assert_both_raise(text, error):
    for library in (_NUMPY, tenon):
        with pytest.raises(error):
            eval(text, {}, _Names(library))
