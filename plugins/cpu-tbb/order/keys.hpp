// Elements as signed integers that sort in the same order.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <tenon/dtype.hpp>
#include <type_traits>

namespace tenon::cpu::order {

template <class T>
using KeyOf = std::conditional_t<sizeof(T) <= 4, std::int32_t, std::int64_t>;

/// The signed integer of a float's size.
template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 2, std::int16_t, KeyOf<T>>;

template <class T>
inline constexpr KeyOf<T> infinity_key =
    std::bit_cast<BitsOf<T>>(static_cast<T>(std::numeric_limits<double>::infinity()));

/// The bits to invert to get from a value to its key, and back: a negative float's magnitude, or
/// the top bit of an unsigned integer that fills the key.
template <class T>
KeyOf<T> key_toggle(KeyOf<T> bits) {
  using Limits = std::numeric_limits<KeyOf<T>>;
  if constexpr (std::is_integral_v<T>) {
    return std::is_unsigned_v<T> && sizeof(T) >= 4 ? Limits::min() : 0;
  } else {
    return (bits >> Limits::digits) & std::numeric_limits<BitsOf<T>>::max();
  }
}

/// Keeps every bit, and so puts -0 (key -1) before 0, and NaNs at either end by their signs.
template <class T>
KeyOf<T> exact_key(T value) {
  KeyOf<T> bits = 0;
  if constexpr (std::is_integral_v<T>) {
    bits = convert<KeyOf<T>>(value);
  } else {
    bits = std::bit_cast<BitsOf<T>>(value);
  }
  return bits ^ key_toggle<T>(bits);
}

template <class T>
T value_of(KeyOf<T> key) {
  const KeyOf<T> bits = key ^ key_toggle<T>(key);
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(bits);
  } else {
    return std::bit_cast<T>(static_cast<BitsOf<T>>(bits));
  }
}

/// Equal for elements that tie: both zeros have 0, and every NaN has the next after infinity's.
template <class T>
KeyOf<T> tying_key(T value) {
  const KeyOf<T> key = exact_key(value);
  if constexpr (std::is_integral_v<T>) {
    return key;
  } else {
    const KeyOf<T> sign = key >> std::numeric_limits<KeyOf<T>>::digits;
    return (key ^ sign) > infinity_key<T> ? infinity_key<T> + 1 : key - sign;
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
