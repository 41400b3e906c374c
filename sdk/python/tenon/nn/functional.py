"""What layers compute, as in `torch.nn.functional`."""

from tenon._functions import asarray, tanh
from tenon._native import Generator, Tensor
from tenon.nn import _functions
from tenon.nn._functions import (
    adaptive_avg_pool1d,
    adaptive_avg_pool2d,
    avg_pool1d,
    avg_pool2d,
    batch_norm,
    binary_cross_entropy,
    binary_cross_entropy_with_logits,
    conv1d,
    conv2d,
    cross_entropy,
    embedding,
    flatten_axes,
    gelu,
    huber_loss,
    l1_loss,
    layer_norm,
    linear,
    log_softmax,
    max_pool1d,
    max_pool2d,
    mse_loss,
    nll_loss,
    relu,
    rms_norm,
    sigmoid,
    silu,
    softmax,
)
from tenon.nn._random import default_generator
from tenon.typing import ArrayLike

__all__ = [
    "adaptive_avg_pool1d",
    "adaptive_avg_pool2d",
    "avg_pool1d",
    "avg_pool2d",
    "batch_norm",
    "binary_cross_entropy",
    "binary_cross_entropy_with_logits",
    "conv1d",
    "conv2d",
    "cross_entropy",
    "dropout",
    "embedding",
    "flatten_axes",
    "gelu",
    "huber_loss",
    "l1_loss",
    "layer_norm",
    "linear",
    "log_softmax",
    "max_pool1d",
    "max_pool2d",
    "mse_loss",
    "nll_loss",
    "relu",
    "rms_norm",
    "scaled_dot_product_attention",
    "sigmoid",
    "silu",
    "softmax",
    "tanh",
]


def dropout(
    input: ArrayLike,
    p: float = 0.5,
    training: bool = True,
    inplace: bool = False,
    *,
    generator: Generator | None = None,
) -> Tensor:
    """In training, each element is 0 with probability p, and otherwise divided by 1 - p."""
    if not training:
        return asarray(input)
    return _functions.dropout(input, p, generator or default_generator(), inplace)


def scaled_dot_product_attention(
    query: ArrayLike,
    key: ArrayLike,
    value: ArrayLike,
    attn_mask: ArrayLike | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    scale: float | None = None,
    *,
    generator: Generator | None = None,
) -> Tensor:
    """softmax(query @ key.T * scale + mask) @ value. Bools are true where a query may attend."""
    return _functions.scaled_dot_product_attention(
        query, key, value, attn_mask, dropout_p, is_causal, scale, generator or default_generator()
    )
