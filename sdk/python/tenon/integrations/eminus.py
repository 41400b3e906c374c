"""eminus on Tenon. It reaches arrays through the module `eminus.backend`, which this redirects."""

import importlib
from typing import Any

import numpy as np

import tenon
from tenon import _native
from tenon._native import Tensor

__all__ = ["disable", "enable", "is_enabled"]

_ABSENT = object()
_ROUNDING = 1e-12

# What `enable` has replaced. Like eminus's own choice of backend, it holds for the whole process.
_replaced: dict[str, object] = {}
_settings: dict[str, object] = {}


def enable() -> None:
    """Makes eminus compute on Tenon, with the backend that `tenon.config` or `tenon.use` names.

    Call it before making any Atoms: objects keep the kind of array that they were made with.
    """
    config = importlib.import_module("eminus").config
    names = vars(importlib.import_module("eminus.backend"))
    if not is_enabled():
        _settings.update(backend=config.backend, use_gpu=config.use_gpu)
        for name, ours in _replacements().items():
            _replaced[name] = names.get(name, _ABSENT)
            names[name] = ours
    # Under any other name, eminus calls PyTorch or CuPy directly in places.
    config.backend = "numpy"


def disable() -> None:
    """Gives eminus back the backend that it had before `enable`."""
    if not is_enabled():
        return
    names = vars(importlib.import_module("eminus.backend"))
    for name, theirs in _replaced.items():
        if theirs is _ABSENT:
            del names[name]
        else:
            names[name] = theirs
    _replaced.clear()
    for name, value in _settings.items():
        setattr(importlib.import_module("eminus").config, name, value)


def is_enabled() -> bool:
    """Whether eminus computes on Tenon."""
    return bool(_replaced)


def _replacements() -> dict[str, object]:
    return {
        "__getattr__": lambda name: getattr(tenon, name),
        "is_array": lambda value: isinstance(value, (Tensor, np.ndarray)),
        "to_np": _to_np,
        "delete": tenon.delete,
        "indices": tenon.indices,
        "fftn": tenon.fft.fftn,
        "ifftn": tenon.fft.ifftn,
        "sqrtm": _sqrtm,
    }


def _to_np(arr: Any) -> Any:
    if isinstance(arr, list) and arr and isinstance(arr[0], Tensor) and arr[0].ndim > 1:
        # Wave functions, whose lengths differ between k-points.
        return [tenon.to_np(each) for each in arr]
    return None if arr is None else tenon.to_np(arr)


def _sqrtm(matrix: Any) -> Tensor:
    """The principal square root. eminus takes it only of overlap matrices, which are Hermitian."""
    a = tenon.asarray(matrix, complex)
    if abs(a - a.conj().mT).max() <= _ROUNDING * abs(a).max():
        values, vectors = tenon.linalg.eigh(a)
        root: Tensor = (vectors * tenon.sqrt(values + 0j)[..., None, :]) @ vectors.conj().mT
        return root
    _native.report_fallback("sqrtm", "the matrix is not Hermitian")
    return tenon.array(importlib.import_module("scipy.linalg").sqrtm(tenon.to_np(a)), complex)
