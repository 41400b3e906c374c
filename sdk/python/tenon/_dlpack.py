"""DLPack: sharing memory with other libraries, on the host and on CUDA devices."""

from typing import Any

import numpy as np

from tenon import _dtypes, _functions, _native
from tenon._native import Tensor

_HOST = (1, 0)
_CUDA = 2
_DEFAULT_STREAM = 1


def export(
    x: Tensor,
    stream: int | None,
    max_version: tuple[int, int] | None,
    dl_device: tuple[int, int] | None,
    copy: bool | None,
) -> Any:
    here = _native.dlpack_device(x)
    there = here if dl_device is None else (int(dl_device[0]), int(dl_device[1]))
    if there not in (here, _HOST):
        raise BufferError(f"__dlpack__: cannot bring a tensor from device {here} to {there}")
    if there == _HOST and stream not in (None, -1):
        raise BufferError("__dlpack__: the host has no streams")
    if stream == 0:
        raise BufferError("__dlpack__: stream 0 is ambiguous; give 1 for the default stream")

    is_versioned = max_version is not None and max_version[0] >= 1
    # The older struct cannot say that memory is read-only.
    needs_copy = there != here or not (is_versioned or x.is_writable)
    if needs_copy and copy is False:
        raise BufferError("__dlpack__: copy is False, and this needs a copy")
    if needs_copy or copy:
        x = (x if there == here else x.to_backend("cpu")).copy()
    stream = _DEFAULT_STREAM if stream is None else stream
    return _native.to_capsule(x, stream, is_versioned, bool(needs_copy or copy))


def _capsule(x: Any, to_host: bool, copy: bool | None) -> Any:
    kind, index = x.__dlpack_device__()
    request: dict[str, Any] = {}
    if kind == _CUDA and not to_host:
        request["stream"] = _native.stream_of(f"cuda:{index}")
    newer: dict[str, Any] = {"max_version": (1, 0), "copy": False if copy is False else None}
    if to_host and kind != _HOST[0]:
        newer["dl_device"] = _HOST
    try:
        return x.__dlpack__(**request, **newer)
    except TypeError:  # The producer predates DLPack 1.0.
        return x.__dlpack__(**request)


def _has_wide_bools(x: Tensor) -> bool:
    """Other libraries take any byte but 0 for true, and kernels only 1."""
    return bool(np.asarray(x).view(np.uint8).max(initial=0) > 1)


def from_dlpack(x: Any, /, *, device: str | None = None, copy: bool | None = None) -> Tensor:
    """A tensor on the memory of another library's array, or of a DLPack capsule."""
    if isinstance(x, (Tensor, np.ndarray)):
        try:
            return _functions.asarray(x, copy=copy, device=device)
        except ValueError as error:
            raise BufferError(f"from_dlpack: {error}") from None
    is_capsule = type(x).__name__ == "PyCapsule"
    shared = _native.from_capsule(x if is_capsule else _capsule(x, device == "cpu", copy))
    if shared.dtype is _dtypes.bool_ and shared.device == "cpu" and _has_wide_bools(shared):
        if copy is False:
            raise BufferError(
                "from_dlpack: copy is False, and bools other than 0 and 1 need a copy"
            )
        shared = shared.view(_dtypes.uint8) != 0
    return _functions.asarray(shared, copy=copy or None, device=device)
