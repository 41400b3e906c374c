"""Whether a library computed what NumPy did."""

import numpy as np

from peers.workloads import Array


def _size(x: Array) -> float:
    return float(np.sqrt(np.mean(np.abs(x) ** 2)))


def difference(got: Array, expected: Array, again: Array | None = None) -> str | None:
    """What is wrong, if anything. For random results, `again` is NumPy's with other noise."""
    if (got.shape, got.dtype) != (expected.shape, expected.dtype):
        return f"{got.dtype}{got.shape}, where NumPy has {expected.dtype}{expected.shape}"
    if again is None:
        error = np.abs(got - expected).max() / np.abs(expected).max()
        return None if error <= 500 * np.finfo(got.dtype).eps else f"an error of {error:.1e}"
    # A wrong drift or wrong noise moves it further from one of NumPy's runs than another is.
    for what, ratio in (
        ("size", _size(got) / _size(expected)),
        ("distance from NumPy's", _size(got - expected) / _size(again - expected)),
    ):
        if not abs(ratio - 1) <= 0.02:
            return f"a {what} that is {ratio:.3f} of what it should be"
    return None
