"""Clipping gradients, as in `torch.nn.utils`."""

from collections.abc import Iterable

from tenon._native import Tensor
from tenon.nn._backend import native

__all__ = ["clip_grad_norm_", "clip_grad_value_"]


def _listed(parameters: Tensor | Iterable[Tensor]) -> list[Tensor]:
    return [parameters] if isinstance(parameters, Tensor) else list(parameters)


def clip_grad_norm_(
    parameters: Tensor | Iterable[Tensor], max_norm: float, norm_type: float | str = 2.0
) -> Tensor:
    """Scales the gradients so that their joint norm is at most `max_norm`. Returns what it was."""
    norm: Tensor = native.clip_grad_norm(_listed(parameters), float(max_norm), float(norm_type))
    return norm


def clip_grad_value_(parameters: Tensor | Iterable[Tensor], clip_value: float) -> None:
    """Clips each element of the gradients to [-clip_value, clip_value]."""
    native.clip_grad_value(_listed(parameters), float(clip_value))
