#include "ops/index/at_hand.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>

namespace tenon::core {
namespace {

/// Folds the 64-bit words in `bytes`, in several chains at once so that the loop vectorises.
/// Returns the bytes that are left over.
template <class Fold>
std::span<const std::byte> fold_words(std::span<const std::byte> bytes, std::uint64_t& total,
                                      Fold fold, auto term) {
  std::array<std::uint64_t, 8> chains{};
  for (; bytes.size() >= sizeof chains; bytes = bytes.subspan(sizeof chains)) {
#pragma GCC unroll 8
    for (std::size_t k = 0; k < chains.size(); ++k) {
      std::uint64_t word = 0;
      std::memcpy(&word, &bytes[k * sizeof word], sizeof word);
      chains[k] = fold(chains[k], term(word));
    }
  }
  for (const std::uint64_t chain : chains) {
    total = fold(total, chain);
  }
  return bytes;
}

}  // namespace

bool are_within(std::span<const std::int64_t> positions, std::int64_t last) {
  // Its top bit is set for a position outside.
  const auto flag = [=](std::uint64_t position) { return position | (last - position); };
  std::uint64_t flags = 0;
  const auto rest = fold_words(std::as_bytes(positions), flags, std::bit_or<>(), flag);
  for (const std::int64_t position : positions.last(rest.size() / sizeof(std::int64_t))) {
    flags |= flag(position);
  }
  return flags >> 63U == 0;
}

std::int64_t count_true(std::span<const bool> mask) {
  // So few words that no byte of their sum overflows.
  constexpr std::size_t block = 1984;
  constexpr std::uint64_t even_bytes = 0x00FF'00FF'00FF'00FF;
  // As in the kernel, whatever else a byte holds.
  const auto low_bits = [](std::uint64_t word) { return word & 0x0101'0101'0101'0101U; };
  std::uint64_t total = 0;
  while (!mask.empty()) {
    const std::span part = mask.first(std::min(block, mask.size()));
    std::uint64_t sums = 0;
    for (const std::byte left : fold_words(std::as_bytes(part), sums, std::plus<>(), low_bits)) {
      total += low_bits(std::to_integer<unsigned>(left));
    }
    total += ((sums & even_bytes) + ((sums >> 8U) & even_bytes)) * 0x0001'0001'0001'0001U >> 48U;
    mask = mask.subspan(part.size());
  }
  return static_cast<std::int64_t>(total);
}

}  // namespace tenon::core
