"""Parallel loops for Numba, on the workloads where someone would write one."""

import importlib
from typing import Any

import numpy as np

from peers.workloads import STEPS, Array

numba: Any = importlib.import_module("numba")
TWO = np.float32(2)


def axpy(a: Array, b: Array) -> Any:
    return a * TWO + b


def transcendental(x: Array) -> Any:
    return np.sin(x) * np.exp(-x * x) + np.log(1 + x * x)


def apply_couplings(couplings: Array, noise: Array) -> Array:
    trajectories, modes, sources = couplings.shape
    result = np.empty((trajectories, modes), np.complex128)
    for t in numba.prange(trajectories):
        for n in range(modes):
            total = 0j
            for m in range(sources):
                total += couplings[t, n, m] * noise[t, m]
            result[t, n] = total
    return result


def integrate(start: Array) -> Array:
    state = start.flatten()
    for index in numba.prange(state.size):
        a = state[index]
        for _ in range(STEPS):
            drift = (0.5 - 1j) - (1 + 0.3j) * (a.real * a.real + a.imag * a.imag)
            kick = np.random.standard_normal() + 1j * np.random.standard_normal()
            a += drift * a * 1e-3 + 0.03 * kick
        state[index] = a
    return state.reshape(start.shape)


LOOPS = {
    "axpy": axpy,
    "transcendental": transcendental,
    "tnm,tm->tn": apply_couplings,
    "sde": integrate,
}
