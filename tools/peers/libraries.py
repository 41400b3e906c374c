"""Each library's own way to run a workload. Tenon, NumPy and PyTorch run eagerly."""

import importlib
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from peers.workloads import STEPS, Array, Workload, kerr_step

Shape = tuple[int, ...]


class NumPy:
    module = "numpy"

    def __init__(self) -> None:
        self.xp: Any = importlib.import_module(self.module)
        self.generator: Any = np.random.default_rng(1)

    def describe(self) -> str:
        return str(self.xp.__version__)

    def prepare(self, name: str, workload: Workload) -> Callable[..., Any] | None:
        """The function to time, or None if this library sits the workload out."""
        return partial(workload.formula, self)

    def take(self, array: Array) -> Any:
        return self.xp.array(array)

    def finish(self, result: Any) -> Any:
        return result

    def normals(self, shape: Shape) -> Any:
        return self.generator.standard_normal(shape)

    def apply_couplings(self, couplings: Any, noise: Any) -> Any:
        return self.xp.einsum("tnm,tm->tn", couplings, noise)

    def mix(self, noise: Any, matrix: Any) -> Any:
        options = {"optimize": True} if self.xp is np else {}
        return self.xp.einsum("tm,mk->tk", noise, matrix, **options)

    def integrate(self, a: Any) -> Any:
        for _ in range(STEPS):
            a = kerr_step(a, self.normals((2, *a.shape)))
        return a


class PyTorch(NumPy):
    module = "torch"

    def take(self, array: Array) -> Any:
        return self.xp.tensor(array)

    def normals(self, shape: Shape) -> Any:
        return self.xp.randn(shape, dtype=self.xp.float64)

    def apply_couplings(self, couplings: Any, noise: Any) -> Any:
        return super().apply_couplings(couplings, noise + 0j)  # Its einsum takes one dtype.


class Jax(NumPy):
    module = "jax.numpy"

    def __init__(self) -> None:
        super().__init__()
        self.jax: Any = importlib.import_module("jax")
        self.jax.config.update("jax_enable_x64", True)
        self.key = self.jax.random.key(1)

    def describe(self) -> str:
        return str(self.jax.__version__)

    def prepare(self, name: str, workload: Workload) -> Callable[..., Any] | None:
        function = super().prepare(name, workload)
        # With no input, the whole could be folded into a constant. `normal` has its own jit.
        return self.jax.jit(function) if workload.inputs and workload.kind != "calls" else function

    def finish(self, result: Any) -> Any:
        return result.block_until_ready()

    def normals(self, shape: Shape) -> Any:
        return self.jax.random.normal(self.key, shape, self.xp.float64)

    def integrate(self, a: Any) -> Any:
        def step(index: Any, a: Any) -> Any:
            key = self.jax.random.fold_in(self.key, index)
            return kerr_step(a, self.jax.random.normal(key, (2, *a.shape), self.xp.float64))

        return self.jax.lax.fori_loop(0, STEPS, step, a)


class Numba(NumPy):
    def __init__(self) -> None:
        super().__init__()
        self.loops = importlib.import_module("peers.loops")

    def describe(self) -> str:
        return str(self.loops.numba.__version__)

    def prepare(self, name: str, workload: Workload) -> Callable[..., Any] | None:
        loop = self.loops.LOOPS.get(name)
        return self.loops.numba.njit(loop, parallel=True) if loop else None


class Tenon(NumPy):
    module = "tenon"

    def __init__(self, params: dict[str, Any]) -> None:
        super().__init__()
        settings = {"plugins.backend.name": "cpu-tbb", "routing.on_fallback": "error"}
        settings |= {f"plugins.backend.params.{key}": value for key, value in params.items()}
        self.xp.config.load(None, settings)
        self.generator = self.xp.rng(1)

    def describe(self) -> str:
        (plugin,) = (each for each in self.xp.plugins() if each["name"] == "cpu-tbb")
        return "cpu-tbb with {isa}".format(**plugin["devices"][0]["capabilities"])

    def finish(self, result: Any) -> Any:
        return np.from_dlpack(result, device="cpu")


PEERS = {"NumPy": NumPy, "PyTorch": PyTorch, "JAX": Jax, "Numba": Numba}
