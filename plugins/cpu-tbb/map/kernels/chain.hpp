// A run of arithmetic steps as one kernel, which keeps the running value in vector registers. It
// takes a strip of several vectors through every link before it starts the next strip.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace tenon::cpu::map {

/// What a link does to the running value.
enum class Action : std::uint8_t {
  load,
  store,
  stream,    ///< A store that bypasses the caches. Its address is a multiple of 64.
  prefetch,  ///< Only asks the caches for the operand.
  add,
  subtract,
  subtract_from,
  multiply,
  multiply_complex,
  divide,
  divide_into,
  negate,
  conjugate,
};

enum class Source : std::uint8_t {
  dense,
  uniform,
  dense_real,  ///< Real numbers, which a complex chain takes with imaginary parts of 0.
  uniform_real,
};

struct Link {
  Action action;
  Source source;
  const std::byte* data;  ///< Of the other operand, or where to store.
};

struct ChainKernel {
  /// `bytes` are those of the running value, in whole strips.
  void (*run)(std::span<const Link> links, std::int64_t bytes) = nullptr;
  std::int64_t strip_bytes = 0;
  /// Other threads may read what this one has streamed only after this.
  void (*finish_streams)() = nullptr;
};

}  // namespace tenon::cpu::map
