// One convolution's geometry, and the three linear maps that share it.
#pragma once

#include <tenon/plugin.h>

#include <tenon/tensor.hpp>

#include "routing/request.hpp"

namespace tenon::core {

/// As plugin.h describes `tenon_convolve_params`. It has been checked.
struct Convolution {
  Shape signal;
  Shape filters;
  Shape response;
  Shape strides;
  Shape dilations;
  Shape paddings;
  std::int64_t groups = 1;

  /// The number of spatial axes.
  [[nodiscard]] std::size_t rank() const { return strides.size(); }

  [[nodiscard]] const Shape& result(tenon_convolve_kind kind) const {
    if (kind == TENON_CONVOLVE_RESPONSE) {
      return response;
    }
    return kind == TENON_CONVOLVE_SIGNAL ? signal : filters;
  }
};

/// By `matmul` and `map`, as part of the enclosing request. a and b have one dtype, and no tensor
/// is empty.
Tensor lowered_convolution(const Convolution& geometry, tenon_convolve_kind kind, const Tensor& a,
                           const Tensor& b);

}  // namespace tenon::core
