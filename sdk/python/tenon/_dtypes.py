"""Element types. The native module reads this one as it loads."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, final

import numpy as np

if TYPE_CHECKING:
    from tenon._native import Tensor
    from tenon.typing import ArrayLike, DTypeLike


@final
class DType:
    """A type of element. It equals and hashes as NumPy's of the same name, and NumPy takes it."""

    __slots__ = ("_hash", "_numpy", "itemsize", "kind", "name")

    _hash: int
    _numpy: np.dtype[Any] | None
    itemsize: int
    kind: str
    name: str

    def __new__(cls, given: DTypeLike, /) -> DType:
        """As `tenon.dtype`. There is one object for each type."""
        return dtype(given)

    @property
    def dtype(self) -> np.dtype[Any]:
        """NumPy's dtype. For bfloat16 that comes from the package ml_dtypes."""
        if self._numpy is not None:
            return self._numpy
        try:
            import ml_dtypes
        except ImportError:
            raise TypeError("NumPy has no bfloat16: install ml_dtypes, or use astype") from None
        theirs: np.dtype[Any] = np.dtype(ml_dtypes.bfloat16)
        return theirs

    @property
    def type(self) -> Any:
        """NumPy's class of scalars."""
        return self.dtype.type

    @property
    def char(self) -> str:
        return self.dtype.char

    def __call__(self, values: ArrayLike = 0) -> Tensor:
        import tenon

        made = tenon.asarray(values, self)
        return made[()] if made.ndim == 0 else made

    def __eq__(self, other: Any) -> bool:
        if type(other) is DType:
            return self is other
        if not isinstance(other, (np.dtype, type, str)):
            return NotImplemented
        try:
            return self is dtype(other) and (self._numpy is None or self._numpy == other)
        except (TypeError, ValueError, SyntaxError):  # NumPy parses any string with a comma.
            return False

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[object, ...]:
        return dtype, (self.name,)

    def __repr__(self) -> str:
        return f"tenon.{self.name}"

    def __str__(self) -> str:
        return self.name


def _define(name: str) -> DType:
    made = object.__new__(DType)
    theirs = None if name == "bfloat16" else np.dtype(name)
    made.name, made._numpy, made._hash = name, theirs, hash(name if theirs is None else theirs)
    made.kind, made.itemsize = ("f", 2) if theirs is None else (theirs.kind, theirs.itemsize)
    return made


# In the order of their numbers in plugin.h.
ALL = (
    bool_ := _define("bool"),
    int8 := _define("int8"),
    int16 := _define("int16"),
    int32 := _define("int32"),
    int64 := _define("int64"),
    uint8 := _define("uint8"),
    uint16 := _define("uint16"),
    uint32 := _define("uint32"),
    uint64 := _define("uint64"),
    float16 := _define("float16"),
    bfloat16 := _define("bfloat16"),
    float32 := _define("float32"),
    float64 := _define("float64"),
    complex64 := _define("complex64"),
    complex128 := _define("complex128"),
)
BY_NAME = {each.name: each for each in ALL}
BY_ALIAS: dict[object, DType] = {bool: bool_, int: int64, float: float64, complex: complex128}
BY_ALIAS |= {each.dtype: each for each in ALL if each is not bfloat16}
BY_ALIAS |= {each.type: each for each in ALL if each is not bfloat16}


def dtype(given: DTypeLike | None, /) -> DType:
    """The dtype for a name, one of Python's types or one of NumPy's, in either byte order."""
    if isinstance(given, DType):
        return given
    if isinstance(given, str) and given in BY_NAME:
        return BY_NAME[given]
    theirs = np.dtype(given)
    found = BY_ALIAS.get(theirs) or BY_NAME.get(theirs.name)
    if found is None:
        raise TypeError(f"Tenon has no dtype {theirs}")
    return found
