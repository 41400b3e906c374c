"""What a family is made of: statements, and descriptions of their operands."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

import numpy as np

Array = np.ndarray[Any, Any]
Layout = Literal["dense", "transposed", "strided", "reversed", "broadcast"]

# Powers of ten, and primes between them.
SIZES = (10, 100, 1009, 4099, 10**4, 30_011, 10**5, 1_000_003, 10**7, 10**8)
FLOATS = ("float16", "float32", "float64")
COMPLEXES = ("complex64", "complex128")
INEXACT = FLOATS + COMPLEXES


def matrix(size: int) -> tuple[int, int]:
    """A shape of about that many elements, nearly square."""
    rows = math.isqrt(size)
    return rows, size // rows


@dataclass(frozen=True)
class Operand:
    """`shape` is that of the view that the statement sees."""

    shape: tuple[int, ...]
    dtype: str = "float64"
    layout: Layout = "dense"
    # Turns floats that are uniform on (0.5, 1.5), in the view's shape, into the values wanted.
    values: Callable[[Array], Array] | None = None

    def __str__(self) -> str:
        text = f"{self.dtype}[{','.join(map(str, self.shape))}]"
        return text if self.layout == "dense" else f"{text} {self.layout}"

    def make(self, xp: Any, seed: int) -> Any:
        values = _draw(self, seed)
        match self.layout:
            case "transposed":
                swapped = np.ascontiguousarray(values.swapaxes(-1, -2))
                return xp.array(swapped).swapaxes(-1, -2)
            case "strided":
                return xp.array(np.repeat(values, 2, axis=-1))[..., ::2]
            case "reversed":
                return xp.array(values[..., ::-1])[..., ::-1]
            case "broadcast":
                return xp.broadcast_to(xp.array(values[:1]), self.shape)
        return xp.array(values)


@lru_cache(maxsize=3)
def _draw(operand: Operand, seed: int) -> Array:
    parts = 2 if operand.dtype in COMPLEXES else 1
    values: Array = np.random.default_rng(seed).random(parts * math.prod(operand.shape))
    values += 0.5
    values = values.view(np.complex128 if parts == 2 else np.float64).reshape(operand.shape)
    if operand.values:
        values = operand.values(values)
    return values.astype(operand.dtype, order="C", copy=False)


class Case:
    """A statement over `xp` and some operands, which both libraries run as it stands.

    `peer` is NumPy's wording, where that differs. `setup` runs once, after the operands are made.
    `result` is what to compare and to wait for, if the statement is no expression. `compare=False`
    is for results that may rightly differ, such as draws. `size` counts the elements, where the
    largest operand does not.
    """

    def __init__(
        self,
        statement: str,
        *,
        peer: str = "",
        setup: str = "",
        result: str = "",
        compare: bool = True,
        size: int = 0,
        **operands: Operand,
    ) -> None:
        self.statement, self.peer, self.setup = statement, peer or statement, setup
        self.result, self.compare, self.operands = result, compare, operands
        self.size = size or max(math.prod(operand.shape) for operand in operands.values())

    def __str__(self) -> str:
        described = [f"{name}={operand}" for name, operand in self.operands.items()]
        return "; ".join([self.statement.replace("xp.", ""), *described])

    def names(self, xp: Any) -> dict[str, Any]:
        """The globals in which one library runs the statement."""
        made = enumerate(self.operands.items())
        names = {name: operand.make(xp, seed) for seed, (name, operand) in made}
        names |= {"xp": xp, "np": np}
        names["gen"] = np.random.default_rng(1) if xp is np else xp.rng(1)
        exec(self.setup, names)
        return names
