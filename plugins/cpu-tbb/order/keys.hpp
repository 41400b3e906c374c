// Elements as signed integers that sort in the same order.
#pragma once

#include <algorithm>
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

/// Every NaN has this key, the next after infinity's.
template <class T>
inline constexpr KeyOf<T> nan_key =
    std::bit_cast<BitsOf<T>>(static_cast<T>(std::numeric_limits<double>::infinity())) + 1;

/// What moves an unsigned integer of a key's size into the key's range.
template <class T>
inline constexpr KeyOf<T> key_bias =
    std::is_unsigned_v<T> && sizeof(T) >= 4 ? std::numeric_limits<KeyOf<T>>::min() : 0;

/// A float's key is its magnitude's bits with its sign, so that both zeros have the key 0.
template <class T>
KeyOf<T> key_of(T value) {
  using Key = KeyOf<T>;
  if constexpr (std::is_integral_v<T>) {
    return static_cast<Key>(value) ^ key_bias<T>;
  } else {
    const Key bits = std::bit_cast<BitsOf<T>>(value);
    const Key magnitude = bits & std::numeric_limits<BitsOf<T>>::max();
    const Key sign = bits >> std::numeric_limits<Key>::digits;
    return magnitude >= nan_key<T> ? nan_key<T> : (magnitude ^ sign) - sign;
  }
}

/// The inverse of `key_of`, as far as there is one: it gives +0, and just one of the NaNs.
template <class T>
T value_of(KeyOf<T> key) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(key ^ key_bias<T>);
  } else {
    const KeyOf<T> sign = key >> std::numeric_limits<KeyOf<T>>::digits;
    const KeyOf<T> sign_bit = sign & std::numeric_limits<BitsOf<T>>::min();
    return std::bit_cast<T>(static_cast<BitsOf<T>>(((key ^ sign) - sign) | sign_bit));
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
    return key_of(level == 1 ? value.real() : value.imag());
  } else {
    return key_of(value);
  }
}

}  // namespace tenon::cpu::order
