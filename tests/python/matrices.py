"""Seeded matrices, and comparisons to the precision that a backward-stable method has."""

import numpy as np
from agreement import assert_same

import tenon

DTYPES = ["float32", "float64", "complex64", "complex128"]


def draw(shape, dtype="float64", seed=0):
    rng = np.random.default_rng([seed, *shape])
    kind = np.dtype(dtype).kind
    if kind in "biu":
        return rng.integers(0, 2 if kind == "b" else 9, shape).astype(dtype)
    values = rng.standard_normal(shape)
    return np.asarray(values + 1j * rng.standard_normal(shape) if kind == "c" else values, dtype)


def adjoint(a):
    return a.conj().swapaxes(-1, -2)


def assert_close(got, expected, steps=32):
    """Within so many roundings of the largest expected element; integers exactly."""
    __tracebackhide__ = True
    if isinstance(expected, tuple):
        for one, other in zip(got, expected, strict=True):
            assert_close(one, other, steps)
        return
    expected = np.asarray(expected)
    atol = 0.0
    if expected.dtype.kind in "fc":
        largest = np.abs(expected[np.isfinite(expected)]).max(initial=0)
        atol = steps * float(np.finfo(expected.dtype).eps) * float(largest)
    assert_same(tenon.asarray(got), expected, atol=atol)


def call(name, *arguments, **keywords):
    """Tenon's function of a dotted name, on tensors in place of the arrays."""
    tensors = [tenon.asarray(each) if isinstance(each, np.ndarray) else each for each in arguments]
    return _find(tenon, name)(*tensors, **keywords)


def assert_as_numpy(name, *arguments, steps=32, **keywords):
    __tracebackhide__ = True
    expected = _find(np, name)(*arguments, **keywords)
    assert_close(call(name, *arguments, **keywords), expected, steps)


def _find(module, name):
    for part in name.split("."):
        module = getattr(module, part)
    return module
