"""The layers that have variables, with PyTorch's constructors."""

from collections.abc import Sequence
from typing import Any, ClassVar

from tenon import _dtypes
from tenon._introspection import shape
from tenon._native import Tensor
from tenon.nn import functional as F
from tenon.nn._backend import native
from tenon.nn._module import Module, Parameter
from tenon.nn._random import default_generator
from tenon.typing import ArrayLike, DTypeLike

Size = int | Sequence[int]


def _builder(device: str | None, dtype: DTypeLike | None) -> Any:
    dtype = _dtypes.float32 if dtype is None else _dtypes.dtype(dtype)
    return native.builder(default_generator(), dtype, str(device or ""))


def _lengths(size: Size, count: int = 1) -> tuple[int, ...]:
    return tuple(size) if isinstance(size, Sequence) else (size,) * count


class _Layer(Module):
    weight: Parameter
    bias: Parameter

    def _take(self, variables: tuple[dict[str, Tensor], dict[str, Tensor]], *others: str) -> None:
        """Adopts a native layer's parameters and buffers. `others` that it lacks are None."""
        parameters, buffers = variables
        for path, value in parameters.items():
            child, _, name = path.rpartition(".")
            setattr(getattr(self, child) if child else self, name, Parameter(value))
        for name, value in buffers.items():
            self.register_buffer(name, value)
        for name in others:
            vars(self).setdefault(name, None)


