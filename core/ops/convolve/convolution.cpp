#include "ops/convolve/convolution.hpp"

#include <algorithm>
#include <tenon/autograd.hpp>
#include <tenon/convolution.hpp>
#include <tenon/creation.hpp>
#include <tenon/elementwise.hpp>

#include "ops/checks.hpp"
#include "ops/kernels.hpp"
#include "support/errors.hpp"

namespace tenon {
namespace core {
namespace {

/// An option, with one value for each spatial axis.
Shape for_each_axis(std::string_view op, std::string_view name, const Shape& given,
                    std::size_t rank, std::int64_t least) {
  constexpr std::int64_t most = std::numeric_limits<std::int32_t>::max();
  if (given.size() != 1 && given.size() != rank) {
    fail<ValueError>("{}: expected one {}, or one for each of {} spatial axes, got {}", op, name,
                     rank, given);
  }
  if (std::ranges::min(given) < least || std::ranges::max(given) > most) {
    fail<ValueError>("{}: expected a {} from {} to {}, got {}", op, name, least, most, given);
  }
  return given.size() == rank ? given : Shape::filled(rank, given[0]);
}

/// Checks the arguments, and works out the shape that is not given.
class GeometryCheck {
 public:
  GeometryCheck(std::string_view op, const Tensor& a, const Tensor& b,
                const ConvolutionOptions& options)
      : op_(op) {
    if (a.rank() != b.rank() || a.rank() < 3 || a.rank() > 5) {
      fail<ShapeError>("{}: expected two tensors with 3, 4 or 5 axes each, got {} and {}", op,
                       a.shape(), b.shape());
    }
    if (options.groups < 1) {
      fail<ValueError>("{}: expected at least 1 group, got {}", op, options.groups);
    }
    const std::size_t rank = a.rank() - 2;
    geometry_.groups = options.groups;
    geometry_.strides = for_each_axis(op, "stride", options.stride, rank, 1);
    geometry_.dilations = for_each_axis(op, "dilation", options.dilation, rank, 1);
    geometry_.paddings = for_each_axis(op, "padding", options.padding, rank, 0);
    after_ = options.padding_after.empty()
                 ? geometry_.paddings
                 : for_each_axis(op, "padding", options.padding_after, rank, 0);
  }

  Convolution of_response(const Shape& x, const Shape& w) {
    set_filters(w);
    if (x[1] != multiply_add(w[1], geometry_.groups, 0)) {
      fail<ShapeError>("{}: expected {} channels for filters {} in {} groups, got shape {}", op_,
                       w[1] * geometry_.groups, w, geometry_.groups, x);
    }
    geometry_.signal = x;
    geometry_.response = {x[0], w[0]};
    for (std::size_t axis = 0; axis < geometry_.rank(); ++axis) {
      const std::int64_t room = multiply_add(x[axis + 2], 1, padding(axis) - span(axis));
      if (room < 0) {
        fail<ShapeError>("{}: expected filters that fit in the padded signal, got {} and {}", op_,
                         w, x);
      }
      geometry_.response.push_back((room / geometry_.strides[axis]) + 1);
    }
    return geometry_;
  }

  Convolution of_signal(const Shape& y, const Shape& w, const Shape& output_padding) {
    set_filters(w);
    if (y[1] != w[0]) {
      fail<ShapeError>("{}: expected a channel for each of the filters {}, got shape {}", op_, w,
                       y);
    }
    const Shape extra = for_each_axis(op_, "output padding", output_padding, geometry_.rank(), 0);
    geometry_.response = y;
    geometry_.signal = {y[0], multiply_add(w[1], geometry_.groups, 0)};
    for (std::size_t axis = 0; axis < geometry_.rank(); ++axis) {
      if (extra[axis] >= std::max(geometry_.strides[axis], geometry_.dilations[axis])) {
        fail<ValueError>("{}: expected an output padding under the stride or the dilation, got {}",
                         op_, extra);
      }
      const std::int64_t last = multiply_add(y[axis + 2] - 1, geometry_.strides[axis], extra[axis]);
      geometry_.signal.push_back(multiply_add(last, 1, span(axis) - padding(axis)));
      if (y[axis + 2] == 0 || geometry_.signal.back() < 0) {
        fail<ShapeError>("{}: expected a response that filters {} can give, got shape {}", op_, w,
                         y);
      }
    }
    return geometry_;
  }

  Convolution of_filters(const Shape& x, const Shape& y, const Shape& window) {
    if (x[1] % geometry_.groups != 0) {
      fail<ShapeError>("{}: expected channels that make {} groups, got shape {}", op_,
                       geometry_.groups, x);
    }
    of_response(x, joined({y[1], x[1] / geometry_.groups},
                          for_each_axis(op_, "window", window, geometry_.rank(), 1)));
    if (y != geometry_.response) {
      fail<ShapeError>("{}: expected a response of shape {}, got {}", op_, geometry_.response, y);
    }
    return geometry_;
  }

 private:
  void set_filters(const Shape& w) {
    if (w[0] % geometry_.groups != 0) {
      fail<ShapeError>("{}: expected filters that make {} groups, got shape {}", op_,
                       geometry_.groups, w);
    }
    if (std::find(w.begin() + 2, w.end(), 0) != w.end()) {
      fail<ShapeError>("{}: expected filters with at least one tap, got shape {}", op_, w);
    }
    geometry_.filters = w;
  }

