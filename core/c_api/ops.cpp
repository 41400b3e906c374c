// The functions that compute.
#include "c_api/boundary.hpp"

using namespace tenon;
using namespace tenon::c_api;

namespace {

FftNorm norm_of(std::int32_t norm) {
  constexpr std::array norms{FftNorm::backward, FftNorm::ortho, FftNorm::forward};
  if (norm < 0 || norm >= std::ssize(norms)) {
    throw BadArgument{"expected a TENON_NORM_ constant, got " + std::to_string(norm)};
  }
  return norms[norm];
}

FftnOptions fftn_options(tenon_list shape, tenon_list axes, std::int32_t norm) {
  return {axes_of(shape).list(), axes_of(axes), norm_of(norm)};
}

std::optional<Operand> bound(const tenon_tensor* handle) {
  return handle != nullptr ? std::optional(operand(handle)) : std::nullopt;
}

}  // namespace

#define TENON_C_1(name, reader)                                                      \
  tenon_status tenon_##name(const tenon_tensor* x, tenon_tensor** result) {          \
    return make(result, [&] { return tenon::name(reader(x)); });                     \
  }                                                                                  \
  tenon_status tenon_##name##_into(const tenon_tensor* x, const tenon_tensor* out) { \
    return run([&] { tenon::name(reader(x), tensor(out)); });                        \
  }
#define TENON_C_2(name, reader)                                                                    \
  tenon_status tenon_##name(const tenon_tensor* x, const tenon_tensor* y, tenon_tensor** result) { \
    return make(result, [&] { return tenon::name(reader(x), reader(y)); });                        \
  }                                                                                                \
  tenon_status tenon_##name##_into(const tenon_tensor* x, const tenon_tensor* y,                   \
                                   const tenon_tensor* out) {                                      \
    return run([&] { tenon::name(reader(x), reader(y), tensor(out)); });                           \
  }
#define TENON_C_OP(constant, name, number, arity, ...) TENON_C_##arity(name, operand)

TENON_ELEMENTWISE_OPS(TENON_C_OP)
TENON_C_1(positive, operand)
TENON_C_1(square, operand)
TENON_C_1(reciprocal, operand)
TENON_C_1(logical_not, operand)
TENON_C_2(logical_and, operand)
TENON_C_2(logical_or, operand)
TENON_C_2(logical_xor, operand)
TENON_C_2(greater, operand)
TENON_C_2(greater_equal, operand)
TENON_C_2(matmul, tensor)

tenon_status tenon_where(const tenon_tensor* condition, const tenon_tensor* x,
                         const tenon_tensor* y, tenon_tensor** result) {
  return make(result, [&] { return where(operand(condition), operand(x), operand(y)); });
}

tenon_status tenon_clip(const tenon_tensor* x, const tenon_tensor* low, const tenon_tensor* high,
                        tenon_tensor** result) {
  return make(result, [&] { return clip(operand(x), bound(low), bound(high)); });
}

tenon_status tenon_where_into(const tenon_tensor* condition, const tenon_tensor* x,
                              const tenon_tensor* y, const tenon_tensor* out) {
  return run([&] { where(operand(condition), operand(x), operand(y), tensor(out)); });
}

tenon_status tenon_clip_into(const tenon_tensor* x, const tenon_tensor* low,
                             const tenon_tensor* high, const tenon_tensor* out) {
  return run([&] { clip(operand(x), bound(low), bound(high), tensor(out)); });
}

#define TENON_C_REDUCTION(name)                                                                \
  tenon_status tenon_##name(const tenon_tensor* x, tenon_list axes, int keepdims,              \
                            tenon_tensor** result) {                                           \
    return make(result, [&] { return tenon::name(tensor(x), axes_of(axes), keepdims != 0); }); \
  }
TENON_C_REDUCTION(min)
TENON_C_REDUCTION(max)
TENON_C_REDUCTION(argmin)
TENON_C_REDUCTION(argmax)
TENON_C_REDUCTION(any)
TENON_C_REDUCTION(all)
TENON_C_REDUCTION(mean)

