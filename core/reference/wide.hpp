// The reference computes every dtype in the widest type of its kind, and rounds the result.
#pragma once

#include <cmath>
#include <complex>
#include <concepts>
#include <cstdint>
#include <tenon/dtype.hpp>
#include <type_traits>

namespace tenon::reference {

using Signed = std::int64_t;
using Unsigned = std::uint64_t;  // Bool too.
using Complex = std::complex<double>;

/// Calls `visitor.operator()<T>()` with the type in which `dtype` is computed.
template <class Visitor>
constexpr decltype(auto) visit_wide(DType dtype, Visitor&& visitor) {
  if (is_complex(dtype)) {
    return visitor.template operator()<Complex>();
  }
  if (is_float(dtype)) {
    return visitor.template operator()<double>();
  }
  if (is_signed(dtype)) {
    return visitor.template operator()<Signed>();
  }
  return visitor.template operator()<Unsigned>();
}

/// A running sum. Integers wrap; floats carry along what each addition rounds away.
template <class T>
class Sum {
 public:
  explicit Sum(T first = 0) : total_(static_cast<Unsigned>(first)) {}
  void add(T term) { total_ += static_cast<Unsigned>(term); }
  [[nodiscard]] T value() const { return static_cast<T>(total_); }

 private:
  Unsigned total_;
};

template <>
class Sum<double> {
 public:
  explicit Sum(double first = 0) : total_(first) {}

  void add(double term) {
    const double next = total_ + term;
    const double taken = next - total_;
    lost_ += (total_ - (next - taken)) + (term - taken);  // Knuth's two-sum
    total_ = next;
  }

  /// An infinite total makes `lost_` NaN, and adding a zero would lose the sign of -0.
  [[nodiscard]] double value() const {
    return std::isfinite(lost_) && lost_ != 0 ? total_ + lost_ : total_;
  }

 private:
  double total_;
  double lost_ = 0;
};

template <>
class Sum<Complex> {
 public:
  explicit Sum(Complex first = 0) : real_(first.real()), imag_(first.imag()) {}

  void add(Complex term) {
    real_.add(term.real());
    imag_.add(term.imag());
  }

  [[nodiscard]] Complex value() const { return {real_.value(), imag_.value()}; }

 private:
  Sum<double> real_;
  Sum<double> imag_;
};

}  // namespace tenon::reference
