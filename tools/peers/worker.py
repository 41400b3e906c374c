"""One library in a process of its own, so that no other's threads or allocator can touch it.

The argument is JSON: a peer's name, or cpu-tbb's params. Each line of input is a JSON list, of a
method of `Worker` and its arguments, and gets one line of JSON in answer.
"""

import json
import re
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from peers.libraries import PEERS, NumPy, Tenon
from peers.workloads import workloads


def best_milliseconds(run: Callable[[], Any], seconds: float, runs: int = 5) -> float:
    times: list[float] = []
    deadline = time.perf_counter() + seconds
    while len(times) < runs or time.perf_counter() < deadline:
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return 1e3 * min(times)


def _resident_bytes(field: str) -> int:
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


class Worker:
    def __init__(self, library: NumPy) -> None:
        self.library = library
        self.functions: dict[str, Callable[..., Any] | None] = {}
        self.run: Callable[[], Any]

    def describe(self) -> str:
        return self.library.describe()

    def load(self, name: str, scale: int) -> bool:
        """Makes the inputs afresh, since their place in memory matters, and warms up."""
        workload, library = workloads(scale)[name], self.library
        key = f"{name} {scale}"
        if key not in self.functions:
            self.functions[key] = library.prepare(name, workload)
        if (function := self.functions[key]) is None:
            return False
        generator = np.random.default_rng(0)
        inputs = [library.take(each.draw(generator)) for each in workload.inputs]
        self.run = lambda: library.finish(function(*inputs))
        self.run()
        return True

    def save(self, file: str) -> None:
        np.save(file, np.asarray(self.run()))

    def time(self, seconds: float) -> float:
        return best_milliseconds(self.run, seconds)

    def growth(self) -> int:
        """How far one of Tenon's runs raises the resident bytes, from an empty pool."""
        self.library.xp.empty_cache()
        Path("/proc/self/clear_refs").write_text("5")  # The peak starts again from here.
        before = _resident_bytes("VmRSS")
        self.run()
        return max(0, _resident_bytes("VmHWM") - before)


if __name__ == "__main__":
    choice = json.loads(sys.argv[1])
    worker = Worker(PEERS[choice]() if isinstance(choice, str) else Tenon(choice))
    for line in sys.stdin:
        method, *arguments = json.loads(line)
        print(json.dumps(getattr(worker, method)(*arguments)), flush=True)
