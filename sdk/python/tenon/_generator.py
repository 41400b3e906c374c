"""A generator's methods, with the names that NumPy's has. The table has the other draws."""

import operator

from tenon import _dtypes, _functions, _table
from tenon._extend import method_of
from tenon._native import Generator, Tensor
from tenon.typing import DTypeLike, ShapeLike

for _name in _table.METHODS["Generator"]:
    setattr(Generator, _name, _table.FUNCTIONS[_name])


@method_of(Generator)
def standard_normal(
    self: Generator, size: ShapeLike | None = None, dtype: DTypeLike | None = None
) -> Tensor:
    """As `tenon.randn`."""
    return _functions.randn(self, () if size is None else size, dtype)


@method_of(Generator)
def random(
    self: Generator, size: ShapeLike | None = None, dtype: DTypeLike | None = None
) -> Tensor:
    """Uniforms in [0, 1)."""
    return _functions.rand(self, () if size is None else size, dtype)


@method_of(Generator)
def integers(
    self: Generator,
    low: int,
    high: int | None = None,
    size: ShapeLike | None = None,
    dtype: DTypeLike | None = None,
    endpoint: bool = False,
) -> Tensor:
    """Uniform integers from low to high. One bound alone is the upper one."""
    low, high = (0, low) if high is None else (low, high)
    end = operator.index(high) + endpoint
    return _functions.randint(self, low, end, () if size is None else size, dtype or _dtypes.int64)


@method_of(Generator)
def shuffle(self: Generator, x: Tensor, axis: int = 0) -> None:
    """Puts the slices of x in a random order, in place."""
    target = _functions.asarray(x, copy=False)
    if target.ndim == 0:
        raise TypeError("shuffle: a 0-d tensor has no slices")
    target[...] = _table.FUNCTIONS["permutation"](self, target, axis)


@method_of(Generator)
def __reduce__(self: Generator) -> tuple[object, ...]:
    return Generator, (self.state,)
