"""Starts the libraries, and has them take turns."""

import contextlib
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from peers.agreement import difference
from peers.worker import best_milliseconds
from peers.workloads import Workload, add_often, workloads

TENON, ONE_THREAD = "Tenon", "Tenon on one thread"
# The last library's threads spin for this long, on the cores that the next one needs.
SPIN_SECONDS = 0.15
AVX2_ONLY = {
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
    "OPENBLAS_CORETYPE": "Haswell",
    "ATEN_CPU_CAPABILITY": "avx2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "XLA_FLAGS": "--xla_cpu_max_isa=AVX2",
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "",
}


class ContestError(Exception):
    pass


@dataclass
class Row:
    """The best milliseconds so far, by library and by limit."""

    name: str
    workload: Workload
    times: dict[str, float] = field(default_factory=dict)
    limits: dict[str, float] = field(default_factory=dict)
    growth: int = 0

    @property
    def rival(self) -> str:
        return min(self.times.keys() - {TENON, ONE_THREAD}, key=self.times.__getitem__)

    @property
    def ratio(self) -> float:
        return self.times[self.rival] / self.times[TENON]

    @property
    def bound(self) -> str:
        return max(self.limits, key=self.limits.__getitem__)

    @property
    def limit(self) -> float:
        return self.limits[self.bound]


def _keep_best(best: dict[str, float], new: dict[str, float]) -> None:
    best.update({key: min(value, best.get(key, math.inf)) for key, value in new.items()})


class Process:
    def __init__(self, name: str, command: list[str], environment: dict[str, str]) -> None:
        self.name = name
        self.child = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=environment
        )

    def ask(self, line: str) -> str:
        assert self.child.stdout
        with contextlib.suppress(BrokenPipeError):
            print(line, file=self.child.stdin, flush=True)
        if answer := self.child.stdout.readline():
            return str(answer)
        raise ContestError(f"{self.name} ended with status {self.child.wait()}")

    def call(self, *request: object) -> Any:
        return json.loads(self.ask(json.dumps(request)))


class Contest:
    """Its processes end with this one, when their input closes."""

    def __init__(self, build: Path, peers: list[str], avx2: bool, seconds: float) -> None:
        self.seconds = seconds
        paths = [str(Path(__file__).resolve().parents[1]), str(build / "python")]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(paths), "JAX_PLATFORMS": "cpu"}
        environment |= AVX2_ONLY if avx2 else {}
        params = {"isa": "avx2"} if avx2 else {}
        choices: dict[str, object] = {peer: peer for peer in peers}
        choices |= {TENON: params, ONE_THREAD: params | {"threads": 1}}
        worker = [sys.executable, "-B", "-m", "peers.worker"]
        self.sides = {
            name: Process(name, [*worker, json.dumps(choice)], environment)
            for name, choice in choices.items()
        }
        self.versions: dict[str, str] = {
            name: self.sides[name].call("describe") for name in (*peers, TENON)
        }
        program = [str(build / "tools/bench-limits"), *params.values()]
        self.limits = Process("bench-limits", program, environment)

    def _check(self, row: Row, sides: list[str]) -> None:
        with tempfile.TemporaryDirectory() as folder:

            def result(side: str) -> Any:
                self.sides[side].call("save", f"{folder}/result.npy")
                return np.load(f"{folder}/result.npy")

            expected = result("NumPy")
            again = result("NumPy") if row.workload.kind == "random" else None
            for side in sides:
                if side != "NumPy" and (fault := difference(result(side), expected, again)):
                    raise ContestError(f"{row.name}: the result of {side} has {fault}")

    def _measure_limits(self, workload: Workload) -> dict[str, float]:
        if workload.kind == "calls":
            return {"Python": best_milliseconds(lambda: add_often(1.0, 1.0), self.seconds / 5)}
        answer = self.limits.ask(f"{workload.read} {workload.written} {self.seconds}")
        memory, billion = map(float, answer.split())
        return {"memory": memory, "arithmetic": billion * workload.multiplications / 1e9}

    def _take_turns(self, row: Row, scale: int, entrants: list[str]) -> None:
        sides = [side for side in entrants if self.sides[side].call("load", row.name, scale)]
        if not row.times:
            row.growth = self.sides[TENON].call("growth")
            if "NumPy" in sides:
                self._check(row, sides)
        for side in sides:
            time.sleep(SPIN_SECONDS)
            _keep_best(row.times, {side: self.sides[side].call("time", self.seconds)})
        time.sleep(SPIN_SECONDS)
        _keep_best(row.limits, self._measure_limits(row.workload))

    def run(self, names: list[str], rounds: int, scale: int = 1) -> list[Row]:
        """At another scale than 1, Tenon runs alone."""
        rows = [Row(name, workloads(scale)[name]) for name in names]
        for turn in range(rounds):
            print(f"round {turn + 1} of {rounds}, at {scale} times the size", file=sys.stderr)
            for row in rows:
                self._take_turns(row, scale, list(self.sides) if scale == 1 else [TENON])
        return rows
