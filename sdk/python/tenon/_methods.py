"""A tensor's methods: functions of the table, and the rarer ones that are written here."""

import sys
from types import ModuleType
from typing import Any

import numpy as np

from tenon import _dlpack, _dtypes, _functions, _native, _table
from tenon._extend import method_of
from tenon._introspection import can_cast
from tenon._native import Tensor
from tenon._numpy import to_np
from tenon.typing import ArrayLike

API_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12")

for _name in _table.METHODS["Tensor"]:
    setattr(Tensor, _name, _table.make(_name, gathers=_name in _table.GATHERING))


@method_of(Tensor)
def sort(self: Tensor, axis: int = -1, kind: str | None = None, **options: Any) -> None:
    """Sorts in place."""
    self[...] = _table.FUNCTIONS["sort"](self, axis=axis, kind=kind, **options)


@method_of(Tensor)
def partition(self: Tensor, kth: ArrayLike, axis: int = -1) -> None:
    """Partitions in place."""
    self[...] = _table.FUNCTIONS["partition"](self, kth, axis)


@method_of(Tensor)
def get(self: Tensor) -> np.ndarray[Any, Any]:
    """A copy on the host, as in CuPy."""
    return to_np(self)


@method_of(Tensor)
def to_device(self: Tensor, device: str, /, *, stream: None = None) -> Tensor:
    """As `to_backend`, under the array API's name."""
    if stream is not None:
        raise ValueError("to_device: Tenon orders its own work, and takes no stream")
    return self if device == self.device else self.to_backend(device)


@method_of(Tensor)
def requires_grad_(self: Tensor, requires_grad: bool = True) -> Tensor:
    """Makes this a leaf whose `grad` is filled in by `backward`, or stops that. Returns it."""
    self.requires_grad = bool(requires_grad)
    return self


@method_of(Tensor)
def detach(self: Tensor) -> Tensor:
    """The same elements, in the same memory, outside any graph."""
    return _native.detach(self)


@method_of(Tensor)
def backward(self: Tensor, gradient: ArrayLike | None = None, retain_graph: bool = False) -> None:
    """Adds this tensor's gradient to the `grad` of every leaf that it came from."""
    _native.backward(self, gradient, bool(retain_graph))


@method_of(Tensor)
def __array__(self: Tensor, dtype: Any = None, copy: bool | None = None) -> np.ndarray[Any, Any]:
    _native.check_may_share(self)
    if self.dtype is _dtypes.bfloat16:
        if dtype is not None and self.dtype != np.dtype(dtype) and copy is not False:
            return to_np(self.astype("float32")).astype(dtype, copy=False)
        shared = np.asarray(_native.bits_of(self).__array__()).view(self.dtype)
    else:
        shared = np.asarray(memoryview(self))
    return np.array(shared, dtype, copy=copy)


@method_of(Tensor)
def __array_namespace__(self: Tensor, /, *, api_version: str | None = None) -> ModuleType:
    if api_version is not None and api_version not in API_VERSIONS:
        raise ValueError(f"expected one of the versions {API_VERSIONS}, got {api_version!r}")
    return sys.modules["tenon"]


@method_of(Tensor)
def __dlpack__(
    self: Tensor,
    /,
    *,
    stream: int | None = None,
    max_version: tuple[int, int] | None = None,
    dl_device: tuple[int, int] | None = None,
    copy: bool | None = None,
) -> Any:
    _native.check_may_share(self)
    return _dlpack.export(self, stream, max_version, dl_device, copy)


@method_of(Tensor)
def __dlpack_device__(self: Tensor) -> tuple[int, int]:
    return _native.dlpack_device(self)


def _number(x: Tensor) -> Any:
    if x.ndim != 0:
        raise TypeError(f"only a 0-d tensor is a number, got shape {x.shape}; see item()")
    return x.item()


@method_of(Tensor)
def __round__(self: Tensor, ndigits: int | None = None) -> Any:
    return round(_number(self)) if ndigits is None else _table.FUNCTIONS["round"](self, ndigits)


@method_of(Tensor)
def __trunc__(self: Tensor) -> int:
    return int(self)


@method_of(Tensor)
def is_integer(self: Tensor) -> bool:
    """Whether a 0-d tensor holds a whole number."""
    return float(self).is_integer()


@method_of(Tensor)
def __format__(self: Tensor, spec: str) -> str:
    return format(self.item() if self.ndim == 0 and spec else str(self), spec)


@method_of(Tensor)
def __repr__(self: Tensor) -> str:
    text = str(self).replace("\n", "\n       ").replace("\n       \n", "\n\n")
    shape = f", shape={self.shape}" if self.size == 0 and self.ndim > 1 else ""
    device = "" if self.device == "cpu" else f", device={self.device!r}"
    tracking = ", requires_grad=True" if self.requires_grad else ""
    return f"Tensor({text}{shape}, dtype={self.dtype}{device}{tracking})"


@method_of(Tensor)
def __contains__(self: Tensor, value: Any) -> bool:
    matches = self == value
    return isinstance(matches, Tensor) and bool(matches.any())


@method_of(Tensor)
def __divmod__(self: Tensor, other: ArrayLike) -> tuple[Tensor, Tensor]:
    return self // other, self % other


@method_of(Tensor)
def __rdivmod__(self: Tensor, other: ArrayLike) -> tuple[Tensor, Tensor]:
    return _functions.floor_divide(other, self), _functions.remainder(other, self)


@method_of(Tensor)
def __imatmul__(self: Tensor, other: ArrayLike) -> Tensor:
    product = self @ other
    if product.shape != self.shape:
        raise ValueError(f"matmul: cannot store shape {product.shape} in {self.shape}")
    if not can_cast(product, self.dtype, "same_kind"):
        raise TypeError(f"matmul: cannot store {product.dtype} in {self.dtype}")
    self[...] = product
    return self


@method_of(Tensor)
def __copy__(self: Tensor) -> Tensor:
    return self.copy()


@method_of(Tensor)
def __deepcopy__(self: Tensor, memo: dict[int, object]) -> Tensor:
    if not (self.requires_grad and self.is_leaf):
        return self.__copy__()
    leaf = _native.detach(self).copy()
    leaf.requires_grad = True
    leaf.grad = None if self.grad is None else self.grad.copy()
    return leaf


@method_of(Tensor)
def __reduce__(self: Tensor) -> tuple[object, ...]:
    is_tracked_leaf = self.requires_grad and self.is_leaf
    return _unpickle, (self.tobytes(), self.dtype.name, self.shape, is_tracked_leaf)


def _unpickle(data: bytes, dtype: str, shape: tuple[int, ...], requires_grad: bool) -> Tensor:
    kind = _dtypes.dtype(dtype)
    shared = _native.adopt_as(np.frombuffer(data, f"V{kind.itemsize}").reshape(shape), kind)
    if shared is None:
        raise ValueError(f"the pickle holds no elements of {dtype}")
    return requires_grad_(shared.copy(), requires_grad)
