"""A tensor's methods: functions of the table, and the rarer ones that are written here."""

import copy as copying
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any, TypeVar

import numpy as np

from tenon import _dtypes, _functions, _native, _table
from tenon._introspection import can_cast
from tenon._native import Tensor
from tenon._numpy import to_np
from tenon.typing import ArrayLike, DTypeLike

API_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12")

FROM_TABLE = [
    *("all", "any", "argmax", "argmin", "max", "mean", "min", "prod", "ptp", "std", "sum", "var"),
    *("argpartition", "argsort", "cumprod", "cumsum", "nonzero", "searchsorted"),
    *("astype", "clip", "conj", "conjugate", "copy", "dot", "round", "to_backend", "trace"),
    *("diagonal", "ravel", "repeat", "reshape", "squeeze", "swapaxes", "take", "transpose"),
]
GATHERING = ("reshape", "transpose")
WRITTEN_HERE: list[str] = []


_Method = TypeVar("_Method", bound=Callable[..., Any])


def _method(function: _Method) -> _Method:
    setattr(Tensor, function.__name__, function)
    WRITTEN_HERE.append(function.__name__)
    return function


for _name in FROM_TABLE:
    if _name in _table.PLACES:
        setattr(Tensor, _name, _table.make(_name, gathers=_name in GATHERING))


@_method
def flatten(self: Tensor, order: str = "C") -> Tensor:
    """A copy with one axis, in row-major ("C") or column-major ("F") order."""
    if order not in ("C", "F"):
        raise ValueError(f"flatten: expected the order 'C' or 'F', got {order!r}")
    return (self if order == "C" else self.T).copy().reshape(-1)


@_method
def fill(self: Tensor, value: ArrayLike) -> None:
    """Writes one value to every element."""
    self[...] = value


@_method
def sort(self: Tensor, axis: int = -1, kind: str | None = None, **options: Any) -> None:
    """Sorts in place."""
    self[...] = _table.FUNCTIONS["sort"](self, axis=axis, kind=kind, **options)


@_method
def tolist(self: Tensor) -> Any:
    """The values as nested lists of Python's numbers."""
    return to_np(self.astype("float32") if self.dtype is _dtypes.bfloat16 else self).tolist()


@_method
def tobytes(self: Tensor) -> bytes:
    """The elements' bytes, in row-major order."""
    data = bytearray(self.nbytes)
    _native.copy_into(self, self.dtype, data)
    return bytes(data)


@_method
def get(self: Tensor) -> np.ndarray[Any, Any]:
    """A copy on the host, as in CuPy."""
    return to_np(self)


@_method
def view(self: Tensor, dtype: DTypeLike | None = None) -> Tensor:
    """The same memory, read as another dtype. That happens on the host."""
    if dtype is None or _dtypes.dtype(dtype) is self.dtype:
        return self[...]
    return _functions.asarray(self.__array__().view(_dtypes.dtype(dtype)), copy=False)


@_method
def to_device(self: Tensor, device: str, /, *, stream: None = None) -> Tensor:
    """As `to_backend`, under the array API's name."""
    if stream is not None:
        raise ValueError("to_device: Tenon orders its own work, and takes no stream")
    return self if device == self.device else self.to_backend(device)


@_method
def __array__(self: Tensor, dtype: Any = None, copy: bool | None = None) -> np.ndarray[Any, Any]:
    if self.dtype is _dtypes.bfloat16:
        if dtype is not None and self.dtype != np.dtype(dtype) and copy is not False:
            return to_np(self.astype("float32")).astype(dtype, copy=False)
        shared = np.asarray(_native.bits_of(self).__array__()).view(self.dtype)
    else:
        shared = np.asarray(memoryview(self))  # type: ignore[arg-type]
    return np.array(shared, dtype, copy=copy)


@_method
def __array_namespace__(self: Tensor, /, *, api_version: str | None = None) -> ModuleType:
    if api_version is not None and api_version not in API_VERSIONS:
        raise ValueError(f"expected one of the versions {API_VERSIONS}, got {api_version!r}")
    return sys.modules["tenon"]


@_method
def __complex__(self: Tensor) -> complex:
    if self.ndim != 0:
        raise TypeError(f"only a 0-d tensor is a number, got shape {self.shape}; see item()")
    return complex(self.item())


@_method
def __round__(self: Tensor, ndigits: int | None = None) -> Any:
    return round(float(self)) if ndigits is None else _table.FUNCTIONS["round"](self, ndigits)


@_method
def __format__(self: Tensor, spec: str) -> str:
    return format(self.item() if self.ndim == 0 and spec else str(self), spec)


@_method
def __repr__(self: Tensor) -> str:
    text = str(self).replace("\n", "\n       ").replace("\n       \n", "\n\n")
    shape = f", shape={self.shape}" if self.size == 0 and self.ndim > 1 else ""
    device = "" if self.device == "cpu" else f", device={self.device!r}"
    return f"Tensor({text}{shape}, dtype={self.dtype}{device})"


@_method
def __contains__(self: Tensor, value: Any) -> bool:
    matches = self == value
    return isinstance(matches, Tensor) and bool(matches.any())


@_method
def __divmod__(self: Tensor, other: ArrayLike) -> tuple[Tensor, Tensor]:
    return self // other, self % other


@_method
def __rdivmod__(self: Tensor, other: ArrayLike) -> tuple[Tensor, Tensor]:
    return _functions.floor_divide(other, self), _functions.remainder(other, self)


@_method
def __imatmul__(self: Tensor, other: ArrayLike) -> Tensor:
    product = self @ other
    if product.shape != self.shape:
        raise ValueError(f"matmul: cannot store shape {product.shape} in {self.shape}")
    if not can_cast(product, self.dtype, "same_kind"):
        raise TypeError(f"matmul: cannot store {product.dtype} in {self.dtype}")
    self[...] = product
    return self


@_method
def __copy__(self: Tensor) -> Tensor:
    return self.copy()


@_method
def __deepcopy__(self: Tensor, memo: dict[int, object]) -> Tensor:
    return copying.copy(self)


@_method
def __reduce__(self: Tensor) -> tuple[object, ...]:
    return _unpickle, (self.tobytes(), self.dtype.name, self.shape)


def _unpickle(data: bytes, dtype: str, shape: tuple[int, ...]) -> Tensor:
    kind = _dtypes.dtype(dtype)
    if kind is not _dtypes.bfloat16:
        return _functions.array(np.frombuffer(data, kind).reshape(shape))
    return _functions.array(_native.adopt_as(np.frombuffer(data, "u2").reshape(shape), kind))