class Linear(_Layer):
    """`input @ weight.T + bias`."""

    def __init__(
        self,
        in_features: int,
        out_features: int,
        bias: bool = True,
        device: str | None = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        super().__init__()
        self.in_features, self.out_features = in_features, out_features
        builder = _builder(device, dtype)
        self._take(native.linear(builder, in_features, out_features, bool(bias)), "bias")

    def forward(self, input: ArrayLike) -> Tensor:
        return F.linear(input, self.weight, self.bias)


class _Conv(_Layer):
    _axes: ClassVar[int]

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Size,
        stride: Size = 1,
        padding: Size | str = 0,
        dilation: Size = 1,
        groups: int = 1,
        bias: bool = True,
        padding_mode: str = "zeros",
        device: str | None = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        super().__init__()
        if padding_mode != "zeros":
            raise ValueError(
                f"{type(self).__name__}: expected the padding_mode 'zeros', got {padding_mode!r}; "
                "for another, call tenon.pad first"
            )
        axes = self._axes
        self.in_channels, self.out_channels = in_channels, out_channels
        self.kernel_size, self.stride = _lengths(kernel_size, axes), _lengths(stride, axes)
        self.padding = padding if isinstance(padding, str) else _lengths(padding, axes)
        self.dilation, self.groups = _lengths(dilation, axes), groups
        sizes = (axes, in_channels, out_channels, self.kernel_size, groups)
        self._take(native.conv(_builder(device, dtype), *sizes, bool(bias)), "bias")

    def forward(self, input: ArrayLike) -> Tensor:
        convolve = F.conv1d if self._axes == 1 else F.conv2d
        return convolve(
            input, self.weight, self.bias, self.stride, self.padding, self.dilation, self.groups
        )


class Conv1d(_Conv):
    """Filters that slide along (batch, channels, length)."""

    _axes = 1


class Conv2d(_Conv):
    """Filters that slide over (batch, channels, height, width)."""

    _axes = 2


class Embedding(_Layer):
    """A row of weights for each index. The row `padding_idx` starts as zeros and is not trained."""

    def __init__(
        self,
        num_embeddings: int,
        embedding_dim: int,
        padding_idx: int | None = None,
        *,
        device: str | None = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        super().__init__()
        self.num_embeddings, self.embedding_dim = num_embeddings, embedding_dim
        self.padding_idx = padding_idx
        builder = _builder(device, dtype)
        self._take(native.embedding(builder, num_embeddings, embedding_dim, padding_idx))

    def forward(self, input: ArrayLike) -> Tensor:
        return F.embedding(input, self.weight, self.padding_idx)


class LayerNorm(_Layer):
    """Gives the last axes mean 0 and variance 1, and then a weight and a bias."""

    def __init__(
        self,
        normalized_shape: Size,
        eps: float = 1e-5,
        elementwise_affine: bool = True,
        bias: bool = True,
        device: str | None = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        super().__init__()
        self.normalized_shape, self.eps = _lengths(normalized_shape), eps
        options = (self.normalized_shape, bool(elementwise_affine), bool(bias))
        self._take(native.layer_norm(_builder(device, dtype), *options), "weight", "bias")

    def forward(self, input: ArrayLike) -> Tensor:
        return F.layer_norm(input, self.normalized_shape, self.weight, self.bias, self.eps)


class RMSNorm(_Layer):
    """Gives the last axes mean square 1, and then a weight."""

    def __init__(
        self,
        normalized_shape: Size,
        eps: float | None = None,
        elementwise_affine: bool = True,
        device: str | None = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        super().__init__()
        self.normalized_shape, self.eps = _lengths(normalized_shape), eps
        options = (self.normalized_shape, bool(elementwise_affine))
        self._take(native.rms_norm(_builder(device, dtype), *options), "weight")

    def forward(self, input: ArrayLike) -> Tensor:
        return F.rms_norm(input, self.normalized_shape, self.weight, self.eps)


class _BatchNorm(_Layer):
    _ranks: ClassVar[tuple[int, ...]]
    running_mean: Tensor
    running_var: Tensor
    num_batches_tracked: Tensor

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = True,
        track_running_stats: bool = True,
        device: str | None = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        super().__init__()
        self.num_features, self.eps, self.momentum = num_features, eps, momentum
        self.affine, self.track_running_stats = affine, track_running_stats
        options = (num_features, bool(affine), bool(track_running_stats))
        names = ("weight", "bias", "running_mean", "running_var", "num_batches_tracked")
        self._take(native.batch_norm(_builder(device, dtype), *options), *names)

    def forward(self, input: ArrayLike) -> Tensor:
        if len(shape(input)) not in self._ranks:
            ranks = " or ".join(map(str, self._ranks))
            raise ValueError(f"{type(self).__name__}: expected {ranks} axes, got {shape(input)}")
        is_frozen = self.training and not self.track_running_stats
        return F.batch_norm(
            input,
            None if is_frozen else self.running_mean,
            None if is_frozen else self.running_var,
            self.weight,
            self.bias,
            self.training,
            self.momentum,
            self.eps,
            num_batches_tracked=self.num_batches_tracked,
        )


class BatchNorm1d(_BatchNorm):
    """Normalises each channel of (batch, channels) or (batch, channels, length)."""

    _ranks = (2, 3)


class BatchNorm2d(_BatchNorm):
    """Normalises each channel of (batch, channels, height, width)."""

    _ranks = (4,)


class MultiheadAttention(_Layer):
    """Returns the output, and the attention's weights or None. Masks are true where they hide."""

    _PROJECTIONS = ("in_proj_weight", "q_proj_weight", "k_proj_weight", "v_proj_weight")

    def __init__(
        self,
        embed_dim: int,
        num_heads: int,
        dropout: float = 0.0,
        bias: bool = True,
        *,
        kdim: int | None = None,
        vdim: int | None = None,
        batch_first: bool = False,
        device: str | None = None,
        dtype: DTypeLike | None = None,
    ) -> None:
        super().__init__()
        self.embed_dim, self.num_heads = embed_dim, num_heads
        self.dropout, self.batch_first = dropout, batch_first
        self.kdim, self.vdim = kdim or embed_dim, vdim or embed_dim
        self.out_proj = Linear(0, 0, bias=False)
        self.out_proj.in_features = self.out_proj.out_features = embed_dim
        options = (embed_dim, num_heads, dropout, bool(bias), self.kdim, self.vdim)
        variables = native.attention(_builder(device, dtype), *options)
        self._take(variables, *self._PROJECTIONS, "in_proj_bias")

    def forward(
        self,
        query: ArrayLike,
        key: ArrayLike,
        value: ArrayLike,
        key_padding_mask: ArrayLike | None = None,
        need_weights: bool = True,
        attn_mask: ArrayLike | None = None,
        average_attn_weights: bool = True,
        is_causal: bool = False,
    ) -> tuple[Tensor, Tensor | None]:
        own = (getattr(self, name) for name in (*self._PROJECTIONS, "in_proj_bias"))
        out = (self.out_proj.weight, self.out_proj.bias)
        output, weights = native.attend(
            (query, key, value, *own, *out, key_padding_mask, attn_mask),
            self.num_heads,
            bool(self.batch_first),
            self.dropout if self.training else 0.0,
            default_generator(),
            *map(bool, (is_causal, need_weights, average_attn_weights)),
        )
        return output, weights
