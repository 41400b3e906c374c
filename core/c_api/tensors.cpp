// Handles, and making, reading and viewing tensors.
#include "c_api/boundary.hpp"
#include "ops/checks.hpp"

using namespace tenon;
using namespace tenon::c_api;

namespace {

tenon_status make_number(Scalar value, tenon_tensor** result,
                         const char* function = __builtin_FUNCTION()) {
  return produce(result, [&] { return new tenon_tensor{{}, value}; }, function);
}

/// `index` on one axis. The ellipsis keeps even a single element a view.
Tensor along(std::string_view op, const Tensor& x, std::int64_t axis, const Index& index) {
  std::vector<Index> indices(core::checked_axis(op, axis, x.rank()), slice());
  indices.insert(indices.end(), {index, ellipsis});
  return x.at(indices);
}

void give(const Shape& values, tenon_list* list) {
  if (list != nullptr) {
    *list = {values.data(), std::ssize(values)};
  }
}

}  // namespace

void tenon_release(tenon_tensor* tensor) { delete tensor; }

tenon_status tenon_share(const tenon_tensor* x, tenon_tensor** result) {
  return produce(result, [&] { return new tenon_tensor(*required(x, "a tensor")); });
}

tenon_status tenon_number_bool(int value, tenon_tensor** result) {
  return make_number(value != 0, result);
}
tenon_status tenon_number_int(int64_t value, tenon_tensor** result) {
  return make_number(value, result);
}
tenon_status tenon_number_uint(uint64_t value, tenon_tensor** result) {
  return make_number(value, result);
}
tenon_status tenon_number_float(double value, tenon_tensor** result) {
  return make_number(value, result);
}
tenon_status tenon_number_complex(double real, double imag, tenon_tensor** result) {
  return make_number(std::complex(real, imag), result);
}

tenon_status tenon_describe(const tenon_tensor* x, tenon_dtype* dtype, tenon_list* shape,
                            tenon_list* strides) {
  return run([&] {
    give(tensor(x).shape(), shape);
    give(tensor(x).strides(), strides);
    if (dtype != nullptr) {
      *dtype = static_cast<tenon_dtype>(tensor(x).dtype());
    }
  });
}

tenon_status tenon_device(const tenon_tensor* x, const char** result) {
  return produce(result, [&] { return keep(tensor(x).device()); });
}

tenon_status tenon_backend_type(const tenon_tensor* x, const char** result) {
  return produce(result, [&] { return keep(tensor(x).backend_type()); });
}

tenon_status tenon_to_string(const tenon_tensor* x, const char** result) {
  return produce(result, [&] { return keep(to_string(tensor(x))); });
}

tenon_status tenon_to_backend(const tenon_tensor* x, const char* name, tenon_tensor** result) {
  return make(result, [&] { return tensor(x).to_backend(required(name, "a name")); });
}

tenon_status tenon_synchronize(const tenon_tensor* x) {
  return run([&] { tensor(x).synchronize(); });
}

tenon_status tenon_from_memory(const tenon_runtime* runtime, const void* data, int64_t count,
                               tenon_dtype dtype, tenon_list shape, tenon_tensor** result) {
  return make_in(runtime, result,
                 [&] { return from_memory(data, count, dtype_or(dtype), shape_of(shape)); });
}

tenon_status tenon_copy_to(const tenon_tensor* x, void* target, int64_t count, tenon_dtype dtype) {
  return run([&] {
    if (count != tensor(x).numel()) {
      throw ShapeError("copy_to: expected room for the elements of " +
                       to_string(tensor(x).shape()) + ", got " + std::to_string(count));
    }
    tensor(x).copy_to(count == 0 ? target : required(target, "memory"), dtype_or(dtype));
  });
}

tenon_status tenon_asarray(const tenon_runtime* runtime, void* data, tenon_dtype dtype,
                           tenon_list shape, tenon_tensor** result) {
  return make_in(runtime, result,
                 [&] { return asarray(Memory{data, dtype_or(dtype), shape_of(shape)}); });
}

tenon_status tenon_load(const tenon_runtime* runtime, const char* path, tenon_tensor** result) {
  return make_in(runtime, result, [&] { return load(required(path, "a path")); });
}

tenon_status tenon_save(const char* path, const tenon_tensor* x) {
  return run([&] { save(required(path, "a path"), tensor(x)); });
}

