"""Seeded inputs."""

import numpy as np
from driver import BFLOAT16, Array

SIGNED = ["int8", "int16", "int32", "int64"]
INTEGERS = [*SIGNED, "uint8", "uint16", "uint32", "uint64"]
FLOATS = ["float16", "float32", "float64"]
COMPLEX = ["complex64", "complex128"]
INEXACT = FLOATS + COMPLEX
DTYPES = ["bool", *INTEGERS, *INEXACT]


def lines(text: str) -> list[str]:
    """The items of a list that is written with semicolons and line breaks."""
    return [part.strip() for part in text.replace("\n", ";").split(";") if part.strip()]


def pair(real: Array, imag: Array, dtype: str) -> Array:
    """Complex numbers from their parts, with no arithmetic to disturb them."""
    result = np.empty(np.broadcast_shapes(real.shape, imag.shape), dtype)
    result.real = real
    result.imag = imag
    return result


def ordinary(dtype: str, *shape: int, seed: int = 0) -> Array:
    """Floats within 4 of zero, and integers of every size."""
    generator = np.random.default_rng([seed, *shape])
    if dtype == "bool":
        return np.asarray(generator.random(shape) < 0.5)
    if dtype in INTEGERS:
        bits = generator.integers(-(2**63), 2**63, shape)
        return np.asarray(bits >> generator.integers(0, 64, shape)).astype(dtype)
    real, imag = generator.uniform(-4, 4, (2, *shape))
    return pair(real, imag, dtype) if dtype in COMPLEX else np.asarray(real, dtype)


def whole(dtype: str, *shape: int, seed: int = 0) -> Array:
    """Small whole numbers, which tie often and whose sums and products are exact."""
    real, imag = np.random.default_rng([seed, *shape]).integers(-3, 4, (2, *shape))
    return pair(real, imag, dtype) if dtype in COMPLEX else np.asarray(real).astype(dtype)


def special(dtype: str) -> Array:
    """Zeros, halves, the ends of the range, infinities and NaN."""
    if dtype == "bool":
        return np.array([False, True])
    if dtype in INTEGERS:
        bits, top = np.iinfo(dtype).bits, np.iinfo(dtype).max // 2
        values = [0, 1, 2, 5, -1, -2, -5, bits - 1, bits, bits + 3, 65, top, -top - 1]
        ends = np.array([np.iinfo(dtype).min, np.iinfo(dtype).max], dtype)
        return np.concatenate([np.array(values).astype(dtype), ends])
    if dtype in COMPLEX:
        parts = np.array([0.0, -0.0, 0.5, 1, -1, 2, -3, np.inf, -np.inf, np.nan])
        return pair(parts[:, None], parts, dtype).ravel()
    info = np.finfo(dtype)
    small = [0, info.smallest_subnormal, info.smallest_normal, info.eps, 0.1, 0.5, 1, 1 + info.eps]
    large = [1.5, 2, 2.5, 3, 7, 45, 100, 1 / info.eps + 1, np.sqrt(info.max) * 4, info.max, np.inf]
    magnitudes = np.array(small + large, dtype)
    return np.concatenate([magnitudes, -magnitudes, np.array([np.nan], dtype)])


def to_bfloat16(x: Array) -> Array:
    """By way of float32, to nearest even."""
    single = x.astype(np.float32)
    bits = single.view(np.uint32).astype(np.uint64)
    rounded = (bits + 0x7FFF + (bits >> 16) % 2) >> 16
    return np.where(np.isnan(single), 0x7FC0, rounded).astype(np.uint16).view(BFLOAT16)


def from_bfloat16(x: Array) -> Array:
    return (x["bits"].astype(np.uint32) << 16).view(np.float32)
