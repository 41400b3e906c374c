"""The functions of tenon.nn.functional in plain NumPy, written from their definitions."""

import math

import numpy as np

erf = np.vectorize(math.erf, otypes=[float])


def relu(x):
    return np.maximum(x, 0)


def sigmoid(x):
    return np.exp(-np.logaddexp(0, -x))


def silu(x):
    return x * sigmoid(x)


def gelu(x, approximate="none"):
    if approximate == "tanh":
        return x * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3))) / 2
    return x * (1 + erf(x / math.sqrt(2))) / 2


def log_softmax(x, dim):
    return x - np.logaddexp.reduce(x, dim, keepdims=True)


def softmax(x, dim):
    return np.exp(log_softmax(x, dim))


def linear(x, weight, bias=0):
    return x @ weight.T + bias


def embedding(indices, weight):
    return weight[indices]


def _each(value, count):
    return (value,) * count if np.isscalar(value) else value


def _windows(x, axes, size, stride, padding, dilation, ceil_mode=False):
    """For each output position: the real elements' taps and values, and the padded area."""
    lengths = x.shape[-axes:]
    options = [_each(each, axes) for each in (size, stride or size, padding, dilation)]
    lines = []
    for n, k, s, p, d in zip(lengths, *options, strict=True):
        count = (math.ceil if ceil_mode else math.floor)((n + 2 * p - d * (k - 1) - 1) / s) + 1
        count -= ceil_mode and (count - 1) * s >= n + p
        places = [o * s - p + d * np.arange(k) for o in range(count)]
        lines.append([(i[(i >= 0) & (i < n)], (i >= 0) & (i < n), sum(i < n + p)) for i in places])
    shape = tuple(map(len, lines))
    found = []
    for position in np.ndindex(shape):
        real, taps, spans = zip(
            *(line[o] for line, o in zip(lines, position, strict=True)), strict=True
        )
        found.append((x[(..., *np.ix_(*real))], np.ix_(*taps), math.prod(spans)))
    return shape, found


def _assembled(shape, values):
    return np.stack(values, -1).reshape(values[0].shape + shape)


def _max_pool(axes):
    def pool(x, kernel_size, stride=None, padding=0, dilation=1, ceil_mode=False):
        shape, found = _windows(x, axes, kernel_size, stride, padding, dilation, ceil_mode)
        return _assembled(shape, [part.max(tuple(range(-axes, 0))) for part, _, _ in found])

    return pool


def _avg_pool(axes):
    def pool(x, kernel_size, stride=None, padding=0, ceil_mode=False, count_include_pad=True):
        shape, found = _windows(x, axes, kernel_size, stride, padding, 1, ceil_mode)
        last = tuple(range(-axes, 0))
        means = [p.sum(last) / area if count_include_pad else p.mean(last) for p, _, area in found]
        return _assembled(shape, means)

    return pool


def _adaptive(axes):
    def pool(x, output_size):
        for axis, count in zip(range(-axes, 0), _each(output_size, axes), strict=True):
            n = x.shape[axis]
            spans = [range(k * n // count, math.ceil((k + 1) * n / count)) for k in range(count)]
            x = np.stack([x.take(span, axis).mean(axis) for span in spans], axis)
        return x

    return pool


def _conv(axes):
    def convolve(x, weight, bias=0, stride=1, padding=0, dilation=1, groups=1):
        window = weight.shape[2:]
        if padding == "same":
            totals = [d * (k - 1) for d, k in zip(_each(dilation, axes), window, strict=True)]
            widths = [(0, 0)] * (x.ndim - axes) + [(t // 2, t - t // 2) for t in totals]
            x, padding = np.pad(x, widths), 0
        shape, found = _windows(x, axes, window, stride, padding, dilation)
        values = []
        for part, taps, _ in found:
            part = part.reshape(*x.shape[: -axes - 1], groups, -1)
            filters = weight[(..., *taps)].reshape(groups, len(weight) // groups, -1)
            sums = np.einsum("...gk,gfk->...gf", part, filters)
            values.append(sums.reshape(*part.shape[:-2], -1) + bias)
        return _assembled(shape, values)

    return convolve


max_pool1d, max_pool2d = _max_pool(1), _max_pool(2)
avg_pool1d, avg_pool2d = _avg_pool(1), _avg_pool(2)
adaptive_avg_pool1d, adaptive_avg_pool2d = _adaptive(1), _adaptive(2)
conv1d, conv2d = _conv(1), _conv(2)


def layer_norm(x, normalized_shape, weight=1, bias=0, eps=1e-5):
    axes = tuple(range(-len(normalized_shape), 0))
    spread = np.sqrt(x.var(axes, keepdims=True) + eps)
    return (x - x.mean(axes, keepdims=True)) / spread * weight + bias


def rms_norm(x, normalized_shape, weight=1, eps=2.0**-52):
    axes = tuple(range(-len(normalized_shape), 0))
    return x / np.sqrt((x * x).mean(axes, keepdims=True) + eps) * weight


def batch_norm(x, mean, variance, weight=1, bias=0, training=False, eps=1e-5):
    x = np.moveaxis(x, 1, -1)
    if training:
        mean, variance = x.reshape(-1, x.shape[-1]).mean(0), x.reshape(-1, x.shape[-1]).var(0)
    return np.moveaxis((x - mean) / np.sqrt(variance + eps) * weight + bias, -1, 1)


def scaled_dot_product_attention(query, key, value, attn_mask=0, is_causal=False, scale=None):
    scores = query @ key.swapaxes(-1, -2) * (scale or query.shape[-1] ** -0.5)
    mask = np.tri(*scores.shape[-2:], dtype=bool) if is_causal else np.asarray(attn_mask)
    powers = np.exp(scores) * mask if mask.dtype == bool else np.exp(scores + mask)
    totals = powers.sum(-1, keepdims=True)
    return powers / np.where(totals == 0, 1, totals) @ value


def _reduced(losses, reduction):
    return losses if reduction == "none" else getattr(np, reduction)(losses)


def mse_loss(x, target, reduction="mean"):
    return _reduced((x - target) ** 2, reduction)


def l1_loss(x, target, reduction="mean"):
    return _reduced(abs(x - target), reduction)


def huber_loss(x, target, reduction="mean", delta=1.0):
    d = abs(x - target)
    return _reduced(np.where(d < delta, d * d / 2, delta * (d - delta / 2)), reduction)


def binary_cross_entropy(p, target, weight=1, reduction="mean", pos_weight=1):
    losses = -(pos_weight * target * np.log(p) + (1 - target) * np.log(1 - p))
    return _reduced(weight * losses, reduction)


def binary_cross_entropy_with_logits(x, *others, **options):
    return binary_cross_entropy(sigmoid(x), *others, **options)


def nll_loss(x, target, weight=None, ignore_index=-100, reduction="mean", label_smoothing=0):
    axis = min(1, x.ndim - 1)
    x, has_numbers = np.moveaxis(x, axis, -1), target.dtype.kind != "f"
    count = x.shape[-1]
    weight = np.ones(count) if weight is None else weight
    counts = target != ignore_index if has_numbers else 1
    exact = target[..., None] == np.arange(count) if has_numbers else np.moveaxis(target, axis, -1)
    shares = exact * (1 - label_smoothing) + label_smoothing / count
    losses = -(x * shares * weight).sum(-1) * counts
    if has_numbers and reduction == "mean":
        return losses.sum() / ((exact * weight).sum(-1) * counts).sum()
    return _reduced(losses, reduction)


def cross_entropy(x, *others, **options):
    return nll_loss(log_softmax(x, min(1, x.ndim - 1)), *others, **options)
