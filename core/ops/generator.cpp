// Generators and their keys, which follow NumPy's SeedSequence.
#include <array>
#include <atomic>
#include <random>
#include <tenon/random.hpp>
#include <tenon/sharing.hpp>

#include "support/errors.hpp"

namespace tenon {
namespace {

using Words = std::array<std::uint32_t, 4>;

/// A multiplicative hash whose multiplier moves on with each word.
class WordHash {
 public:
  WordHash(std::uint32_t start, std::uint32_t step) : multiplier_(start), step_(step) {}

  std::uint32_t operator()(std::uint32_t word) {
    word ^= multiplier_;
    multiplier_ *= step_;
    word *= multiplier_;
    return word ^ (word >> 16U);
  }

 private:
  std::uint32_t multiplier_;
  std::uint32_t step_;
};

void stir(std::uint32_t& into, std::uint32_t word) {
  into = (0xCA01'F9DDU * into) - (0x4973'F715U * word);
  into ^= into >> 16U;
}

/// `child` is the spawn key, if there is one.
Generator keyed(Words pool, std::optional<std::uint32_t> child) {
  WordHash absorb(0x43B0'D7E5U, 0x931E'8875U);
  for (std::uint32_t& word : pool) {
    word = absorb(word);
  }
  for (const std::uint32_t& source : pool) {
    for (std::uint32_t& target : pool) {
      if (&source != &target) {
        stir(target, absorb(source));
      }
    }
  }
  WordHash emit(0x8B51'F9DDU, 0x58F3'8DEDU);
  for (std::uint32_t& word : pool) {
    if (child) {
      stir(word, absorb(*child));
    }
    word = emit(word);
  }
  return Generator({{pool[0], pool[1]}, {pool[2], pool[3]}, 0});
}

Words words_of(std::uint64_t seed) {
  return {static_cast<std::uint32_t>(seed), static_cast<std::uint32_t>(seed >> 32U), 0, 0};
}

tenon_stream at_position(const tenon_stream& keys, std::uint64_t position) {
  return {{keys.key[0], keys.key[1]}, {keys.nonce[0], keys.nonce[1]}, position};
}

}  // namespace

tenon_stream Generator::state() const {
  return at_position(state_, std::atomic_ref(state_.position).load());
}

tenon_stream Generator::advance(std::uint64_t blocks) {
  return at_position(state_, std::atomic_ref(state_.position).fetch_add(blocks));
}

Generator rng(std::optional<std::uint64_t> seed) {
  if (seed) {
    return keyed(words_of(*seed), {});
  }
  std::random_device entropy;
  return keyed({entropy(), entropy(), entropy(), entropy()}, {});
}

std::vector<Generator> spawn_rngs(std::uint64_t seed, std::int64_t count) {
  return spawn_rngs(seed, Shard{0, count});
}

std::vector<Generator> spawn_rngs(std::uint64_t seed, Shard which) {
  constexpr std::int64_t most = std::numeric_limits<std::uint32_t>::max();
  const auto [first, count] = which;
  if (count < 0 || count > most) {
    core::fail<ValueError>("spawn_rngs: expected a count from 0 to 2^32 - 1, got {}", count);
  }
  if (first < 0 || first > most - count) {
    core::fail<ValueError>("spawn_rngs: expected a shard within 2^32 - 1, got {} from {} on", count,
                           first);
  }
  std::vector<Generator> children;
  try {
    children.reserve(static_cast<std::size_t>(count));
  } catch (const std::bad_alloc&) {
    core::fail<OutOfMemoryError>("spawn_rngs: the host has no memory for {} generators", count);
  }
  for (std::int64_t child = first; child < first + count; ++child) {
    children.push_back(keyed(words_of(seed), static_cast<std::uint32_t>(child)));
  }
  return children;
}

}  // namespace tenon
