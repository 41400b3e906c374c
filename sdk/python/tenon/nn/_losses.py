"""The losses of `tenon.nn.functional` as modules. Weights are buffers."""

from dataclasses import KW_ONLY

from tenon.nn import functional as F
from tenon.nn._stateless import Stateless
from tenon.typing import ArrayLike


class MSELoss(Stateless, function=F.mse_loss):
    _: KW_ONLY
    reduction: str = "mean"


class L1Loss(Stateless, function=F.l1_loss):
    _: KW_ONLY
    reduction: str = "mean"


class HuberLoss(Stateless, function=F.huber_loss):
    reduction: str = "mean"
    delta: float = 1.0


class BCELoss(Stateless, function=F.binary_cross_entropy):
    weight: ArrayLike | None = None
    _: KW_ONLY
    reduction: str = "mean"


class BCEWithLogitsLoss(Stateless, function=F.binary_cross_entropy_with_logits):
    weight: ArrayLike | None = None
    _: KW_ONLY
    reduction: str = "mean"
    pos_weight: ArrayLike | None = None


class NLLLoss(Stateless, function=F.nll_loss):
    weight: ArrayLike | None = None
    _: KW_ONLY
    ignore_index: int = -100
    reduction: str = "mean"


class CrossEntropyLoss(Stateless, function=F.cross_entropy):
    weight: ArrayLike | None = None
    _: KW_ONLY
    ignore_index: int = -100
    reduction: str = "mean"
    label_smoothing: float = 0.0
