"""Schedules of learning rates. Call `step` after each epoch."""

from collections.abc import Mapping

from tenon._native import Tensor
from tenon.nn._backend import native
from tenon.optim._optimizers import Optimizer
from tenon.typing import ArrayLike

__all__ = ["CosineAnnealingLR", "LRScheduler", "StepLR"]


class LRScheduler:
    """What the schedules share."""

    def __init__(self, optimizer: Optimizer) -> None:
        raise TypeError(
            f"{type(self).__name__}: expected StepLR, CosineAnnealingLR or a subclass of one; for "
            "a schedule of your own, set each group's 'lr'"
        )

    def _start(self, optimizer: Optimizer, name: str, period: int, number: float) -> None:
        self.optimizer = optimizer
        self._native = native.schedule(optimizer._native, name, period, float(number))

    def step(self) -> None:
        self._native.step()

    @property
    def last_epoch(self) -> int:
        """The calls of `step` so far."""
        return int(self._native.epoch())

    def get_last_lr(self) -> list[float]:
        return [group["lr"] for group in self.optimizer.param_groups]

    def state_dict(self) -> dict[str, Tensor]:
        """The rates themselves are part of the optimiser's state."""
        return dict(self._native.state_dict())

    def load_state_dict(self, state_dict: Mapping[str, ArrayLike]) -> None:
        self._native.load_state_dict(dict(state_dict))


class StepLR(LRScheduler):
    """Multiplies the rate by `gamma` every `step_size` epochs."""

    def __init__(self, optimizer: Optimizer, step_size: int, gamma: float = 0.1) -> None:
        self._start(optimizer, "StepLR", step_size, gamma)


class CosineAnnealingLR(LRScheduler):
    """Half a cosine, from the initial rate down to `eta_min` after `T_max` epochs."""

    def __init__(self, optimizer: Optimizer, T_max: int, eta_min: float = 0.0) -> None:
        self._start(optimizer, "CosineAnnealingLR", T_max, eta_min)
