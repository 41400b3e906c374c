// The convolutions of neural networks, as PyTorch's conv1d, conv2d and conv3d without a bias.
//
// Each tensor has two axes and then one to three spatial ones: the signal x (n, c, ...), the
// filters w (f, c / groups, ...) and the response y (n, f, ...). Along each spatial axis
//
//   y[n, f, o] = sum over c and k of w[f, c, k] x[n, g + c, o * stride + k * dilation - padding]
//
// where g is the first channel of filter f's group, and x is 0 outside its shape. Filters are not
// reversed: for NumPy's `convolve`, see signal.hpp. Operands are promoted to one type, which is not
// bool (else DTypeError). Shapes that do not fit are a ShapeError, and a bad option a ValueError.
// All three functions record gradients.
#pragma once

#include <tenon/export.h>

#include <tenon/spare.hpp>
#include <tenon/tensor.hpp>

namespace tenon {

/// Each list has one value for all spatial axes, or one for each.
struct ConvolutionOptions {
  Shape stride = {1};
  /// Zeros before the signal, and after it unless `padding_after` is given.
  Shape padding = {0};
  Shape dilation = {1};
  /// Channels and filters are cut into this many runs, and each run of filters sees only its own.
  std::int64_t groups = 1;
  Shape padding_after = {};
  Spare spare = {};
};

/// The response, at every position where the filters lie within the padded signal.
TENON_API Tensor conv(const Tensor& x, const Tensor& filters,
                      const ConvolutionOptions& options = {});

/// The transpose of `conv` in its signal, as PyTorch's conv_transposeNd: (n, f, ...) to
/// (n, c, ...). With a stride, signals of several lengths have responses of one length. The result
/// has the shortest of those, plus `output_padding`, which is less than the stride or the dilation.
TENON_API Tensor conv_transpose(const Tensor& y, const Tensor& filters,
                                const ConvolutionOptions& options = {},
                                const Shape& output_padding = {0});

/// The transpose of `conv` in its filters, whose spatial shape is `window`: their gradient, if y is
/// that of the response.
TENON_API Tensor conv_transpose_filters(const Tensor& x, const Tensor& y, const Shape& window,
                                        const ConvolutionOptions& options = {});

}  // namespace tenon
