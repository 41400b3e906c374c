#include "map/map.hpp"

#include <algorithm>
#include <cstdlib>
#include <tenon/plugin/guard.hpp>
#include <tenon/plugin/view.hpp>

#include "device/sharing.hpp"
#include "map/direct.hpp"
#include "map/evaluator.hpp"
#include "map/reduce.hpp"

namespace tenon::cpu::map {
namespace {

/// Of one value in a tile that need not fit in the L1 cache.
constexpr std::int64_t tile_bytes = 64 << 10;
/// Chains work in strips of up to this many elements.
constexpr std::int64_t strip = 128;
/// A tile within one row reads broadcast and sliced inputs in place.
constexpr std::int64_t long_row = 256;

/// Whether every operand can be read or written in place along this axis.
bool is_contiguous(const Loop::Axis& axis) {
  return axis.strides[index_track] == 0 &&
         std::ranges::all_of(axis.strides,
                             [](std::int64_t stride) { return stride == 0 || stride == 1; });
}

/// Orders the axes as the output lies in memory. True if some input lies otherwise, and then the
/// last axis but one is the nearest for that.
bool order_axes(Loop& loop) {
  std::ranges::sort(loop, std::greater{},
                    [](const Loop::Axis& axis) { return std::abs(axis.strides[output_track]); });
  loop.coalesce();
  const std::optional<int> transposed = transposed_axis(loop);
  if (transposed) {
    std::rotate(loop.begin() + *transposed, loop.begin() + *transposed + 1, loop.end() - 1);
  }
  return transposed.has_value();
}

Traffic traffic_of(const tenon_call& call) {
  // With less than this, the next call would have found the result in a common last-level cache.
  constexpr std::int64_t cached_bytes = 28 << 20;
  const tenon_view& output = *call.outputs[0];
  std::int64_t bytes = itemsize(plugin::dtype(output));
  // What has just been read is in the cache anyway.
  bool is_read = false;
  for (const tenon_view* input : std::span(call.inputs, call.input_count)) {
    bytes += plugin::is_dense(*input) ? itemsize(plugin::dtype(*input)) : 0;
    is_read = is_read || input->buffer == output.buffer;
  }
  if (tenon_view_numel(&output) <= cached_bytes / bytes) {
    return Traffic::cached;
  }
  return is_read || !plugin::is_dense(output) ? Traffic::prefetched : Traffic::streamed;
}

/// One call, cut into tiles. Where an input is transposed, tiles in several rows make a panel.
class Mapper {
 public:
  Mapper(Device& device, const tenon_call& call);
  void run() const;

 private:
  void cut_across();
  void cut_along();
  void copy_tiles(std::int64_t begin, std::int64_t end) const;
  void compute_tiles(std::int64_t begin, std::int64_t end) const;

