"""Calls of tenon.nn.functional, which read the same for PyTorch and for nn_formulas.py."""

from typing import NamedTuple

import numpy as np
import pytest

import tenon

random = np.random.default_rng(8)


class Trained(NamedTuple):
    """An argument whose gradient is wanted."""

    values: np.ndarray


class Case(NamedTuple):
    name: str
    arguments: tuple
    options: dict

    def call(self, module, convert, trained=None):
        """The result, and the Trained arguments as `convert(array, True)` made them."""
        leaves = []

        def passed(value):
            if isinstance(value, Trained):
                values = value.values if trained is None else trained[len(leaves)]
                leaves.append(convert(values, True))
                return leaves[-1]
            return convert(value, False) if isinstance(value, np.ndarray) else value

        arguments = [passed(each) for each in self.arguments]
        options = {key: passed(each) for key, each in self.options.items()}
        return getattr(module, self.name)(*arguments, **options), leaves


def to_tenon(values, is_trained=False, dtype=None):
    dtype = dtype if values.dtype.kind == "f" else None
    return tenon.array(values, dtype=dtype).requires_grad_(is_trained)


def normal(*shape):
    return Trained(random.standard_normal(shape))


def unit(*shape):
    return random.uniform(0.05, 0.95, shape)


def classes(count, *shape):
    return random.integers(0, count, shape)


def case(name, *arguments, everywhere=False, **options):
    marks = [pytest.mark.every_backend] if everywhere else []
    words = [f"{k}={v}" if np.isscalar(v) else k for k, v in options.items()]
    return pytest.param(Case(name, arguments, options), id="-".join([name, *words]), marks=marks)


SOME_KEYS = random.random((4, 5)) < 0.6
SOME_KEYS[1] = False
SOME_IGNORED = np.array([2, 0, 3, 2, 1, 4])

