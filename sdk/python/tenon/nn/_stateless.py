"""Layers without variables. Each calls a function with its own fields as the keywords."""

import dataclasses
from collections.abc import Callable
from typing import Any, ClassVar, dataclass_transform

from tenon._functions import asarray
from tenon._native import Generator, Tensor
from tenon.nn import functional as F
from tenon.nn._layers import Size
from tenon.nn._module import Module


@dataclass_transform(eq_default=False)
class Stateless(Module):
    _function: ClassVar[Callable[..., Tensor]]
    _keywords: ClassVar[tuple[str, ...]]

    def __init_subclass__(cls, function: Callable[..., Tensor] | None = None) -> None:
        # A user's subclass names no function, and keeps its own constructor.
        if function is not None:
            fields = dataclasses.fields(dataclasses.dataclass(eq=False, repr=False)(cls))  # type: ignore[arg-type]
            cls._function = staticmethod(function)
            # Fusion does what `inplace` is for, without a write.
            cls._keywords = tuple(field.name for field in fields if field.name != "inplace")

    def __post_init__(self) -> None:
        Module.__init__(self)
        for name in self._keywords:
            if name.endswith("weight") and getattr(self, name) is not None:
                setattr(self, name, asarray(getattr(self, name)))
                self._is_saved = {**self._is_saved, name: True}

    def forward(self, *inputs: Any, **named: Any) -> Tensor:
        for name in self._keywords:
            named[name] = getattr(self, name)
        return type(self)._function(*inputs, **named)


class Identity(Module):
    """Returns its input. It takes any arguments, so that it can stand in for another layer."""

    def __init__(self, *arguments: object, **keywords: object) -> None:
        super().__init__()

    def forward(self, input: Any) -> Any:
        return input


class Dropout(Module):
    """Draws from the default generator, unless it is given one."""

    def __init__(
        self, p: float = 0.5, inplace: bool = False, *, generator: Generator | None = None
    ) -> None:
        super().__init__()
        if not 0 <= p <= 1:
            raise ValueError(f"Dropout: expected p from 0 to 1, got {p}")
        self.p, self.generator = p, generator

    def forward(self, input: Any) -> Tensor:
        return F.dropout(input, self.p, self.training, generator=self.generator)


class ReLU(Stateless, function=F.relu):
    inplace: bool = False


class SiLU(Stateless, function=F.silu):
    inplace: bool = False


class GELU(Stateless, function=F.gelu):
    approximate: str = "none"


class Sigmoid(Stateless, function=F.sigmoid):
    pass


class Tanh(Stateless, function=F.tanh):
    pass


class Softmax(Stateless, function=F.softmax):
    dim: int = -1


class LogSoftmax(Stateless, function=F.log_softmax):
    dim: int = -1


class Flatten(Stateless, function=F.flatten_axes):
    start_dim: int = 1
    end_dim: int = -1


class MaxPool1d(Stateless, function=F.max_pool1d):
    kernel_size: Size
    stride: Size | None = None
    padding: Size = 0
    dilation: Size = 1
    _: dataclasses.KW_ONLY
    ceil_mode: bool = False


class MaxPool2d(Stateless, function=F.max_pool2d):
    kernel_size: Size
    stride: Size | None = None
    padding: Size = 0
    dilation: Size = 1
    _: dataclasses.KW_ONLY
    ceil_mode: bool = False


class AvgPool1d(Stateless, function=F.avg_pool1d):
    kernel_size: Size
    stride: Size | None = None
    padding: Size = 0
    ceil_mode: bool = False
    count_include_pad: bool = True


class AvgPool2d(Stateless, function=F.avg_pool2d):
    kernel_size: Size
    stride: Size | None = None
    padding: Size = 0
    ceil_mode: bool = False
    count_include_pad: bool = True


class AdaptiveAvgPool1d(Stateless, function=F.adaptive_avg_pool1d):
    output_size: Size


class AdaptiveAvgPool2d(Stateless, function=F.adaptive_avg_pool2d):
    output_size: Size