  Device& device_;
  std::byte* output_;
  Program program_;
  Loop loop_;
  std::optional<Tiling> tiling_;
  std::optional<Tiling> panels_;
};

Mapper::Mapper(Device& device, const tenon_call& call)
    : device_(device),
      output_(static_cast<std::byte*>(tenon_view_data(call.outputs[0]))),
      program_(device.map_kernels, call, plugin::dtype(*call.outputs[0]), traffic_of(call)),
      loop_(first_input_track + call.input_count) {
  push_axes(loop_, call, ~0U);
  const bool is_transposed = order_axes(loop_);
  tiling_.emplace(loop_, strip);
  if (is_transposed) {
    cut_across();
  } else {
    cut_along();
  }
}

void Mapper::cut_across() {
  constexpr std::int64_t panel_columns = 2048;
  const int rank = loop_.rank();
  // A cache line or two of the transposed input.
  const std::int64_t rows = (program_.steps().empty() ? 64 : 128) / program_.widest();
  if (loop_[rank - 1].size >= long_row && !program_.steps().empty()) {
    tiling_->grow(rank - 1, panel_columns);
    panels_.emplace(*tiling_).join(rank - 2, rows);
    return;
  }
  tiling_->grow(rank - 2, rows);
  tiling_->cover(0, rank, tile_bytes / program_.widest());
}

void Mapper::cut_along() {
  const int rank = loop_.rank();
  const bool copies = program_.steps().empty();
  const bool within_row = !copies && rank > 0 && loop_[rank - 1].size >= long_row;
  // Where nothing is staged, a tile need not fit in the cache.
  const bool unstaged = copies || (within_row && is_contiguous(loop_[rank - 1]));
  tiling_->cover(within_row ? rank - 1 : 0, rank,
                 unstaged ? tile_bytes / program_.widest() : 2 * program_.block());
}

/// Runs a program that only names a leaf.
void Mapper::copy_tiles(std::int64_t begin, std::int64_t end) const {
  const Leaf& leaf = program_.leaves()[0];
  for (std::int64_t number = begin; number < end; ++number) {
    const Tile tile = tiling_->tile(number);
    Transfer transfer = tiling_->transfer(tile, output_track, leaf.track);
    std::byte* target = output_ + (tile.offsets[output_track] * leaf.itemsize);
    if (leaf.data == nullptr) {
      write_offsets(transfer, reinterpret_cast<std::int64_t*>(target), tile.offsets[index_track]);
    } else {
      copy(transfer, target, leaf.data + (tile.offsets[leaf.track] * leaf.itemsize), leaf.itemsize,
           device_.map_kernels.moves(leaf.itemsize));
    }
  }
}

/// With panels, `begin` and `end` count those.
void Mapper::compute_tiles(std::int64_t begin, std::int64_t end) const {
  const std::int64_t itemsize = program_.result_itemsize();
  const bool in_place = tiling_->layout(output_track) == Layout::packed;
  Evaluator evaluator(device_, program_, *tiling_, panels_ ? &*panels_ : nullptr);
  Workspace results(device_.pool, in_place ? 0 : tiling_->tile_size() * itemsize);
  const auto compute = [&](const Tile& tile) {
    std::byte* target = output_ + (tile.offsets[output_track] * itemsize);
    const std::byte* values = evaluator.evaluate(tile, in_place ? target : results.data());
    if (!in_place) {
      Transfer transfer = tiling_->transfer(tile, output_track, packed_track);
      copy(transfer, target, values, itemsize);
    }
  };
  for (std::int64_t number = begin; number < end; ++number) {
    if (!panels_) {
      compute(tiling_->tile(number));
      continue;
    }
    const int rank = loop_.rank();
    const Tile panel = panels_->tile(number);
    const std::int64_t first = tiling_->number_around(panel);
    for (std::int64_t row = 0; row < panel.extents[rank - 2]; ++row) {
      compute(tiling_->tile(first + (row * tiling_->count(rank - 1, rank))));
    }
  }
  if (program_.traffic() == Traffic::streamed && !program_.chains().all().empty()) {
    program_.chains().all().back().kernel->finish_streams();
  }
}

void Mapper::run() const {
  const Tiling& tasks = panels_ ? *panels_ : *tiling_;
  const std::int64_t count = tasks.count(0, loop_.rank());
  const std::int64_t grain = shared_grain(count, tasks.tile_size() * program_.cost(), task_cost);
  device_.threads.parallel_for(count, grain, [&](std::int64_t begin, std::int64_t end) {
    if (program_.steps().empty()) {
      copy_tiles(begin, end);
    } else {
      compute_tiles(begin, end);
    }
  });
}

[[gnu::noinline]] void run_by_tiles(Device& device, const tenon_call& call) {
  Mapper(device, call).run();
}

}  // namespace

void run(Device& device, const tenon_call& call) {
  const tenon_map_params& params = *call.params.map;
  if (params.instruction_count > max_instructions || call.input_count > max_inputs ||
      call.output_count != 1 || params.results[0] != params.instruction_count - 1) {
    plugin::decline("map: expected a program within the declared limits that ends in its result");
  }
  if (params.reduction != TENON_REDUCE_NONE) {
    reduce(device, call);
  } else if (!run_directly(device, call)) {
    run_by_tiles(device, call);
  }
}

}  // namespace tenon::cpu::map
