"""Prints the times of eager CuPy or PyTorch on `tenon bench`'s workloads, as JSON.

Arguments: cupy or torch, the device's index, and the workloads' inputs as `tenon bench` gives them.
"""

import importlib
import json
import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from gpu_check.timing import best_seconds


class Peer:
    """`xp` has NumPy's names for all else that the workloads use."""

    def __init__(self, module: str, index: int) -> None:
        self.xp: Any = importlib.import_module(module)
        xp = self.xp
        self.normal: Callable[[Sequence[int]], Any]
        self.cast: Callable[[Any, str], Any]
        if module == "torch":
            xp.cuda.set_device(index)
            xp.backends.cuda.matmul.allow_tf32 = False
            self.synchronize = xp.cuda.synchronize
            self.normal = partial(xp.randn, dtype=xp.float64, device="cuda")
            self.eye = partial(xp.eye, device="cuda")
            self.cast = lambda x, dtype: x.to(getattr(xp, dtype))
        else:
            xp.cuda.Device(index).use()
            self.synchronize = xp.cuda.Device(index).synchronize
            self.normal = xp.random.standard_normal
            self.eye = xp.eye
            self.cast = lambda x, dtype: x.astype(dtype)

    def make_input(self, workload: str, spec: Any) -> Any:
        shape = tuple(spec["shape"])
        x = self.normal(shape)
        if spec["dtype"].startswith("complex"):
            x = x + 1j * self.normal(shape)
        if workload.startswith("cholesky"):
            x = x @ x.swapaxes(-1, -2) + shape[-1] * self.eye(shape[-1])
        return self.cast(x, spec["dtype"])

    def sde(self, a: Any) -> Any:
        for _ in range(100):
            w = self.normal((2, *a.shape))
            drift = (0.5 - 1j) - (1 + 0.3j) * (a.real * a.real + a.imag * a.imag)
            a = a + drift * a * 1e-3 + 0.03 * (w[0] + 1j * w[1])
        return a

    def milliseconds(self, workload: str, specs: list[Any]) -> float:
        xp = self.xp
        formulas: dict[str, Callable[..., Any]] = {
            "axpy": lambda a, b: a * 2 + b,
            "pipeline": lambda x: (x * 2 + 1) / xp.sum(x * 2 + 1),
            "transcendental": lambda x: xp.sin(x) * xp.exp(-x * x) + xp.log(1 + x * x),
            "mean0": lambda x: xp.mean(xp.abs(x) ** 2, 0),
            "sde": self.sde,
            "matmul": xp.matmul,
            "fft": xp.fft.fft,
            "cholesky": xp.linalg.cholesky,
            "cholesky_batch": xp.linalg.cholesky,
        }
        inputs = [self.make_input(workload, spec) for spec in specs]
        return 1e3 * best_seconds(partial(formulas[workload], *inputs), self.synchronize)


def main(module: str, index: str, workloads: str) -> dict[str, Any]:
    try:
        peer = Peer(module, int(index))
        times = {
            name: peer.milliseconds(name, specs) for name, specs in json.loads(workloads).items()
        }
    except Exception as error:  # It is not installed, has no CUDA, or fails in a way of its own.
        return {"problem": " ".join(str(error).split())[:200]}
    return {"version": str(peer.xp.__version__), "milliseconds": times}


if __name__ == "__main__":
    print(json.dumps(main(*sys.argv[1:])))
