// Plain numbers as arguments.
#pragma once

#include <complex>
#include <cstdint>
#include <initializer_list>
#include <tenon/dtype.hpp>
#include <utility>
#include <vector>

namespace tenon {

/// A number that is weak, as Python's are in NumPy 2: its kind counts in promotion, and its width
/// does not. So `2.5 * x` is float32 if x is.
class Scalar {
 public:
  template <Element T>
  Scalar(T value) {
    if constexpr (std::is_integral_v<T>) {
      bits_ = convert<std::uint64_t>(value);
      const bool huge = std::is_unsigned_v<T> && static_cast<std::int64_t>(bits_) < 0;
      dtype_ = std::is_same_v<T, bool> ? boolean : (huge ? uint64 : int64);
    } else {
      number_ = convert<std::complex<double>>(value);
      dtype_ = is_complex_v<T> ? complex128 : float64;
    }
  }

  /// The type that it has alone: bool, int64 (uint64 from 2^63), float64 or complex128.
  [[nodiscard]] DType dtype() const { return dtype_; }

  template <Element T>
  [[nodiscard]] T as() const {
    if (is_inexact(dtype_)) {
      return convert<T>(number_);
    }
    return dtype_ == int64 ? convert<T>(static_cast<std::int64_t>(bits_)) : convert<T>(bits_);
  }

 private:
  std::complex<double> number_;
  std::uint64_t bits_ = 0;
  DType dtype_ = int64;
};

/// A number, or lists of them nested to any depth: `{{1, 2}, {3, 4.5}}`.
class Nested {
 public:
  template <Element T>
  Nested(T value) : value_(value), is_list_(false) {}
  Nested(Scalar value) : value_(value), is_list_(false) {}
  Nested() = default;
  Nested(std::initializer_list<Nested> items) : items_(items) {}
  explicit Nested(std::vector<Nested> items) : items_(std::move(items)) {}

  [[nodiscard]] bool is_list() const { return is_list_; }
  [[nodiscard]] const std::vector<Nested>& items() const { return items_; }
  [[nodiscard]] Scalar value() const { return value_; }

 private:
  std::vector<Nested> items_;
  Scalar value_ = 0;
  bool is_list_ = true;
};

}  // namespace tenon
