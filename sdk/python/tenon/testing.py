"""Assertions that take tensors on any device, NumPy's arrays and lists alike."""

from typing import Any

import numpy as np

from tenon._dtypes import bfloat16
from tenon._native import Tensor
from tenon._numpy import to_np

__all__ = ["assert_allclose", "assert_array_equal"]


def _on_host(x: object) -> np.ndarray[Any, Any]:
    return to_np(x.astype("float32") if isinstance(x, Tensor) and x.dtype is bfloat16 else x)


def assert_allclose(
    actual: object, desired: object, rtol: float = 1e-7, atol: float = 0, **options: Any
) -> None:
    """As `numpy.testing.assert_allclose`."""
    __tracebackhide__ = True
    np.testing.assert_allclose(_on_host(actual), _on_host(desired), rtol, atol, **options)


def assert_array_equal(actual: object, desired: object, **options: Any) -> None:
    """As `numpy.testing.assert_array_equal`."""
    __tracebackhide__ = True
    np.testing.assert_array_equal(_on_host(actual), _on_host(desired), **options)
