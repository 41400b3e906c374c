"""The array API's inspection namespace."""

from typing import Any

from tenon import _dtypes, _functions, _runtime
from tenon._dtypes import DType
from tenon._introspection import isdtype


class NamespaceInfo:
    """What `tenon.__array_namespace_info__()` returns. Devices are strings, such as "cuda:0"."""

    def capabilities(self) -> dict[str, Any]:
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 32}

    def default_device(self) -> str:
        return _functions.empty(0).device

    def devices(self) -> tuple[str, ...]:
        ready = [plugin for plugin in _runtime.plugins() if plugin["status"] == "ready"]
        names = [device["name"] for plugin in ready for device in plugin["devices"]]
        return tuple(dict.fromkeys(["cpu", *names]))

    def default_dtypes(self, *, device: str | None = None) -> dict[str, DType]:
        _functions.empty(0, device=device)  # Refuses an unknown device.
        return {
            "real floating": _dtypes.float64,
            "complex floating": _dtypes.complex128,
            "integral": _dtypes.int64,
            "indexing": _dtypes.int64,
        }

    def dtypes(
        self, *, device: str | None = None, kind: str | tuple[str, ...] | None = None
    ) -> dict[str, DType]:
        """The standard's, which lack float16 and bfloat16. A device falls back for any it lacks."""
        _functions.empty(0, device=device)
        return {
            each.name: each
            for each in _dtypes.ALL
            if not each.name.endswith("float16") and (kind is None or isdtype(each, kind))
        }
