// Element types. Header-only, so that plugins can use it too.
#pragma once

#include <tenon/plugin.h>

#include <array>
#include <complex>
#include <cstdint>
#include <limits>
#include <optional>
#include <ostream>
#include <string_view>
#include <tenon/half.hpp>
#include <type_traits>

namespace tenon {

enum class DType : std::uint8_t {
  boolean = TENON_BOOL,
  int8 = TENON_INT8,
  int16 = TENON_INT16,
  int32 = TENON_INT32,
  int64 = TENON_INT64,
  uint8 = TENON_UINT8,
  uint16 = TENON_UINT16,
  uint32 = TENON_UINT32,
  uint64 = TENON_UINT64,
  float16 = TENON_FLOAT16,
  bfloat16 = TENON_BFLOAT16,
  float32 = TENON_FLOAT32,
  float64 = TENON_FLOAT64,
  complex64 = TENON_COMPLEX64,
  complex128 = TENON_COMPLEX128,
};
using enum DType;

/// In the order of their numbers.
inline constexpr std::array all_dtypes{boolean,  int8,    int16,   int32,     int64,
                                       uint8,    uint16,  uint32,  uint64,    float16,
                                       bfloat16, float32, float64, complex64, complex128};

/// NumPy's name: "bool", "int8", ... "complex128".
constexpr std::string_view name(DType dtype) {
  constexpr std::array<std::string_view, all_dtypes.size()> names{
      "bool",   "int8",    "int16",    "int32",   "int64",   "uint8",     "uint16",    "uint32",
      "uint64", "float16", "bfloat16", "float32", "float64", "complex64", "complex128"};
  return names[static_cast<std::size_t>(dtype)];
}

inline std::ostream& operator<<(std::ostream& out, DType dtype) { return out << name(dtype); }

constexpr std::optional<DType> dtype_named(std::string_view text) {
  for (const DType dtype : all_dtypes) {
    if (name(dtype) == text) {
      return dtype;
    }
  }
  return std::nullopt;
}

/// The bytes in one element.
constexpr std::int64_t itemsize(DType dtype) {
  constexpr std::string_view sizes = "\1\1\2\4\10\1\2\4\10\2\2\4\10\10\20";
  return sizes[static_cast<std::size_t>(dtype)];
}

constexpr bool is_signed(DType dtype) { return dtype >= int8 && dtype <= int64; }
constexpr bool is_unsigned(DType dtype) { return dtype >= uint8 && dtype <= uint64; }
constexpr bool is_integer(DType dtype) { return dtype >= int8 && dtype <= uint64; }
constexpr bool is_half(DType dtype) { return dtype == float16 || dtype == bfloat16; }
constexpr bool is_float(DType dtype) { return dtype >= float16 && dtype <= float64; }
constexpr bool is_complex(DType dtype) { return dtype >= complex64; }
constexpr bool is_inexact(DType dtype) { return dtype >= float16; }

/// The dtype's TENON_KIND_* bit.
constexpr int kind_of(DType dtype) {
  if (is_inexact(dtype)) {
    return is_complex(dtype) ? TENON_KIND_COMPLEX : TENON_KIND_FLOAT;
  }
  return dtype == boolean ? TENON_KIND_BOOL : TENON_KIND_INT;
}

/// The dtype of one part of a complex number; any other dtype as it is.
constexpr DType part_dtype(DType dtype) {
  if (!is_complex(dtype)) {
    return dtype;
  }
  return dtype == complex64 ? float32 : float64;
}

template <class T>
inline constexpr bool is_complex_v =
    std::is_same_v<T, std::complex<float>> || std::is_same_v<T, std::complex<double>>;

template <class T>
inline constexpr bool is_half_v = std::is_same_v<T, Float16> || std::is_same_v<T, BFloat16>;

/// A C++ type that a tensor can hold.
template <class T>
concept Element = (std::is_integral_v<T> && sizeof(T) <= 8) || std::is_same_v<T, float> ||
                  std::is_same_v<T, double> || is_half_v<T> || is_complex_v<T>;

template <Element T>
inline constexpr DType dtype_of = [] {
  if constexpr (std::is_same_v<T, bool>) {
    return boolean;
  } else if constexpr (std::is_integral_v<T>) {
    const int first = std::is_signed_v<T> ? TENON_INT8 : TENON_UINT8;
    return static_cast<DType>(first + std::countr_zero(sizeof(T)));
  } else if constexpr (is_half_v<T>) {
    return std::is_same_v<T, Float16> ? float16 : bfloat16;
  } else if constexpr (is_complex_v<T>) {
    return sizeof(T) == 8 ? complex64 : complex128;
  } else {
    return sizeof(T) == 4 ? float32 : float64;
  }
}();

/// Calls `visitor.operator()<T>()` with the dtype's C++ type: `visit(dtype, []<class T>() {...})`.
template <class Visitor>
constexpr decltype(auto) visit(DType dtype, Visitor&& visitor) {
  // clang-format off
  switch (dtype) {
    case boolean: return visitor.template operator()<bool>();
    case int8: return visitor.template operator()<std::int8_t>();
    case int16: return visitor.template operator()<std::int16_t>();
    case int32: return visitor.template operator()<std::int32_t>();
    case int64: return visitor.template operator()<std::int64_t>();
    case uint8: return visitor.template operator()<std::uint8_t>();
    case uint16: return visitor.template operator()<std::uint16_t>();
    case uint32: return visitor.template operator()<std::uint32_t>();
    case uint64: return visitor.template operator()<std::uint64_t>();
    case float16: return visitor.template operator()<Float16>();
    case bfloat16: return visitor.template operator()<BFloat16>();
    case float32: return visitor.template operator()<float>();
    case float64: return visitor.template operator()<double>();
    case complex64: return visitor.template operator()<std::complex<float>>();
    case complex128: break;
  }
  // clang-format on
  return visitor.template operator()<std::complex<double>>();
}

/// One element, converted as TENON_OP_CAST says.
template <Element To, Element From>
constexpr To convert(From value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else if constexpr (is_half_v<From>) {
    return convert<To>(static_cast<float>(value));
  } else if constexpr (std::is_same_v<To, bool>) {
    return value != From{};
  } else if constexpr (is_complex_v<To>) {
    using Part = typename To::value_type;
    if constexpr (is_complex_v<From>) {
      return {static_cast<Part>(value.real()), static_cast<Part>(value.imag())};
    } else {
      return {static_cast<Part>(value), 0};
    }
  } else if constexpr (is_complex_v<From>) {
    return convert<To>(value.real());
  } else if constexpr (std::is_same_v<To, BFloat16>) {
    return To(static_cast<float>(value));
  } else if constexpr (std::is_same_v<To, Float16>) {
    return To(static_cast<double>(value));
  } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    using Limits = std::numeric_limits<To>;
    if (value > static_cast<From>(Limits::min()) && value < static_cast<From>(Limits::max())) {
      return static_cast<To>(value);
    }
    if (value > 0) {
      return Limits::max();
    }
    return value < 0 ? Limits::min() : To{0};
  } else {
    return static_cast<To>(value);  // NOLINT(bugprone-signed-char-misuse): int8 is a number
  }
}

}  // namespace tenon
