"""A user's program, for mypy. Each `type: ignore` marks a mistake that it must find."""

from typing import assert_type

import numpy as np

import tenon

x = tenon.zeros((2, 2), dtype=tenon.float32) + np.eye(2)
assert_type(2 * tenon.exp(x)[0] @ x.T, tenon.Tensor)
assert_type(x.reshape(1, 4).std(ddof=1).shape, tuple[int, ...])
assert_type(tenon.linalg.eigh(x).eigenvalues, tenon.Tensor)
assert_type(tenon.fft.fft([1, 2], norm="ortho").dtype, tenon.DType)
assert_type(tenon.rng(1).standard_normal(3), tenon.Tensor)
with tenon.use("cpu"):
    tenon.add(x, 1, out=x)


def mistakes() -> None:
    tenon.sum(x, axes=0)  # type: ignore[call-arg]
    tenon.zeros(1.5)  # type: ignore[arg-type]
    x.summ()  # type: ignore[attr-defined]
