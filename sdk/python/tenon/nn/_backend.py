"""The native half of `tenon.nn` and `tenon.optim`, which only this package calls."""

from typing import Any

from tenon import _native

native: Any = vars(_native)["nn"]


def cuda_if_available(ordinal: int = 0) -> str:
    """The device "cuda:0", or that of another ordinal, if it can be opened, and otherwise "cpu"."""
    return str(native.cuda_if_available(ordinal))
