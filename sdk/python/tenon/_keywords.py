"""NumPy's keywords that the table's rows lack: `out`, and those that change nothing here."""

from typing import Any

import numpy as np

from tenon import _dtypes, _functions, _native, _table
from tenon._errors import GradientError
from tenon._introspection import can_cast
from tenon._native import Function, Tensor

# These only tune how NumPy goes about its work.
_HINTS = {"subok", "optimize", "overwrite_input", "assume_unique"}
_DEFAULTS: dict[str, object] = {"where": True, "keepdims": False, "ndmin": 0}
_SORTS = {"quicksort", "mergesort", "heapsort", "stable"}
# These take PyTorch's `requires_grad`.
_MAKERS = {"array", "asarray", "arange", "linspace", "eye", "empty", "zeros", "ones", "full"}
_MAKERS |= {"empty_like", "zeros_like", "ones_like", "full_like", "rand", "randn"}


def _is_harmless(function: Function, keyword: str, value: Any) -> bool:
    if value is None or keyword in _HINTS or value is _DEFAULTS.get(keyword):
        return True
    if keyword == "casting":
        return value == "unsafe" or (value == "same_kind" and function.__name__ != "astype")
    return (keyword == "order" and value in ("K", "A")) or (keyword == "kind" and value in _SORTS)


def _target(out: object) -> Tensor:
    if not isinstance(out, (Tensor, np.ndarray)):
        raise TypeError(f"out: expected a tensor or a NumPy array, got {type(out).__name__}")
    try:
        return _functions.asarray(out, copy=False)[...]
    except (ValueError, IndexError):
        if isinstance(out, Tensor):
            raise
        raise TypeError("out: the array's memory cannot be shared") from None


def _loses_gradient(value: object, out: object) -> bool:
    is_tracked = isinstance(value, Tensor) and value.requires_grad
    return is_tracked and not isinstance(out, Tensor) and _native.is_grad_enabled()


def _store(name: str, result: Tensor, out: object, casting: str, where: Any) -> None:
    target = _target(out)
    if _loses_gradient(result, out):
        raise GradientError(
            f"{name}: a NumPy array cannot hold gradients; write to a tensor, or use detach()"
        )
    if not can_cast(result.dtype, target.dtype, casting=casting):
        raise TypeError(f"{name}: cannot store {result.dtype} in an `out` of {target.dtype}")
    if where is not None:
        result = _functions.where(where, result.astype(target.dtype, copy=False), target)
    if result.shape != target.shape:
        raise ValueError(f"{name}: expected an `out` of shape {result.shape}, got {target.shape}")
    target[...] = result


def _in_dtype(function: Function, args: list[Any], dtype: _dtypes.DType, casting: str) -> Tensor:
    """An elementwise function, computed in a given dtype."""
    operands = [x if type(x) in (bool, int) else _functions.asarray(x) for x in args]
    for x in operands:
        if isinstance(x, Tensor) and not can_cast(x.dtype, dtype, casting=casting):
            raise TypeError(f"{function.__name__}: cannot compute on {x.dtype} in {dtype}")
    result: Tensor = function(*(_functions.asarray(x, dtype) for x in operands))
    if result.dtype != dtype:
        raise TypeError(f"{function.__name__}: gives {result.dtype}, not {dtype}")
    return result


def call(function: Function, args: list[Any], kwargs: dict[str, Any]) -> Any:
    known = _table.keywords_of(function)
    extras = {keyword: kwargs.pop(keyword) for keyword in list(kwargs) if keyword not in known}
    casting = extras.get("casting", "same_kind")
    out = extras.pop("out", None)
    outs = out if isinstance(out, tuple) else (out,)
    has_out = any(each is not None for each in outs)
    extras = {k: v for k, v in extras.items() if not _is_harmless(function, k, v)}
    is_row_major = extras.get("order") == "C"
    if is_row_major:
        del extras["order"]

    is_elementwise = function._is_elementwise and not kwargs
    is_plain = is_elementwise and has_out and not extras and casting == "same_kind"
    if is_plain and len(outs) == 1 and not any(_loses_gradient(x, outs[0]) for x in args):
        function(*args, out=_target(outs[0]))
        return outs[0]
    where = extras.pop("where", None) if is_elementwise else None
    dtype = extras.pop("dtype", None) if is_elementwise else None
    ndmin = extras.pop("ndmin", 0) if function.__name__ == "array" else 0
    is_leaf = function.__name__ in _MAKERS and extras.pop("requires_grad", False)
    is_checked_cast = function.__name__ == "astype" and extras.pop("casting", None) is not None
    if extras:
        keyword, value = next(iter(extras.items()))
        shown = f"{keyword}={value!r}" if isinstance(value, str) else repr(keyword)
        takes = ", ".join(_table.signature_of(function).parameters)
        raise TypeError(f"{function.__name__}: unknown keyword {shown}; it takes {takes}")

    if dtype is None:
        result = function(*args, **kwargs)
    else:
        result = _in_dtype(function, args, _dtypes.dtype(dtype), casting)
    if is_checked_cast and not can_cast(Tensor(args[0]), result.dtype, casting=casting):
        raise TypeError(f"astype: the cast to {result.dtype} is not {casting!r}")
    if is_row_major and isinstance(result, Tensor) and not result.is_contiguous:
        if kwargs.get("copy") is False and function.__name__ != "astype":
            raise ValueError(f"{function.__name__}: copy is False, and order='C' needs a copy")
        result = result.copy()
    if ndmin:
        result = result[(None,) * (ndmin - result.ndim) + (...,)]
    if is_leaf:
        result = result.detach().requires_grad_()
    if not has_out:
        return result
    results = result if isinstance(result, tuple) else (result,)
    for each, place in zip(results, outs, strict=True):
        if place is not None:
            _store(function.__name__, each, place, casting, where)
    stored = tuple(r if o is None else o for r, o in zip(results, outs, strict=True))
    return stored if isinstance(result, tuple) else stored[0]
