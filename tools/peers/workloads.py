"""The workloads: each one's formula and inputs, and the least work that it needs."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

Array = np.ndarray[Any, Any]

# Multiplications in a float64 sin, exp or log that is right to the last digit: the polynomial and
# the reduction of its argument.
FUNCTION = 15
# Two normals take Philox's twenty, a logarithm, a sine and a cosine.
NORMAL = (20 + 3 * FUNCTION) / 2
STEPS = 100


@dataclass(frozen=True)
class Input:
    shape: tuple[int, ...]
    dtype: str = "float64"
    positive_definite: bool = False

    @property
    def bytes(self) -> int:
        return math.prod(self.shape) * np.dtype(self.dtype).itemsize

    def draw(self, generator: np.random.Generator) -> Array:
        x: Array = generator.standard_normal(self.shape)
        if self.dtype == "complex128":
            x = x + 1j * generator.standard_normal(self.shape)
        if self.positive_definite:
            x = x @ x.mT + self.shape[-1] * np.eye(self.shape[-1])
        return x.astype(self.dtype, copy=False)


@dataclass(frozen=True)
class Workload:
    """`formula` takes a library and the inputs. `multiplications` counts a float32 one as half."""

    formula: Callable[..., Any]
    inputs: tuple[Input, ...]
    target: float
    written: int
    multiplications: float = 0
    # The share of the inputs' bytes that must be read.
    reads: float = 1
    kind: Literal["exact", "random", "calls"] = "exact"

    @property
    def read(self) -> int:
        return int(self.reads * sum(each.bytes for each in self.inputs))


def kerr_step(a: Any, w: Any) -> Any:
    return (
        a
        + ((0.5 - 1j) - (1 + 0.3j) * (a.real * a.real + a.imag * a.imag)) * a * 1e-3
        + 0.03 * (w[0] + 1j * w[1])
    )


def add_often(a: Any, b: Any) -> Any:
    for _ in range(1000):
        a = a + b
    return a


def workloads(scale: int = 1) -> dict[str, Workload]:
    """With `scale` times the usual number of elements."""
    n, side, batch = 4_000_000 * scale, round(1000 * scale**0.5), 100_000 * scale
    grid = Input((2000 * scale, 2000), "float32")
    square = Input((side, side), "float32")
    spectra = Input((2048 * scale, 1024), "complex128")
    signals = Input((1024 * scale, 1024), "complex128")
    couplings, noise = Input((batch, 4, 8), "complex128"), Input((batch, 8))
    small = Input((batch // 5, 8, 8), positive_definite=True)
    large = Input((side, side), positive_definite=True)
    modes = Input((batch // 5, 2), "complex128")
    return {
        "add": Workload(lambda _, a, b: a + b, (grid, grid), 1, grid.bytes),
        "axpy": Workload(lambda _, a, b: a * 2 + b, (grid, grid), 1, grid.bytes),
        "pipeline": Workload(
            lambda lib, x: (x * 2 + 1) / lib.xp.sum(x * 2 + 1), (grid,), 1, grid.bytes, reads=2
        ),
        "transcendental": Workload(
            lambda lib, x: lib.xp.sin(x) * lib.xp.exp(-x * x) + lib.xp.log(1 + x * x),
            (Input((n,)),),
            2.5,
            8 * n,
            (3 * FUNCTION + 2) * n,
        ),
        "mean0": Workload(
            lambda lib, x: lib.xp.mean(lib.xp.abs(x) ** 2, axis=0), (spectra,), 1.2, 8 * 1024
        ),
        "matmul": Workload(lambda _, a, b: a @ b, (square, square), 1, square.bytes, side**3 / 2),
        "tnm,tm->tn": Workload(
            lambda lib, g, w: lib.apply_couplings(g, w), (couplings, noise), 1.2, 64 * batch
        ),
        "tm,mk->tk": Workload(
            lambda lib, w, c: lib.mix(w, c), (noise, Input((8, 8))), 1, noise.bytes, 64 * batch
        ),
        "randn": Workload(lambda lib: lib.normals((n,)), (), 5, 8 * n, NORMAL * n, kind="random"),
        "fft": Workload(lambda lib, x: lib.xp.fft.fft(x), (signals,), 1.5, signals.bytes),
        "cholesky_batch": Workload(
            lambda lib, a: lib.xp.linalg.cholesky(a), (small,), 3, small.bytes
        ),
        "cholesky": Workload(
            lambda lib, a: lib.xp.linalg.cholesky(a), (large,), 1, large.bytes, side**3 / 6, 0.5
        ),
        "sde": Workload(
            lambda lib, a: lib.integrate(a),
            (modes,),
            4,
            modes.bytes,
            (12 + 2 * NORMAL) * STEPS * math.prod(modes.shape),
            kind="random",
        ),
        "small_x1000": Workload(
            lambda _, a, b: add_often(a, b), (Input((16,)), Input((16,))), 1, 128, kind="calls"
        ),
    }
