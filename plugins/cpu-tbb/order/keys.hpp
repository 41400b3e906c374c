// Elements as signed integers that sort in the same order.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <tenon/dtype.hpp>
#include <type_traits>

#include "order/quick_kernels.hpp"

namespace tenon::cpu::order {

template <class T>
using KeyOf = std::conditional_t<sizeof(T) <= 4, std::int32_t, std::int64_t>;

/// The signed integer of a real type's size.
template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 1, std::int8_t,
                                  std::conditional_t<sizeof(T) == 2, std::int16_t, KeyOf<T>>>;

template <class T>
inline constexpr KeyOf<T> infinity_key =
    std::bit_cast<BitsOf<T>>(static_cast<T>(std::numeric_limits<double>::infinity()));

/// For a real type.
template <class T>
Recoding<BitsOf<T>> recoding_of(int flip) {
  using Bits = BitsOf<T>;
  using Limits = std::numeric_limits<Bits>;
  if constexpr (std::is_integral_v<T>) {
    return {.shift = std::is_signed_v<T> ? Bits{0} : Limits::min(),
            .flip = static_cast<Bits>(flip)};
  } else {
    return {Limits::max(), infinity_key<T>, infinity_key<T> - Limits::max(),
            static_cast<Bits>(flip)};
  }
}

/// Equal for elements that tie: both zeros have 0, and every NaN has the next after infinity's.
template <class T>
KeyOf<T> tying_key(T value) {
  using Limits = std::numeric_limits<KeyOf<T>>;
  if constexpr (std::is_integral_v<T>) {
    return convert<KeyOf<T>>(value) ^ (std::is_unsigned_v<T> && sizeof(T) >= 4 ? Limits::min() : 0);
  } else {
    const KeyOf<T> bits = std::bit_cast<BitsOf<T>>(value);
    const KeyOf<T> magnitude = bits & std::numeric_limits<BitsOf<T>>::max();
    const KeyOf<T> sign = bits >> Limits::digits;
    return magnitude > infinity_key<T> ? infinity_key<T> + 1 : (magnitude ^ sign) - sign;
  }
}

/// How many keys decide an element's place, each among the ties of those before it.
template <class T>
inline constexpr int key_levels = is_complex_v<T> ? 3 : 1;

/// A complex number goes by which of its parts are NaN, then by each part.
template <class T>
std::int64_t key_at(const T& value, int level) {
  if constexpr (is_complex_v<T>) {
    if (level == 0) {
      return (std::isnan(value.real()) ? 2 : 0) + (std::isnan(value.imag()) ? 1 : 0);
    }
    return tying_key(level == 1 ? value.real() : value.imag());
  } else {
    return tying_key(value);
  }
}

}  // namespace tenon::cpu::order
