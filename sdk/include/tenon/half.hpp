// The two 16-bit floating-point types. They store and convert; arithmetic goes through float.
#pragma once

#include <bit>
#include <cstdint>

namespace tenon {

/// IEEE binary16.
struct Float16 {
  std::uint16_t bits = 0;

  constexpr Float16() = default;

  /// Rounds once, to nearest even.
  constexpr explicit Float16(double value) {
    constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63U;
    const auto all = std::bit_cast<std::uint64_t>(value);
    const std::uint64_t rest = all & ~sign_bit;
    const auto magnitude = std::bit_cast<double>(rest);
    std::uint64_t result = 0;
    if (rest > 0x7FF0'0000'0000'0000U) {
      result = 0x7E00U;
    } else if (magnitude >= 65520.0) {
      result = 0x7C00U;
    } else if (magnitude < 0x1p-14) {
      // Doubles near 2^28 are spaced as denormal halves are, so the addition does the rounding.
      result = std::bit_cast<std::uint64_t>(magnitude + 0x1p28) & 0x7FFU;
    } else {
      const std::uint64_t rounded = rest + (std::uint64_t{1} << 41U) - 1 + ((rest >> 42U) & 1U);
      result = (rounded >> 42U) - (std::uint64_t{1023 - 15} << 10U);
    }
    bits = static_cast<std::uint16_t>(result | ((all & sign_bit) >> 48U));
  }

  constexpr operator float() const {
    const std::uint32_t rest = bits & 0x7FFFU;
    std::uint32_t wide = 0;
    if (rest >= 0x7C00U) {
      wide = (rest << 13U) | 0x7F80'0000U;
    } else if (rest >= 0x0400U) {
      wide = (rest << 13U) + ((127U - 15U) << 23U);
    } else {
      wide = std::bit_cast<std::uint32_t>(static_cast<float>(rest) * 0x1p-24F);
    }
    return std::bit_cast<float>(wide | ((bits & 0x8000U) << 16U));
  }
};

/// The upper half of a float.
struct BFloat16 {
  std::uint16_t bits = 0;

  constexpr BFloat16() = default;

  /// Rounds to float and then to nearest even, as PyTorch does.
  constexpr explicit BFloat16(double value) {
    const auto wide = std::bit_cast<std::uint32_t>(static_cast<float>(value));
    const bool is_nan = (wide & 0x7FFF'FFFFU) > 0x7F80'0000U;
    const std::uint32_t rounded =
        is_nan ? wide | 0x40'0000U : wide + 0x7FFFU + ((wide >> 16U) & 1U);
    bits = static_cast<std::uint16_t>(rounded >> 16U);
  }

  constexpr operator float() const { return std::bit_cast<float>(std::uint32_t{bits} << 16U); }
};

}  // namespace tenon
