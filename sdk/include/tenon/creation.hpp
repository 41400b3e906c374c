// Making tensors. These use the default runtime, or the one chosen by `use`.
//
// A negative length, more than 32 axes or a size that overflows is a ShapeError; a size that cannot
// be allocated is an OutOfMemoryError.
#pragma once

#include <tenon/export.h>

#include <functional>
#include <optional>
#include <tenon/spare.hpp>
#include <tenon/tensor.hpp>
#include <vector>

namespace tenon {

/// From a number or nested lists: `array({{1, 2}, {3, 4}})`. The dtype defaults to the widest kind
/// present: bool, int64, float64 or complex128. Ragged lists are a ShapeError, and an integer that
/// the dtype cannot hold is a ValueError.
TENON_API Tensor array(const Nested& values, std::optional<DType> dtype = {});

/// Copies `count` row-major elements from the caller's memory. `shape` must hold that many, and may
/// have one -1.
TENON_API Tensor from_memory(const void* data, std::int64_t count, DType dtype, const Shape& shape);

/// Copies a vector, as one axis or in the given shape.
template <Element T>
Tensor from_vec(const std::vector<T>& values, const Shape& shape = {-1}) {
  const auto count = static_cast<std::int64_t>(values.size());
  if constexpr (std::is_same_v<T, bool>) {
    const std::vector<std::uint8_t> bytes(values.begin(), values.end());
    return from_memory(bytes.data(), count, boolean, shape);
  } else {
    return from_memory(values.data(), count, dtype_of<T>, shape);
  }
}

/// Host memory that belongs to the caller. Each bool in it must be 0 or 1.
struct Memory {
  void* data = nullptr;  ///< The first element, aligned to its size (a complex one to its part's).
  DType dtype = float64;
  Shape shape = {};
  std::optional<Shape> strides = {};  ///< In elements. Row-major if left out.
  bool writable = true;
  std::function<void()> release =
      {};  ///< Called once no tensor uses it; never if `asarray` throws.
  Spare spare = {};
};

/// A tensor on the caller's memory, without a copy. Changes on either side show on the other, so
/// work on it is never deferred. The memory must outlive the tensor and its views.
TENON_API Tensor asarray(Memory memory);

/// The same for row-major elements; read-only if they are const.
template <class T>
  requires Element<std::remove_const_t<T>>
Tensor asarray(T* data, const Shape& shape) {
  using Plain = std::remove_const_t<T>;
  return asarray(
      Memory{const_cast<Plain*>(data), dtype_of<Plain>, shape, {}, !std::is_const_v<T>, {}});
}

/// `x` itself if it has that dtype or none is given; otherwise a converted copy.
TENON_API Tensor asarray(const Tensor& x, std::optional<DType> dtype = {});

/// Uninitialised.
TENON_API Tensor empty(const Shape& shape, DType dtype = float64);
TENON_API Tensor zeros(const Shape& shape, DType dtype = float64);
TENON_API Tensor ones(const Shape& shape, DType dtype = float64);
/// The dtype defaults to the value's.
TENON_API Tensor full(const Shape& shape, Scalar value, std::optional<DType> dtype = {});

/// With x's shape, runtime and backend, and by default its dtype.
TENON_API Tensor empty_like(const Tensor& x, std::optional<DType> dtype = {});
TENON_API Tensor zeros_like(const Tensor& x, std::optional<DType> dtype = {});
TENON_API Tensor ones_like(const Tensor& x, std::optional<DType> dtype = {});
TENON_API Tensor full_like(const Tensor& x, Scalar value, std::optional<DType> dtype = {});

/// Ones on the k-th diagonal above the main one. Square unless `columns` is given.
TENON_API Tensor eye(std::int64_t rows, std::optional<std::int64_t> columns = {},
                     std::int64_t k = 0, DType dtype = float64);

/// start, start + step, ... short of `stop`. int64 if all three are integers, else float64.
TENON_API Tensor arange(Scalar start, Scalar stop, Scalar step = 1,
                        std::optional<DType> dtype = {});
TENON_API Tensor arange(Scalar stop, std::optional<DType> dtype = {});

/// `count` evenly spaced values; the last is exactly `stop` if `endpoint`. float64, or complex128.
TENON_API Tensor linspace(Scalar start, Scalar stop, std::int64_t count = 50, bool endpoint = true,
                          std::optional<DType> dtype = {});

/// A row-major copy with storage of its own.
TENON_API Tensor copy(const Tensor& x);

/// A converted copy. Complex to real drops the imaginary part; float to integer truncates and
/// saturates, with 0 for NaN.
TENON_API Tensor astype(Operand x, DType dtype);

/// The type in which NumPy 2 combines two others. bfloat16 goes as float16 does, and the two
/// together give float32.
TENON_API DType promote_types(DType a, DType b);

}  // namespace tenon
