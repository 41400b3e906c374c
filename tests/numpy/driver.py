"""The Python end of driver.cpp, which describes the messages."""

import math
import subprocess
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

# NumPy has no bfloat16, so its bits travel under this dtype.
BFLOAT16 = np.dtype([("bits", np.uint16)])


class TenonError(Exception):
    def __init__(self, kind: str, message: str) -> None:
        super().__init__(f"{kind} error: {message}")
        self.kind = kind


class Driver:
    def __init__(self, program: str, backend: str) -> None:
        pipe = subprocess.PIPE
        self._process = subprocess.Popen([program, backend], stdin=pipe, stdout=pipe)
        assert self._process.stdin
        assert self._process.stdout
        self._requests = self._process.stdin
        self._answers = self._process.stdout

    def close(self) -> None:
        self._process.communicate()
        assert self._process.returncode == 0

    def run(self, action: str, expressions: Sequence[str], variables: Mapping[str, Array]) -> Array:
        self._write_line(action, len(expressions), len(variables))
        for expression in expressions:
            self._write_line(expression)
        for name, value in variables.items():
            dtype = "bfloat16" if value.dtype == BFLOAT16 else value.dtype.name
            self._write_line(name, dtype, value.ndim, *value.shape)
            self._requests.write(value.tobytes())
        self._requests.flush()
        return self._read_answer()

    def _write_line(self, *words: object) -> None:
        self._requests.write(" ".join(map(str, words)).encode() + b"\n")

    def _read_answer(self) -> Array:
        line = self._answers.readline().decode()
        if not line:
            raise RuntimeError(f"the driver ended with status {self._process.wait()}")
        status, kind, rest = line.rstrip().split(" ", 2)
        if status == "error":
            raise TenonError(kind, rest)
        dtype = BFLOAT16 if kind == "bfloat16" else np.dtype(kind)
        shape = [int(length) for length in rest.split()[1:]]
        data = self._answers.read(math.prod(shape) * dtype.itemsize)
        return np.frombuffer(data, dtype).reshape(shape)
