"""The BackendBase protocol."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from tenon import _functions, _native, fft, linalg
from tenon._native import Generator, Tensor
from tenon.typing import ArrayLike, DTypeLike, ShapeLike


class Backend:
    """One that was asked for by name runs each call itself, and its results are tied to it."""

    def __init__(self, name: str | None = None) -> None:
        self._target = None
        if name is not None and name.lower() != "auto":
            backend, device, _ = _native.describe_backend(name)
            self._target = backend if device == "cpu" else device

    def backend_name(self) -> str:
        return _native.describe_backend(self._target)[0]

    def device(self) -> str:
        return _native.describe_backend(self._target)[1]

    def capabilities(self) -> dict[str, Any]:
        return dict(json.loads(_native.describe_backend(self._target)[2]))

    def array(self, obj: ArrayLike, dtype: DTypeLike | None = None) -> Tensor:
        """Always a copy."""
        return _functions.array(obj, dtype, device=self._target)

    def asarray(self, obj: ArrayLike, dtype: DTypeLike | None = None) -> Tensor:
        """No copy, where that is possible."""
        return _functions.asarray(obj, dtype, device=self._target)

    def zeros(self, shape: ShapeLike, dtype: DTypeLike | None = None) -> Tensor:
        return _functions.zeros(shape, dtype, device=self._target)

    def empty(self, shape: ShapeLike, dtype: DTypeLike | None = None) -> Tensor:
        return _functions.empty(shape, dtype, device=self._target)

    def empty_like(self, x: ArrayLike) -> Tensor:
        return _functions.empty_like(self.asarray(x))

    def copy(self, x: ArrayLike) -> Tensor:
        return _functions.copy(self.asarray(x))

    def einsum(self, subscripts: str, *operands: ArrayLike) -> Tensor:
        result: Tensor = _functions.einsum(subscripts, *map(self.asarray, operands))
        return result

    def concatenate(self, arrays: Iterable[ArrayLike], axis: int = -1) -> Tensor:
        """The protocol's default axis is the last, unlike that of `tenon.concatenate`."""
        return _functions.concatenate([self.asarray(each) for each in arrays], axis)

    def stack(self, arrays: Iterable[ArrayLike], axis: int = 0) -> Tensor:
        return _functions.stack([self.asarray(each) for each in arrays], axis)

    def cholesky(self, a: ArrayLike) -> Tensor:
        return linalg.cholesky(self.asarray(a))

    def rng(self, seed: int | None = None) -> Generator:
        return _functions.rng(seed)

    def spawn_rngs(self, master_seed: int, n: int) -> list[Generator]:
        return list(_functions.spawn_rngs(master_seed, n))

    def randn(
        self,
        rng: Generator | Sequence[Generator],
        shape: ShapeLike,
        dtype: DTypeLike | None = None,
    ) -> Tensor:
        """With a list of generators, each draws one row."""
        return _functions.randn(rng, shape, dtype, device=self._target)

    def real(self, x: ArrayLike) -> Tensor:
        return self.asarray(x).real

    def imag(self, x: ArrayLike) -> Tensor:
        return self.asarray(x).imag

    def abs(self, x: ArrayLike) -> Tensor:
        return abs(self.asarray(x))

    def mean(self, x: ArrayLike, axis: ShapeLike | None = None) -> Tensor:
        return _functions.mean(self.asarray(x), axis)

    def fft(self, x: ArrayLike, axis: int = -1, norm: str | None = None) -> Tensor:
        return fft.fft(self.asarray(x), axis=axis, norm=norm)

    def fftfreq(self, n: int, d: float = 1.0) -> Tensor:
        return fft.fftfreq(n, d, device=self._target)

    def to_device(self, x: ArrayLike, device: str | None = None) -> Tensor:
        """To a device such as "cpu" or "cuda:1"; by default this backend's own."""
        return _functions.to_backend(x, device or self._target or self.device())

    def __repr__(self) -> str:
        return f"tenon.get_backend({self._target!r})"


def get_backend(name: str | None = None) -> Backend:
    """By name, alias or device; by default whichever `tenon.config.backend` names at each call.

    Raises ConfigError for an unknown name, and PluginError if that backend is unavailable.
    """
    return Backend(name)
