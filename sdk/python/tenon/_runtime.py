"""The runtime: its configuration, the choice of backend, and what ran where."""

import contextlib
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from _tenon_entry import announced_plugins
from tenon import _native
from tenon._errors import PluginError
from tenon._native import Tensor
from tenon.typing import ArrayLike


class Config:
    """The type of `tenon.config`."""

    __slots__ = ()

    @property
    def backend(self) -> str:
        """The backend for all threads and all tensors that are not tied to one, or "auto"."""
        return _native.selected_backend()

    @backend.setter
    def backend(self, name: str) -> None:
        _native.select_backend(name)

    @property
    def use_gpu(self) -> bool:
        """Whether `backend` names a GPU. True picks the best one, and False the CPU."""
        return self.backend != "auto" and _native.describe_backend(None)[1] != "cpu"

    @use_gpu.setter
    def use_gpu(self, wanted: bool) -> None:
        if not wanted:
            self.backend = "cpu"
        elif not self.use_gpu:
            self.backend = _best_gpu()

    @property
    def file(self) -> str | None:
        """The global.yaml that was read."""
        return os.fsdecode(_native.config_file()) or None

    @property
    def settings(self) -> dict[str, Any]:
        """Each value as it was loaded, by keys such as "routing.on_fallback"."""
        return {key: json.loads(value) for key, value in _native.settings().items()}

    def load(
        self,
        file: str | os.PathLike[str] | None = None,
        settings: Mapping[str, object] | None = None,
    ) -> None:
        """Starts a new runtime from a global.yaml, by default the usual one, and then `settings`.

        Older tensors stay in the old runtime, and do not mix with newer ones.
        """
        texts = {key: json.dumps(value) for key, value in (settings or {}).items()}
        announced = [os.fsencode(path) for path in announced_plugins()]
        _native.start(None if file is None else os.fsencode(file), announced, texts)

    def __repr__(self) -> str:
        return f"<tenon.config: backend={self.backend!r}, file={self.file!r}>"


def _best_gpu() -> str:
    found = plugins()
    ranked = [
        (not device["capabilities"].get("software", False), plugin["priority"], plugin["name"])
        for plugin in found
        for device in plugin["devices"]
        if plugin["status"] == "ready" and device["name"] != "cpu"
    ]
    if not ranked:
        reasons = "".join(f"; {each['name']}: {each['reason']}" for each in found if each["reason"])
        raise PluginError(f"use_gpu: no backend has a GPU here{reasons}")
    return str(max(ranked)[2])


config = Config()
config.load()


@contextlib.contextmanager
def use(name: str) -> Iterator[None]:
    """Sends this thread's calls to a backend, in a `with` block or in a function that it decorates.

    Tensors that are tied to another backend stay there.
    """
    _native.enter_scope(name)
    try:
        yield
    finally:
        _native.leave_scope()


def plugins() -> list[dict[str, Any]]:
    """Every backend with its status and devices, as `tenon info --json` lists them."""
    found: list[dict[str, Any]] = json.loads(_native.plugins())["plugins"]
    return found


def stats() -> dict[str, Any]:
    """What ran where: counters by name under "backends", and a list under "fallbacks"."""
    counters: dict[str, Any] = json.loads(_native.stats())
    return counters


def reset_stats() -> None:
    """Sets the counters to zero."""
    _native.reset_stats()


def rescan() -> None:
    """Loads the plugins that have come into the plugin folders since the import."""
    _native.rescan()


def synchronize() -> None:
    """Waits for the work that is queued on every device. Deferred tensors stay deferred."""
    _native.synchronize()


def empty_cache() -> None:
    """Gives pooled memory back to the system."""
    _native.empty_cache()


def invoke(name: str, *inputs: ArrayLike, attributes: Sequence[float] = ()) -> Tensor:
    """Runs an op that a plugin has added."""
    return _native.invoke(name, [Tensor(each) for each in inputs], list(attributes))
