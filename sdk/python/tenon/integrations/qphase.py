"""QPhase's backend `tenon`. Importing this needs QPhase."""

import math
from collections.abc import Sequence
from typing import Any, ClassVar, Literal

from pydantic import ConfigDict, Field
from qphase.backend.base import BackendConfigBase

import tenon
from tenon import Generator, Tensor
from tenon.typing import ArrayLike, DTypeLike, ShapeLike

__all__ = ["TenonBackend", "TenonConfig"]


class TenonConfig(BackendConfigBase):  # type: ignore[misc]
    """The keys under `backend: tenon:` in a job."""

    # A misspelt key would otherwise leave the job on the wrong device, in silence.
    model_config = ConfigDict(extra="forbid")

    backend: str | None = Field(
        default=None,
        description="A backend of Tenon's, such as cpu-tbb, cuda or vulkan-compute. "
        "By default Tenon's own configuration chooses",
    )
    float_dtype: Literal["float64", "float32"] = Field(
        default="float64", description="The precision of the state, the noise and the results"
    )
    optimize_einsum: bool = Field(
        default=True, description="As for the numpy backend, but Tenon always optimises"
    )


def _target_of(config: TenonConfig) -> str | None:
    """The one name that stands for the backend and the device together."""
    name = None if config.backend is None or config.backend.lower() == "auto" else config.backend
    device: str | None = config.device
    if name is None or device is None:
        return name or device
    named = tenon.get_backend(name)
    if named.device() == device:
        return name
    if tenon.get_backend(device).backend_name() != named.backend_name():
        raise ValueError(f"the backend {named.backend_name()} has no device {device!r}")
    return device


class TenonBackend(tenon.Backend):
    """Tenon's BackendBase, with what QPhase's protocol adds to it."""

    name: ClassVar[str] = "tenon"
    description: ClassVar[str] = "Tenon's tensors, on the CPU, CUDA, Vulkan or any other plugin."
    config_schema: ClassVar[type[TenonConfig]] = TenonConfig

    def __init__(self, config: TenonConfig | None = None, **kwargs: Any) -> None:
        self.config = TenonConfig(**kwargs) if config is None else config
        super().__init__(_target_of(self.config))
        self._real = tenon.dtype(self.config.float_dtype)
        self._complex = tenon.promote_types(self._real, tenon.complex64)

    def _precise(self, dtype: DTypeLike | None) -> DTypeLike:
        """Python's own types name no precision, so they get the configured one."""
        if dtype is None or dtype is float:
            return self._real
        return self._complex if dtype is complex else dtype

    def array(self, obj: ArrayLike, dtype: DTypeLike | None = None) -> Tensor:
        return super().array(self.asarray(obj, dtype))

    def asarray(self, obj: ArrayLike, dtype: DTypeLike | None = None) -> Tensor:
        if dtype is not None:
            return super().asarray(obj, self._precise(dtype))
        if type(obj) is Tensor:  # A dozen times in each step of an integrator.
            return obj if self._target is None else obj.to_backend(self._target)
        x = super().asarray(obj)
        if self._real is tenon.float64 or x.dtype.kind not in "fc" or hasattr(obj, "dtype"):
            return x
        return x.astype(self._real if x.dtype.kind == "f" else self._complex)

    def zeros(self, shape: ShapeLike, dtype: DTypeLike | None = None) -> Tensor:
        return super().zeros(shape, self._precise(dtype))

    def empty(self, shape: ShapeLike, dtype: DTypeLike | None = None) -> Tensor:
        return super().empty(shape, self._precise(dtype))

    def arange(
        self, start: float, stop: float | None = None, step: float = 1, dtype: Any = None
    ) -> Tensor:
        return self.asarray(tenon.arange(start, stop, step, device=self._target), dtype)

    def randn(
        self,
        rng: Generator | Sequence[Generator] | None,
        shape: ShapeLike,
        dtype: DTypeLike | None = None,
    ) -> Tensor:
        """With a list of generators, each draws one trajectory's row. None draws entropy."""
        return super().randn(tenon.rng() if rng is None else rng, shape, self._precise(dtype))

    normal = randn

    @property
    def pi(self) -> float:
        return math.pi

    def expand_dims(self, x: ArrayLike, axis: int) -> Tensor:
        return tenon.expand_dims(self.asarray(x), axis)

    def repeat(self, x: ArrayLike, repeats: int, axis: int | None = None) -> Tensor:
        return tenon.repeat(self.asarray(x), repeats, axis=axis)

    def isnan(self, x: ArrayLike) -> Tensor:
        return tenon.isnan(self.asarray(x))

    # The protocol of QPhase 1.0.0 ends here. Its development version has these too.

    def sqrt(self, x: ArrayLike) -> Tensor:
        return tenon.sqrt(self.asarray(x))

    def clip(
        self, x: ArrayLike, a_min: ArrayLike | None = None, a_max: ArrayLike | None = None
    ) -> Tensor:
        return tenon.clip(self.asarray(x), a_min, a_max)

    def where(self, condition: ArrayLike, x: ArrayLike, y: ArrayLike) -> Tensor:
        result: Tensor = tenon.where(self.asarray(condition), x, y)
        return result

    def std(self, x: ArrayLike, axis: ShapeLike | None = None, ddof: float = 0) -> Tensor:
        return tenon.std(self.asarray(x), axis, ddof=ddof)

    def matmul(self, a: ArrayLike, b: ArrayLike) -> Tensor:
        return self.asarray(a) @ self.asarray(b)

    def tensordot(self, a: ArrayLike, b: ArrayLike, axes: Any = 2) -> Tensor:
        return tenon.tensordot(self.asarray(a), self.asarray(b), axes=axes)

    def solve(self, a: ArrayLike, b: ArrayLike) -> Tensor:
        return tenon.linalg.solve(self.asarray(a), self.asarray(b))

    def fftshift(self, x: ArrayLike, axes: ShapeLike | None = None) -> Tensor:
        return tenon.fft.fftshift(self.asarray(x), axes=axes)

    def histogram(self, x: ArrayLike, *args: Any, **kwargs: Any) -> Any:
        """With NumPy's arguments and results."""
        return tenon.histogram(self.asarray(x), *args, **kwargs)

    def histogram2d(self, x: ArrayLike, y: ArrayLike, *args: Any, **kwargs: Any) -> Any:
        """With NumPy's arguments and results."""
        return tenon.histogram2d(self.asarray(x), self.asarray(y), *args, **kwargs)

    def __repr__(self) -> str:
        return f"TenonBackend({self.config!r})"
