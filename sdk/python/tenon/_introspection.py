"""Questions about dtypes and arrays, which compute nothing."""

import functools
import numbers
from typing import Any, NamedTuple, TypeGuard

import numpy as np

from tenon import _dtypes, _functions
from tenon._dtypes import DType
from tenon._native import Tensor
from tenon.typing import ArrayLike, DTypeLike

KINDS = {
    "bool": "b",
    "signed integer": "i",
    "unsigned integer": "u",
    "integral": "iu",
    "real floating": "f",
    "complex floating": "c",
    "numeric": "iufc",
}
_WEAK = {
    bool: _dtypes.bool_,
    int: _dtypes.int64,
    float: _dtypes.float64,
    complex: _dtypes.complex128,
}
_RANK = {"b": 0, "u": 1, "i": 1, "f": 2, "c": 3}


class FloatInfo(NamedTuple):
    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    smallest_subnormal: float
    dtype: DType

    @property
    def tiny(self) -> float:
        return self.smallest_normal


class IntegerInfo(NamedTuple):
    bits: int
    max: int
    min: int
    dtype: DType


def _dtype_of(given: Any) -> DType:
    is_array = isinstance(given, (Tensor, np.ndarray, np.generic))
    return _dtypes.dtype(given.dtype if is_array else given)


def finfo(type: DTypeLike | Tensor, /) -> FloatInfo:
    """The limits of a float dtype, or of the parts of a complex one."""
    dtype = _dtype_of(type)
    if dtype.kind not in "fc":
        raise ValueError(f"finfo: expected a float or complex dtype, got {dtype}")
    if dtype.kind == "c":
        dtype = _dtypes.BY_NAME[f"float{4 * dtype.itemsize}"]
    digits = {"float16": 10, "bfloat16": 7, "float32": 23, "float64": 52}[dtype.name]
    bits = 8 * dtype.itemsize
    top = 2 ** (bits - digits - 2) - 1
    eps, normal = 2.0**-digits, 2.0 ** (1 - top)
    most = (2 - eps) * 2.0**top
    return FloatInfo(bits, eps, most, -most, normal, normal * eps, dtype)


def iinfo(type: DTypeLike | Tensor, /) -> IntegerInfo:
    """The limits of an integer dtype."""
    dtype = _dtype_of(type)
    if dtype.kind not in "iu":
        raise ValueError(f"iinfo: expected an integer dtype, got {dtype}")
    bits = 8 * dtype.itemsize
    least = -(2 ** (bits - 1)) if dtype.kind == "i" else 0
    return IntegerInfo(bits, least + 2**bits - 1, least, dtype)


def isdtype(dtype: DTypeLike, kind: DTypeLike | tuple[DTypeLike, ...]) -> bool:
    """Whether it is a given dtype or of a kind, such as "real floating", or any of several."""
    if isinstance(kind, tuple):
        return any([isdtype(dtype, each) for each in kind])  # noqa: C419  Each is checked.
    if not isinstance(kind, str):
        return _dtypes.dtype(dtype) is _dtypes.dtype(kind)
    if kind not in KINDS:
        raise ValueError(f"isdtype: expected one of {', '.join(map(repr, KINDS))}, got {kind!r}")
    return _dtypes.dtype(dtype).kind in KINDS[kind]


def issubdtype(arg1: DTypeLike, arg2: DTypeLike) -> bool:
    """As NumPy's: `issubdtype(x.dtype, tenon.floating)`."""
    if arg1 == _dtypes.bfloat16 or arg2 == _dtypes.bfloat16:
        is_abstract = arg2 in (np.floating, np.inexact, np.number, np.generic)
        return arg1 == _dtypes.bfloat16 and (is_abstract or arg2 == _dtypes.bfloat16)
    return np.issubdtype(arg1, arg2)


def can_cast(from_: DTypeLike | Tensor, to: DTypeLike, /, casting: str = "safe") -> bool:
    """Whether one dtype converts to another under a rule of NumPy's; by default, by promotion."""
    source, target = _dtype_of(from_), _dtypes.dtype(to)
    rules = {
        "no": source is target,
        "equiv": source is target,
        "safe": _functions.promote_types(source, target) is target,
        "same_kind": "buifc".index(source.kind) <= "buifc".index(target.kind),
        "unsafe": True,
    }
    if casting not in rules:
        raise ValueError(f"casting: expected one of {', '.join(rules)}, got {casting!r}")
    return rules[casting]


def result_type(*arrays_and_dtypes: ArrayLike | DTypeLike) -> DType:
    """The dtype in which all of these combine. Python's numbers count by their kind alone."""
    if not arrays_and_dtypes:
        raise ValueError("result_type: expected at least one array, dtype or number")
    weak = [_WEAK[type(each)] for each in arrays_and_dtypes if type(each) in _WEAK]
    strong = [_dtype_of(each) for each in arrays_and_dtypes if type(each) not in _WEAK]
    # Highest kind first, since int8 and uint8 each fit float16, and their own promotion does not.
    ordered = sorted(strong or weak, key=lambda each: -_RANK[each.kind])
    result = functools.reduce(_functions.promote_types, ordered)
    for each in weak:
        if each.kind == "c" and result.kind == "f":
            result = _functions.promote_types(result, _dtypes.complex64)
        elif _RANK[each.kind] > _RANK[result.kind]:
            result = each
    return result


def is_array(x: object) -> TypeGuard[Tensor]:
    """Whether x is a tensor, on any device."""
    return isinstance(x, Tensor)


def shape(a: ArrayLike) -> tuple[int, ...]:
    """The length of each axis."""
    return _functions.asarray(a).shape


def ndim(a: ArrayLike) -> int:
    """The number of axes."""
    return _functions.asarray(a).ndim


def size(a: ArrayLike, axis: int | None = None) -> int:
    """The number of elements, in all or along an axis."""
    return _functions.asarray(a).size if axis is None else shape(a)[axis]


def isscalar(element: object) -> bool:
    """True for numbers, and for 0-d tensors, which stand where NumPy has scalars."""
    if isinstance(element, Tensor):
        return element.ndim == 0
    return isinstance(element, (numbers.Number, np.generic, str, bytes))


def iscomplexobj(x: ArrayLike) -> bool:
    """Whether the dtype is complex, whatever the values."""
    return _functions.asarray(x).dtype.kind == "c"


def isrealobj(x: ArrayLike) -> bool:
    """Whether the dtype is not complex."""
    return not iscomplexobj(x)
