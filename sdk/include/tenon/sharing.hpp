// Dividing work and GPUs among processes. This needs no MPI; mpi.hpp builds on it.
#pragma once

#include <tenon/export.h>

#include <cstdint>
#include <optional>
#include <tenon/index.hpp>
#include <tenon/random.hpp>
#include <vector>

namespace tenon {

class Runtime;

/// Consecutive items of a larger whole.
struct Shard {
  std::int64_t first = 0;
  std::int64_t count = 0;

  /// For `x[mine.slice()]`.
  [[nodiscard]] constexpr Slice slice() const { return {first, first + count, 1}; }
};

/// One of `parts` shards of `count` items. As in `array_split`, the first ones are longer by 1, and
/// the last may be empty. Throws ValueError.
TENON_API Shard shard(std::int64_t count, std::int64_t part, std::int64_t parts);

/// Those generators of `spawn_rngs(seed, count)` that a shard covers, without making the others.
TENON_API std::vector<Generator> spawn_rngs(std::uint64_t seed, Shard which);

/// The `device` param for process number `turn` of a machine, so that the processes take its GPUs
/// in turn. They are those of the named backend, or else of the preferred or the best one. Software
/// devices count only where there are no others. Nothing if no backend with a GPU can be meant.
TENON_API std::optional<int> gpu_in_turn(const Runtime& runtime, int turn);

}  // namespace tenon
