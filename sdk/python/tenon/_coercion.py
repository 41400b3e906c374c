"""Arguments that the native module does not know by sight."""

import itertools
import operator
from collections.abc import Iterable, Mapping, Set, Sized
from typing import Any

import numpy as np

from tenon import _dtypes, _native
from tenon._errors import GradientError

_ARRAY_PROTOCOLS = ("__dlpack__", "__array__", "__array_interface__", "__array_struct__")
_MOST_ITEMS_OF_AN_ITERATOR = 1 << 20


def _is_array(given: object) -> bool:
    if any(hasattr(given, name) for name in _ARRAY_PROTOCOLS):
        return True
    try:
        memoryview(given)  # type: ignore[arg-type]
    except TypeError:
        return False
    return not isinstance(given, bytes)


def is_operand(given: object) -> bool:
    """Whether an operator takes it. Masked arrays, series and their like have the better claim."""
    if isinstance(given, np.ndarray):
        return not isinstance(given, (np.ma.MaskedArray, np.matrix)) and (
            type(given).__array_ufunc__ is np.ndarray.__array_ufunc__
        )
    if hasattr(type(given), "__array_ufunc__") or isinstance(given, (str, type)):
        return False
    return isinstance(given, (float, complex, range)) or _is_array(given)


def _from_numpy(array: np.ndarray[Any, Any]) -> tuple[_native.Tensor, bool]:
    dtype = _dtypes.dtype(array.dtype)
    if array.dtype.isnative:
        shared = _native.adopt_as(array.view(f"V{dtype.itemsize}"), dtype)
        if shared is not None:
            return shared, False
    tidy = array.view(np.uint8) != 0 if dtype.kind == "b" else array
    tidy = np.array(tidy, dtype=array.dtype.newbyteorder("="), order="C")
    return _from_numpy(tidy)[0], True


def pack(numbers: Any, dtype: Any) -> _native.Tensor | None:
    """Long lists, which NumPy reads faster. None leaves a doubtful one to the usual way."""
    try:
        wanted = None if dtype is None else _dtypes.dtype(dtype)
        if wanted is _dtypes.bfloat16:
            return None
        return _from_numpy(np.array(numbers, wanted))[0].copy()
    except (TypeError, ValueError, OverflowError, GradientError):
        return None


def _items_of(given: Iterable[object]) -> tuple[object, ...]:
    if isinstance(given, Sized):
        return tuple(given)
    items = tuple(itertools.islice(given, _MOST_ITEMS_OF_AN_ITERATOR + 1))
    if len(items) > _MOST_ITEMS_OF_AN_ITERATOR:
        raise ValueError(
            f"expected an iterator that ends, got {type(given).__name__} with more than "
            f"{_MOST_ITEMS_OF_AN_ITERATOR:,} items; if it does end, make a list of it first"
        )
    return items


def coerce(given: Any) -> tuple[object, bool]:
    """Something that the native module does know, and whether an array was copied for that."""
    if isinstance(given, (type, np.dtype)):
        return _dtypes.dtype(given), False
    if isinstance(given, np.ma.MaskedArray) and np.ma.is_masked(given):
        raise TypeError("a tensor has no mask; fill the masked array first")
    if hasattr(given, "__dlpack__") and not isinstance(given, np.ndarray):
        from tenon._dlpack import from_dlpack

        return from_dlpack(given), False
    if _is_array(given):
        tensor, copied = _from_numpy(np.asarray(given))
        return tensor, copied or isinstance(given, np.generic)
    if isinstance(given, Iterable) and not isinstance(given, (bytes, Mapping, Set)):
        return _items_of(given), False
    if hasattr(given, "__index__"):
        return operator.index(given), False
    if hasattr(given, "__float__"):
        return float(given), False
    raise TypeError(f"expected an array, a number or a list of them, got {type(given).__name__}")
