"""Aliases for annotations."""

from collections.abc import Sequence
from typing import Any, Protocol, SupportsIndex, TypeAlias

import numpy as np

from tenon._dtypes import DType
from tenon._native import Tensor

__all__ = ["ArrayLike", "DTypeLike", "ScalarLike", "ShapeLike"]


class _SupportsArray(Protocol):
    def __array__(self) -> np.ndarray[Any, Any]: ...


ScalarLike: TypeAlias = complex | np.number[Any] | np.bool_ | Tensor
ArrayLike: TypeAlias = ScalarLike | _SupportsArray | Sequence[Any]
DTypeLike: TypeAlias = DType | np.dtype[Any] | type[Any] | str
ShapeLike: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
