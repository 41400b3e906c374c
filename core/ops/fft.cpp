#include <cmath>
#include <tenon/creation.hpp>
#include <tenon/elementwise.hpp>
#include <tenon/fft.hpp>

#include "autograd/record.hpp"
#include "ops/checks.hpp"
#include "ops/kernels.hpp"
#include "ops/promotion.hpp"
#include "ops/steps.hpp"
#include "ops/views.hpp"
#include "support/errors.hpp"

namespace tenon {
namespace core {
namespace {

bool is_forward(tenon_fft_kind kind) {
  return kind == TENON_FFT_FORWARD || kind == TENON_FFT_REAL_FORWARD;
}

double scale_of(tenon_fft_kind kind, FftNorm norm, std::int64_t length) {
  if (norm == FftNorm::ortho) {
    return 1 / std::sqrt(static_cast<double>(length));
  }
  return is_forward(kind) == (norm == FftNorm::forward) ? 1 / static_cast<double>(length) : 1;
}

/// x as `dtype`, cut or padded with zeros to `length` along `axis`.
Tensor fitted(const Tensor& x, DType dtype, int axis, std::int64_t length) {
  const std::int64_t given = x.shape()[axis];
  if (length <= given) {
    return asarray(length == given ? x : view_of(x, narrowed(data(x), axis, 0, length)), dtype);
  }
  Shape shape = x.shape();
  shape[axis] = length;
  Tensor padded = zeros(shape, dtype);
  view_of(padded, narrowed(data(padded), axis, 0, given)).assign(x);
  return padded;
}

void check_length(std::string_view op, std::int64_t length) {
  if (length < 1) {
    fail<ShapeError>("{}: expected a signal of at least 1 point, got {}", op, length);
  }
}

/// One axis, as part of `request`. With an `out`, the result is written to that.
Tensor transform(const Request& request, tenon_fft_kind kind, const Tensor& x,
                 const FftOptions& options, const Tensor* out) {
  const int axis = checked_axis(request.op(), options.axis, x.rank());
  const bool from_real = kind == TENON_FFT_REAL_FORWARD;
  const bool to_real = kind == TENON_FFT_REAL_INVERSE;
  if (from_real && is_complex(x.dtype())) {
    fail<DTypeError>("{}: expected a real signal, got {}", request.op(), x.dtype());
  }
  const std::int64_t given = x.shape()[axis];
  const std::int64_t length = options.n.value_or(to_real ? 2 * (given - 1) : given);
  check_length(request.op(), length);
  const std::int64_t bins = (length / 2) + 1;
  const DType complex = complex_of(working_dtype(x.dtype()));

  const Composite parts(request);
  const Tensor input =
      fitted(x, from_real ? part_dtype(complex) : complex, axis, to_real ? bins : length);
  const View& source = data(input);
  const tenon_fft_params params{sizeof params, kind, axis, length,
                                scale_of(kind, options.norm, length)};
  KernelCall call{
      TENON_SLOT_FFT, {&source, 1}, &params, source.shape, to_real ? part_dtype(complex) : complex};
  call.shape[axis] = from_real ? bins : length;

  const auto result = [&] {
    const Recording recording(request);
    Tensor transformed = compute(request, call);
    if (recording) {
      record_fft(request, transformed, input, kind, {length, axis, options.norm});
    }
    return transformed;
  };
  if (out == nullptr) {
    return result();
  }
  if (is_recorded(request)) {
    check_result_fits(request, call.shape, call.dtype, *out);
    out->assign(result());
  } else {
    compute_into(request, call, *out, !from_real && !to_real);
  }
  return {};
}

Tensor transform_one(std::string_view op, tenon_fft_kind kind, const Tensor& x,
                     const FftOptions& options, const Tensor* out) {
  return transform(make_request(op, TENON_SLOT_FFT, {&x, out}), kind, x, options, out);
}

/// The options for each axis of an n-D transform.
std::vector<FftOptions> per_axis(std::string_view op, const Tensor& x, const FftnOptions& options) {
  Shape axes = checked_axes(op, options.axes, x.rank());
  if (options.shape && !options.axes.list() && options.shape->size() <= axes.size()) {
    axes = part_of(axes, axes.size() - options.shape->size(), axes.size());
  }
  if (options.shape && options.shape->size() != axes.size()) {
    fail<ShapeError>("{}: expected a length for each of the axes {}, got {}", op, axes,
                     *options.shape);
  }
  std::vector<FftOptions> all;
  for (std::size_t k = 0; k < axes.size(); ++k) {
    all.push_back({.axis = axes[k], .norm = options.norm});
    if (options.shape) {
      all.back().n = (*options.shape)[k] == -1 ? x.shape()[axes[k]] : (*options.shape)[k];
    }
  }
  return all;
}

/// Whether the next complex transform may overwrite `partial`, and so keep half as much in the
/// cache. A device's failure there would leave nothing to fall back with.
bool is_reusable(const Request& request, const Tensor& partial, const FftOptions& next) {
  constexpr std::int64_t fewest_elements = 2048;
  const Device* origin = data(partial).storage->origin;
  const std::int64_t length = partial.shape()[next.axis];
  return partial.numel() >= fewest_elements && next.n.value_or(length) == length &&
         !is_recorded(request) && origin != nullptr && !origin->has_own_memory();
}

/// `kind` is the last axis's. That goes first, unless it leaves the complex numbers.
Tensor transform_many(std::string_view op, tenon_fft_kind kind, const Tensor& x,
                      const FftnOptions& options) {
  const Request request = make_request(op, TENON_SLOT_FFT, {&x});
  const std::vector<FftOptions> axes = per_axis(op, x, options);
  const tenon_fft_kind complex_kind = is_forward(kind) ? TENON_FFT_FORWARD : TENON_FFT_INVERSE;
  if (axes.empty()) {
    if (kind != complex_kind) {
      fail<ShapeError>("{}: expected at least one axis to transform, got shape {}", op, x.shape());
    }
    const Composite parts(request);
    return astype(x, complex_of(working_dtype(x.dtype())));
  }
  Tensor result = x;
  for (std::size_t done = 0; done < axes.size(); ++done) {
    const std::size_t k = kind == TENON_FFT_REAL_INVERSE ? done : axes.size() - 1 - done;
    const tenon_fft_kind step = k + 1 == axes.size() ? kind : complex_kind;
    if (done > 0 && step == complex_kind && is_reusable(request, result, axes[k])) {
      transform(request, step, result, axes[k], &result);
    } else {
      result = transform(request, step, result, axes[k], nullptr);
    }
  }
  return result;
}

void check_sampling(std::string_view op, std::int64_t n, double spacing) {
  check_length(op, n);
  if (spacing == 0) {
    fail<ValueError>("{}: expected a spacing that is not 0", op);
  }
}

}  // namespace
}  // namespace core

#define TENON_DEFINE_FFT(name, kind)                                         \
  Tensor name(const Tensor& x, const FftOptions& options) {                  \
    return core::transform_one(#name, kind, x, options, nullptr);            \
  }                                                                          \
  void name(const Tensor& x, const FftOptions& options, const Tensor& out) { \
    core::transform_one(#name, kind, x, options, &out);                      \
  }                                                                          \
  Tensor name##n(const Tensor& x, const FftnOptions& options) {              \
    return core::transform_many(#name "n", kind, x, options);                \
  }

TENON_DEFINE_FFT(fft, TENON_FFT_FORWARD)
TENON_DEFINE_FFT(ifft, TENON_FFT_INVERSE)
TENON_DEFINE_FFT(rfft, TENON_FFT_REAL_FORWARD)
TENON_DEFINE_FFT(irfft, TENON_FFT_REAL_INVERSE)

Tensor fftfreq(std::int64_t n, double spacing) {
  const core::Request request = core::make_request("fftfreq", TENON_SLOT_FFTFREQ);
  core::check_sampling("fftfreq", n, spacing);
  const tenon_fftfreq_params params{sizeof params, spacing};
  Tensor direct =
      core::compute(request, {TENON_SLOT_FFTFREQ, {}, &params, {n}, float64}, {TENON_SLOT_MAP});
  if (direct.defined()) {
    return direct;
  }
  const core::Composite parts(request);
  const Tensor k = core::positions(request, {n});
  return core::computed(where(k <= (n - 1) / 2, k, k - n) *
                        (1 / (static_cast<double>(n) * spacing)));
}

Tensor rfftfreq(std::int64_t n, double spacing) {
  const core::Request request = core::make_request("rfftfreq", TENON_SLOT_MAP);
  core::check_sampling("rfftfreq", n, spacing);
  const core::Composite parts(request);
  return core::computed(core::positions(request, {(n / 2) + 1}) *
                        (1 / (static_cast<double>(n) * spacing)));
}

}  // namespace tenon