  [[nodiscard]] std::int64_t multiply_add(std::int64_t a, std::int64_t b, std::int64_t c) const {
    std::int64_t result = 0;
    if (__builtin_mul_overflow(a, b, &result) || __builtin_add_overflow(result, c, &result)) {
      fail<ShapeError>("{}: expected lengths that fit in 64 bits", op_);
    }
    return result;
  }

  [[nodiscard]] std::int64_t padding(std::size_t axis) const {
    return geometry_.paddings[axis] + after_[axis];
  }
  [[nodiscard]] std::int64_t span(std::size_t axis) const {
    return multiply_add(geometry_.filters[axis + 2] - 1, geometry_.dilations[axis], 1);
  }

  std::string_view op_;
  Convolution geometry_;
  Shape after_;
};

/// Of two tensors of one dtype.
Tensor convolved(const Request& request, const Convolution& geometry, tenon_convolve_kind kind,
                 const Tensor& a, const Tensor& b) {
  const DType dtype = a.dtype();
  const Shape& shape = geometry.result(kind);
  if (checked_bytes(request.op(), shape, dtype) == 0 || a.numel() == 0 || b.numel() == 0) {
    return zeros(shape, dtype);
  }
  if (is_inexact(dtype)) {
    const tenon_convolve_params params{sizeof params,
                                       kind,
                                       static_cast<std::int32_t>(geometry.rank()),
                                       geometry.groups,
                                       geometry.strides.data(),
                                       geometry.dilations.data(),
                                       geometry.paddings.data()};
    const std::array<View, 2> inputs{data(a), data(b)};
    Tensor direct = compute(request, {TENON_SLOT_CONVOLVE, inputs, &params, shape, dtype},
                            {TENON_SLOT_MATMUL, TENON_SLOT_EINSUM});
    if (direct.defined()) {
      return direct;
    }
  }
  if (is_half(dtype)) {
    return astype(convolved(request, geometry, kind, astype(a, float32), astype(b, float32)),
                  dtype);
  }
  return lowered_convolution(geometry, kind, a, b);
}

Tensor apply_convolution(std::string_view op, const Convolution& geometry, tenon_convolve_kind kind,
                         const Tensor& a, const Tensor& b);

/// For each kind, the kinds whose results are shaped as its two operands.
constexpr std::array<std::array<tenon_convolve_kind, 2>, 3> operand_kinds{
    {{TENON_CONVOLVE_SIGNAL, TENON_CONVOLVE_FILTERS},
     {TENON_CONVOLVE_RESPONSE, TENON_CONVOLVE_FILTERS},
     {TENON_CONVOLVE_SIGNAL, TENON_CONVOLVE_RESPONSE}}};

/// The gradient of one operand is another kind, of the result's gradient and the other operand.
Tensor operand_gradient(std::string_view op, const Convolution& geometry, tenon_convolve_kind kind,
                        std::size_t operand, const Tensor& gradient, const Tensor& other) {
  const tenon_convolve_kind wanted = operand_kinds[kind][operand];
  const Tensor factor = is_complex(other.dtype()) ? conj(other) : other;
  return operand_kinds[wanted][0] == kind
             ? apply_convolution(op, geometry, wanted, gradient, factor)
             : apply_convolution(op, geometry, wanted, factor, gradient);
}

Tensor apply_convolution(std::string_view op, const Convolution& geometry, tenon_convolve_kind kind,
                         const Tensor& a, const Tensor& b) {
  const Request request = make_request(op, TENON_SLOT_CONVOLVE, {&a, &b});
  const DType dtype = promote_types(a.dtype(), b.dtype());
  if (dtype == boolean) {
    fail<DTypeError>("{}: expected numbers, got bool", request.op());
  }
  const Composite parts(request);
  const auto forward = [&] {
    return convolved(request, geometry, kind, asarray(a, dtype), asarray(b, dtype));
  };
  if (!a.requires_grad() && !b.requires_grad()) {
    return forward();
  }
  return autograd::apply(
      op, {a, b},
      [&](autograd::Context& context) {
        context.save(context.needs_grad(0) ? b : Tensor());
        context.save(context.needs_grad(1) ? a : Tensor());
        return forward();
      },
      [=](const autograd::Context& context, const Tensor& gradient) {
        std::vector<Tensor> gradients(2);
        for (std::size_t k = 0; k < gradients.size(); ++k) {
          if (context.needs_grad(k)) {
            gradients[k] = operand_gradient(op, geometry, kind, k, gradient, context.saved(k));
          }
        }
        return gradients;
      });
}

}  // namespace
}  // namespace core

Tensor conv(const Tensor& x, const Tensor& filters, const ConvolutionOptions& options) {
  core::GeometryCheck check("conv", x, filters, options);
  return core::apply_convolution("conv", check.of_response(x.shape(), filters.shape()),
                                 TENON_CONVOLVE_RESPONSE, x, filters);
}

Tensor conv_transpose(const Tensor& y, const Tensor& filters, const ConvolutionOptions& options,
                      const Shape& output_padding) {
  core::GeometryCheck check("conv_transpose", y, filters, options);
  return core::apply_convolution("conv_transpose",
                                 check.of_signal(y.shape(), filters.shape(), output_padding),
                                 TENON_CONVOLVE_SIGNAL, y, filters);
}

Tensor conv_transpose_filters(const Tensor& x, const Tensor& y, const Shape& window,
                              const ConvolutionOptions& options) {
  core::GeometryCheck check("conv_transpose_filters", x, y, options);
  return core::apply_convolution("conv_transpose_filters",
                                 check.of_filters(x.shape(), y.shape(), window),
                                 TENON_CONVOLVE_FILTERS, x, y);
}

}  // namespace tenon
