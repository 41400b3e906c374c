// One thread's state for running a program tile by tile.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "device/device.hpp"
#include "map/program.hpp"
#include "map/tiling.hpp"
#include "map/workspace.hpp"

namespace tenon::cpu::map {

class Evaluator {
 public:
  /// With `panels`, scattered inputs are copied a panel at a time. Each tile must be one run of a
  /// packed panel's elements.
  Evaluator(Device& device, const Program& program, const Tiling& tiling,
            const Tiling* panels = nullptr);

  /// The program's values on a tile, packed. They are written to `target`, unless the program only
  /// names a leaf.
  const std::byte* evaluate(const Tile& tile, std::byte* target);

 private:
  /// Where a value's elements are for the present tile.
  struct Place {
    const std::byte* data;
    std::int64_t mask;
    std::int64_t advance;  ///< Bytes for each element. 0 if every block finds it at `data`.
  };

  /// A leaf's copy, and what was last copied there: a broadcast input repeats.
  struct Stage {
    Layout layout;
    std::uint32_t clipped;
    std::int64_t buffer_offset;
    const std::byte* source;
  };

  std::int64_t plan_memory();
  void load(const Leaf& leaf, Stage& stage, const Tile& tile);
  /// These run the block of `count` elements at `start`, in the present tile.
  void run_block(std::int64_t start, std::int64_t count) const;
  void run_steps(std::span<const Step> steps, std::int64_t start, std::int64_t skipped,
                 std::int64_t count) const;
  /// Returns how many elements it has done: those in whole strips.
  [[nodiscard]] std::int64_t run_chain(const Chain& chain, std::int64_t start,
                                       std::int64_t count) const;

  Kernels& kernels_;
  const Program& program_;
  const Tiling& tiling_;
  const Tiling* panels_;
  Tile panel_;

  std::int64_t block_;
  std::int64_t register_bytes_;
  std::array<Place, max_values> places_;
  std::array<Stage, max_instructions> stages_;
  Workspace workspace_;
  std::byte* memory_;
};

}  // namespace tenon::cpu::map
