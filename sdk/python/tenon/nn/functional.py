"""What layers compute, as in `torch.nn.functional`."""

from tenon._functions import asarray
from tenon._functions import tanh as tanh
from tenon._native import Generator, Tensor
from tenon.nn import _functions
from tenon.nn._functions import adaptive_avg_pool1d as adaptive_avg_pool1d
from tenon.nn._functions import adaptive_avg_pool2d as adaptive_avg_pool2d
from tenon.nn._functions import avg_pool1d as avg_pool1d
from tenon.nn._functions import avg_pool2d as avg_pool2d
from tenon.nn._functions import batch_norm as batch_norm
from tenon.nn._functions import binary_cross_entropy as binary_cross_entropy
from tenon.nn._functions import binary_cross_entropy_with_logits as binary_cross_entropy_with_logits
from tenon.nn._functions import conv1d as conv1d
from tenon.nn._functions import conv2d as conv2d
from tenon.nn._functions import cross_entropy as cross_entropy
from tenon.nn._functions import embedding as embedding
from tenon.nn._functions import flatten_axes as flatten_axes
from tenon.nn._functions import gelu as gelu
from tenon.nn._functions import huber_loss as huber_loss
from tenon.nn._functions import l1_loss as l1_loss
from tenon.nn._functions import layer_norm as layer_norm
from tenon.nn._functions import linear as linear
from tenon.nn._functions import log_softmax as log_softmax
from tenon.nn._functions import max_pool1d as max_pool1d
from tenon.nn._functions import max_pool2d as max_pool2d
from tenon.nn._functions import mse_loss as mse_loss
from tenon.nn._functions import nll_loss as nll_loss
from tenon.nn._functions import relu as relu
from tenon.nn._functions import rms_norm as rms_norm
from tenon.nn._functions import sigmoid as sigmoid
from tenon.nn._functions import silu as silu
from tenon.nn._functions import softmax as softmax
from tenon.nn._random import default_generator
from tenon.typing import ArrayLike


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