CASES = [
    *(case(name, normal(3, 5)) for name in ("relu", "sigmoid", "silu")),
    case("gelu", normal(3, 5), everywhere=True),
    case("gelu", normal(3, 5), approximate="tanh"),
    # From 64 KiB, work is deferred and fused.
    *(case(name, normal(260, 64)) for name in ("relu", "sigmoid", "silu", "gelu")),
    *(
        case(name, normal(3, 4, 5), dim=d)
        for name in ("softmax", "log_softmax")
        for d in (0, 1, -1)
    ),
    *(case(name, normal(260, 64), dim=1) for name in ("softmax", "log_softmax")),
    case("linear", normal(4, 3), normal(5, 3), normal(5)),
    case("linear", normal(3), normal(5, 3)),
    case("linear", normal(2, 40, 3), normal(64, 3), normal(64)),
    case("embedding", classes(5, 3, 4), normal(5, 3)),
    case("conv1d", normal(2, 4, 9), normal(6, 2, 3), normal(6), stride=2, padding=1, groups=2),
    case("conv1d", normal(2, 9), normal(3, 2, 4), padding="same"),
    case("conv2d", normal(2, 3, 6, 5), normal(4, 3, 3, 2), normal(4), padding=(1, 0), dilation=2),
    case("conv2d", normal(3, 6, 5), normal(4, 3, 2, 3), normal(4), padding="same", dilation=(3, 1)),
    case("max_pool1d", normal(2, 3, 11), 3, stride=2, padding=1),
    case("max_pool1d", normal(3, 25), 12, ceil_mode=True),
    case("max_pool2d", normal(2, 3, 6, 7), 2, everywhere=True),
    case("max_pool2d", normal(8, 9, 16, 16), 2),
    case("max_pool2d", normal(8, 9, 16, 16), 3, stride=2, padding=1),
    case("max_pool2d", normal(3, 7, 8), (2, 3), stride=(1, 2), dilation=2, ceil_mode=True),
    case("max_pool2d", normal(2, 2, 9, 9), (4, 3), stride=2, padding=(2, 1), dilation=(1, 2)),
    case("max_pool2d", normal(2, 2, 5, 5), 2, padding=1, ceil_mode=True),
    case("max_pool2d", normal(2, 2, 5, 5), 1, stride=2),
    case("avg_pool1d", normal(2, 3, 11), 3, stride=2, padding=1, count_include_pad=False),
    case("avg_pool1d", normal(3, 25), 12, ceil_mode=True),
    case("avg_pool2d", normal(8, 9, 16, 16), 2),
    case("avg_pool2d", normal(2, 3, 7, 7), 2),
    case("avg_pool2d", normal(2, 3, 7, 7), 2, stride=3),
    case("avg_pool2d", normal(2, 3, 8, 7), 3, stride=2, padding=1, ceil_mode=True),
    case("avg_pool2d", normal(3, 8, 7), (4, 3), 2, 1, True, count_include_pad=False),
    case("adaptive_avg_pool1d", normal(2, 3, 10), 4),
    *(case("adaptive_avg_pool2d", normal(2, 3, 6, 7), size) for size in (1, (3, 2), (8, 7))),
    case("layer_norm", normal(3, 5), (5,), normal(5), normal(5), everywhere=True),
    case("layer_norm", normal(2, 3, 4), (3, 4), eps=0.1),
    case("layer_norm", normal(2, 40, 64), (64,), normal(64), normal(64)),
    case("rms_norm", normal(3, 5), (5,), normal(5)),
    case("rms_norm", normal(70, 8, 8), (8, 8), eps=0.1),
    case("batch_norm", normal(6, 3), None, None, training=True),
    case("batch_norm", normal(4, 3, 5), unit(3), unit(3), normal(3), normal(3), training=True),
    case("batch_norm", normal(9, 8, 8, 8), None, None, normal(8), normal(8), training=True),
    case("batch_norm", normal(4, 3, 2, 2), unit(3), unit(3), normal(3), normal(3), eps=0.1),
    *(
        case("scaled_dot_product_attention", normal(2, 4, 3), normal(2, 5, 3), normal(2, 5, 6), **o)
        for o in ({"scale": 0.3}, {"is_causal": True}, {"attn_mask": SOME_KEYS})
    ),
    case(
        "scaled_dot_product_attention",
        *(normal(2, 3, 30, 4) for _ in range(3)),
        attn_mask=normal(2, 1, 1, 30),
    ),
    *(
        case(name, normal(4, 3), normal(4, 3), reduction=reduction)
        for name in ("mse_loss", "l1_loss", "huber_loss")
        for reduction in ("none", "mean", "sum")
    ),
    case("huber_loss", normal(260, 64), normal(260, 64), delta=0.5),
    case("binary_cross_entropy", Trained(unit(4, 3)), Trained(unit(4, 3)), unit(3)),
    case("binary_cross_entropy_with_logits", normal(4, 3), Trained(unit(4, 3)), reduction="none"),
    case(
        "binary_cross_entropy_with_logits",
        *(normal(4, 3), Trained(unit(4, 3)), unit(4, 1)),
        pos_weight=3 * unit(3),
    ),
    case("cross_entropy", normal(6, 5), classes(5, 6), everywhere=True),
    case("cross_entropy", normal(5), np.array(3)),
    case("cross_entropy", normal(260, 64), classes(64, 260), label_smoothing=0.1),
    *(
        case(name, normal(6, 5), SOME_IGNORED, weight=weight, ignore_index=2, reduction=reduction)
        for name in ("nll_loss", "cross_entropy")
        for reduction in ("none", "mean", "sum")
        for weight in (None, unit(5))
    ),
    case("cross_entropy", normal(6, 5), SOME_IGNORED, unit(5), ignore_index=2, label_smoothing=0.2),
    case("cross_entropy", normal(2, 5, 3, 4), classes(5, 2, 3, 4), unit(5), reduction="none"),
    case("cross_entropy", normal(2, 5, 3), Trained(unit(2, 5, 3)), unit(5), label_smoothing=0.2),
    case("cross_entropy", normal(6, 5), unit(6, 5), reduction="none"),
]