#define TENON_C_FILLED(name)                                                                   \
  tenon_status tenon_##name(const tenon_runtime* runtime, tenon_list shape, tenon_dtype dtype, \
                            tenon_tensor** result) {                                           \
    return make_in(runtime, result,                                                            \
                   [&] { return name(shape_of(shape), dtype_or(dtype, float64)); });           \
  }                                                                                            \
  tenon_status tenon_##name##_like(const tenon_tensor* x, tenon_dtype dtype,                   \
                                   tenon_tensor** result) {                                    \
    return make(result, [&] { return name##_like(tensor(x), optional_dtype(dtype)); });        \
  }
TENON_C_FILLED(empty)
TENON_C_FILLED(zeros)
TENON_C_FILLED(ones)

tenon_status tenon_full(const tenon_runtime* runtime, tenon_list shape, const tenon_tensor* number,
                        tenon_dtype dtype, tenon_tensor** result) {
  return make_in(runtime, result, [&] {
    return full(shape_of(shape), c_api::number(number), optional_dtype(dtype));
  });
}

tenon_status tenon_full_like(const tenon_tensor* x, const tenon_tensor* number, tenon_dtype dtype,
                             tenon_tensor** result) {
  return make(result,
              [&] { return full_like(tensor(x), c_api::number(number), optional_dtype(dtype)); });
}

tenon_status tenon_eye(const tenon_runtime* runtime, int64_t rows, int64_t columns, int64_t k,
                       tenon_dtype dtype, tenon_tensor** result) {
  return make_in(runtime, result, [&] {
    return eye(rows, optional(columns), optional(k).value_or(0), dtype_or(dtype, float64));
  });
}

tenon_status tenon_arange(const tenon_runtime* runtime, const tenon_tensor* start,
                          const tenon_tensor* stop, const tenon_tensor* step, tenon_dtype dtype,
                          tenon_tensor** result) {
  return make_in(runtime, result, [&] {
    return arange(number(start), number(stop), number(step), optional_dtype(dtype));
  });
}

tenon_status tenon_linspace(const tenon_runtime* runtime, double start, double stop, int64_t count,
                            int endpoint, tenon_dtype dtype, tenon_tensor** result) {
  return make_in(runtime, result, [&] {
    return linspace(start, stop, count, endpoint != 0, optional_dtype(dtype));
  });
}

tenon_status tenon_astype(const tenon_tensor* x, tenon_dtype dtype, tenon_tensor** result) {
  return make(result, [&] { return astype(tensor(x), dtype_or(dtype)); });
}

tenon_status tenon_slice(const tenon_tensor* x, int64_t axis, int64_t start, int64_t stop,
                         int64_t step, tenon_tensor** result) {
  return make(result, [&] {
    return along("slice", tensor(x), axis,
                 slice(optional(start), optional(stop), optional(step).value_or(1)));
  });
}

tenon_status tenon_select(const tenon_tensor* x, int64_t axis, int64_t position,
                          tenon_tensor** result) {
  return make(result, [&] { return along("select", tensor(x), axis, position); });
}

#define TENON_C_WITH_LIST(name, parameter, reader)                                                \
  tenon_status tenon_##name(const tenon_tensor* x, tenon_list parameter, tenon_tensor** result) { \
    return make(result, [&] { return name(tensor(x), reader(parameter)); });                      \
  }
TENON_C_WITH_LIST(reshape, shape, shape_of)
TENON_C_WITH_LIST(broadcast_to, shape, shape_of)
TENON_C_WITH_LIST(transpose, axes, axes_of)
TENON_C_WITH_LIST(flip, axes, axes_of)
TENON_C_WITH_LIST(squeeze, axes, axes_of)
TENON_C_WITH_LIST(expand_dims, axes, axes_of)

tenon_status tenon_swapaxes(const tenon_tensor* x, int64_t first, int64_t second,
                            tenon_tensor** result) {
  return make(result, [&] { return swapaxes(tensor(x), first, second); });
}

tenon_status tenon_diagonal(const tenon_tensor* x, int64_t offset, int64_t first, int64_t second,
                            tenon_tensor** result) {
  return make(result,
              [&] { return diagonal(tensor(x), optional(offset).value_or(0), first, second); });
}

tenon_status tenon_copy(const tenon_tensor* x, tenon_tensor** result) {
  return make(result, [&] { return copy(tensor(x)); });
}

tenon_status tenon_real(const tenon_tensor* x, tenon_tensor** result) {
  return make(result, [&] { return real(tensor(x)); });
}

tenon_status tenon_imag(const tenon_tensor* x, tenon_tensor** result) {
  return make(result, [&] { return imag(tensor(x)); });
}

tenon_status tenon_assign(const tenon_tensor* target, const tenon_tensor* value) {
  return run([&] { tensor(target).assign(operand(value)); });
}