#define TENON_C_TOTAL(name)                                                                   \
  tenon_status tenon_##name(const tenon_tensor* x, tenon_list axes, int keepdims,             \
                            tenon_dtype dtype, tenon_tensor** result) {                       \
    return make(result, [&] {                                                                 \
      return name(tensor(x), axes_of(axes), keepdims != 0, optional_dtype(dtype));            \
    });                                                                                       \
  }                                                                                           \
  tenon_status tenon_cum##name(const tenon_tensor* x, int64_t axis, tenon_dtype dtype,        \
                               tenon_tensor** result) {                                       \
    return make(result,                                                                       \
                [&] { return cum##name(tensor(x), optional(axis), optional_dtype(dtype)); }); \
  }
TENON_C_TOTAL(sum)
TENON_C_TOTAL(prod)

#define TENON_C_SPREAD(name)                                                                       \
  tenon_status tenon_##name(const tenon_tensor* x, tenon_list axes, int keepdims,                  \
                            double correction, tenon_tensor** result) {                            \
    return make(result,                                                                            \
                [&] { return tenon::name(tensor(x), axes_of(axes), keepdims != 0, correction); }); \
  }
TENON_C_SPREAD(var)
TENON_C_SPREAD(std)

tenon_status tenon_concatenate(tenon_tensors tensors, int64_t axis, tenon_tensor** result) {
  return make(result, [&] { return concatenate(tensor_list(tensors), axis); });
}

tenon_status tenon_stack(tenon_tensors tensors, int64_t axis, tenon_tensor** result) {
  return make(result, [&] { return stack(tensor_list(tensors), axis); });
}

tenon_status tenon_take(const tenon_tensor* x, const tenon_tensor* indices, int64_t axis,
                        tenon_tensor** result) {
  return make(result, [&] { return take(tensor(x), tensor(indices), optional(axis)); });
}

tenon_status tenon_take_along_axis(const tenon_tensor* x, const tenon_tensor* indices, int64_t axis,
                                   tenon_tensor** result) {
  return make(result, [&] { return take_along_axis(tensor(x), tensor(indices), axis); });
}

tenon_status tenon_put(const tenon_tensor* x, const tenon_tensor* indices,
                       const tenon_tensor* values, int64_t axis, int accumulate) {
  return run(
      [&] { put(tensor(x), tensor(indices), operand(values), optional(axis), accumulate != 0); });
}

tenon_status tenon_sort(const tenon_tensor* x, int64_t axis, int descending,
                        tenon_tensor** result) {
  return make(result, [&] { return sort(tensor(x), axis, descending != 0); });
}

tenon_status tenon_argsort(const tenon_tensor* x, int64_t axis, int descending,
                           tenon_tensor** result) {
  return make(result, [&] { return argsort(tensor(x), axis, descending != 0); });
}

tenon_status tenon_einsum(const char* subscripts, tenon_tensors operands, tenon_tensor** result) {
  return make(result,
              [&] { return einsum(required(subscripts, "subscripts"), tensor_list(operands)); });
}

tenon_status tenon_cholesky(const tenon_tensor* a, int upper, tenon_tensor** result) {
  return make(result, [&] { return cholesky(tensor(a), upper != 0); });
}

tenon_status tenon_solve(const tenon_tensor* a, const tenon_tensor* b, tenon_tensor** result) {
  return make(result, [&] { return solve(tensor(a), tensor(b)); });
}

tenon_status tenon_inv(const tenon_tensor* a, tenon_tensor** result) {
  return make(result, [&] { return inv(tensor(a)); });
}

tenon_status tenon_det(const tenon_tensor* a, tenon_tensor** result) {
  return make(result, [&] { return det(tensor(a)); });
}

#define TENON_C_FFT(name)                                                                        \
  tenon_status tenon_##name(const tenon_tensor* x, int64_t n, int64_t axis, int32_t norm,        \
                            tenon_tensor** result) {                                             \
    return make(result, [&] { return name(tensor(x), {optional(n), axis, norm_of(norm)}); });    \
  }                                                                                              \
  tenon_status tenon_##name##_into(const tenon_tensor* x, int64_t n, int64_t axis, int32_t norm, \
                                   const tenon_tensor* out) {                                    \
    return run([&] { name(tensor(x), {optional(n), axis, norm_of(norm)}, tensor(out)); });       \
  }                                                                                              \
  tenon_status tenon_##name##n(const tenon_tensor* x, tenon_list shape, tenon_list axes,         \
                               int32_t norm, tenon_tensor** result) {                            \
    return make(result, [&] { return name##n(tensor(x), fftn_options(shape, axes, norm)); });    \
  }
TENON_C_FFT(fft)
TENON_C_FFT(ifft)
TENON_C_FFT(rfft)
TENON_C_FFT(irfft)

tenon_status tenon_fftfreq(const tenon_runtime* runtime, int64_t n, double spacing,
                           tenon_tensor** result) {
  return make_in(runtime, result, [&] { return fftfreq(n, spacing); });
}

tenon_status tenon_rfftfreq(const tenon_runtime* runtime, int64_t n, double spacing,
                            tenon_tensor** result) {
  return make_in(runtime, result, [&] { return rfftfreq(n, spacing); });
}

tenon_status tenon_invoke(const char* name, tenon_tensors inputs, const double* attributes,
                          int64_t attribute_count, tenon_tensor** result) {
  return make(result, [&] {
    return invoke(required(name, "a name"), tensor_list(inputs),
                  checked_span(attributes, attribute_count));
  });
}
