// How kernels hold the elements of a buffer.
#pragma once

#include <array>
#include <bit>
#include <string_view>
#include <tenon/dtype.hpp>

namespace tenon::gpu {

struct Element {
  std::string_view name;
  std::string_view stored;  ///< The kernel's type for its bits. Narrow ones come in a uint.
  std::string_view value;   ///< The kernel's type for its value.
  int bytes;

  /// The library's decode_NAME and encode_NAME then convert between the two.
  [[nodiscard]] constexpr bool is_narrow() const { return bytes < 4; }
};

namespace detail {
inline constexpr std::array<Element, all_dtypes.size() + 2> elements{{
    {"bool", "uint", "uint", 1},
    {"int8", "uint", "int", 1},
    {"int16", "uint", "int", 2},
    {"int32", "int", "int", 4},
    {"int64", "int64_t", "int64_t", 8},
    {"uint8", "uint", "uint", 1},
    {"uint16", "uint", "uint", 2},
    {"uint32", "uint", "uint", 4},
    {"uint64", "uint64_t", "uint64_t", 8},
    {"float16", "uint", "float", 2},
    {"bfloat16", "uint", "float", 2},
    {"float32", "float", "float", 4},
    {"float64", "double", "double", 8},
    {"complex64", "vec2", "vec2", 8},
    {"complex128", "dvec2", "dvec2", 16},
    {"two_words", "uvec2", "uvec2", 8},
    {"four_words", "uvec4", "uvec4", 16},
}};
}  // namespace detail

constexpr const Element& element(DType dtype) {
  return detail::elements[static_cast<std::size_t>(dtype)];
}

/// Plain bits, which every device can move whatever types it has.
constexpr const Element& raw(std::int64_t bytes) {
  if (bytes > 4) {
    return detail::elements[all_dtypes.size() + (bytes / 16)];
  }
  return detail::elements[TENON_UINT8 + std::countr_zero(static_cast<unsigned>(bytes))];
}

/// The dtype that kernels compute in: its own, or one of 32 bits.
constexpr DType computed(DType dtype) {
  if (itemsize(dtype) >= 4) {
    return dtype;
  }
  if (is_half(dtype)) {
    return float32;
  }
  return is_signed(dtype) ? int32 : uint32;
}

}  // namespace tenon::gpu
