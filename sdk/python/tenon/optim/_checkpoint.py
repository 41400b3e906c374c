"""A whole training run in one file. docs/nn.md has the format."""

import os
from collections.abc import Mapping
from typing import Any

from tenon._native import Generator
from tenon.nn import Module, default_generator
from tenon.nn._backend import native
from tenon.optim._optimizers import Optimizer
from tenon.optim.lr_scheduler import LRScheduler


def _parts(
    model: Module,
    optimizer: Optimizer | None,
    scheduler: LRScheduler | None,
    generators: Mapping[str, Generator] | None,
) -> tuple[Any, ...]:
    kinds: list[tuple[str, object, type]] = [("model", model, Module)]
    kinds += [("optimizer", optimizer, Optimizer)] * (optimizer is not None)
    kinds += [("scheduler", scheduler, LRScheduler)] * (scheduler is not None)
    kinds += [(name, each, Generator) for name, each in (generators or {}).items()]
    for name, part, kind in kinds:
        if not isinstance(part, kind):
            raise TypeError(
                f"expected Tenon's {kind.__name__} for '{name}', got {type(part).__name__}"
            )
    held = (each for module in model.modules() for _, each in module._own(Generator))
    return (
        model.state_dict(),
        list({id(each): each for each in (default_generator(), *held)}.values()),
        optimizer and optimizer._native,
        scheduler and scheduler._native,
        dict(generators or {}),
    )


def save_checkpoint(
    file: str | os.PathLike[str],
    model: Module,
    optimizer: Optimizer | None = None,
    scheduler: LRScheduler | None = None,
    *,
    generators: Mapping[str, Generator] | None = None,
    notes: Mapping[str, object] | None = None,
) -> None:
    """Writes one .safetensors file, which appears whole or not at all.

    It also holds the default generator and those that the model has. Notes become strings.
    """
    parts = _parts(model, optimizer, scheduler, generators)
    native.save_checkpoint(os.fspath(file), parts, dict(notes or {}))


def load_checkpoint(
    file: str | os.PathLike[str],
    model: Module,
    optimizer: Optimizer | None = None,
    scheduler: LRScheduler | None = None,
    *,
    generators: Mapping[str, Generator] | None = None,
) -> dict[str, str]:
    """Restores the parts that are given, and returns the notes. An error changes nothing."""
    parts = _parts(model, optimizer, scheduler, generators)
    return dict(native.load_checkpoint(os.fspath(file), parts))
