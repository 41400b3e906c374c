// Shares out lines of elements, each of which a team of threads in one group works along.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "gpu/device.hpp"
#include "gpu/launch.hpp"

namespace tenon::gpu {

inline std::int64_t power_of_two_for(std::int64_t count) {
  return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(count)));
}

inline int log2_of(std::int64_t power) {
  return std::countr_zero(static_cast<std::uint64_t>(power));
}

/// A line that is too long for one team is cut into chunks. kernels/teams.glsl is the other half.
struct Teams {
  /// `length` counts the steps that one thread would take along a line. `is_along` says whether
  /// neighbours in memory are in one line, and so whether a team's threads should be neighbours.
  Teams(const Limits& limits, std::int64_t line_count, std::int64_t length, bool is_along,
        std::int64_t fewest_rounds, std::int64_t most_rounds)
      : lines(line_count) {
    constexpr std::int64_t enough_lines = 1 << 15;
    constexpr std::int64_t enough_groups = 1024;
    std::int64_t side_by_side = 1;
    if (!is_along) {
      side_by_side = std::min<std::int64_t>(power_of_two_for(lines),
                                            lines >= enough_lines ? limits.group_size : 32);
    }
    size = std::min(limits.group_size / side_by_side,
                    power_of_two_for(divide_up(length, fewest_rounds)));
    member_shift = is_along ? 0 : log2_of(limits.group_size / size);
    blocks = divide_up(lines, limits.group_size / size);
    const std::int64_t steps = divide_up(length, size);
    const std::int64_t spread = divide_up(steps, divide_up(enough_groups, blocks));
    rounds = std::min({std::max<std::int64_t>(spread, 32), steps, most_rounds, std::int64_t{256}});
    chunks = divide_up(steps, rounds);
  }

  void add_to(Launch& launch) const {
    launch.word("team_bits", log2_of(size)).word("member_shift", member_shift);
    launch.word("rounds", rounds).index("line_count", lines).index("block_count", blocks);
  }

  [[nodiscard]] std::int64_t groups() const { return blocks * chunks; }

  std::int64_t lines;
  std::int64_t size;  ///< Threads in a team.
  int member_shift;
  std::int64_t blocks;  ///< Groups for one chunk of every line.
  std::int64_t rounds;  ///< Steps of each thread.
  std::int64_t chunks;
};

}  // namespace tenon::gpu
