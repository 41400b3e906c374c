// The tiles that feed the same outputs form a strip. A long strip is cut into segments, which are
// the threads' tasks, and a second pass combines their partial results.
#include "map/reduce.hpp"

#include <algorithm>
#include <cstring>
#include <tenon/plugin/view.hpp>

#include "map/cascade.hpp"
#include "map/evaluator.hpp"
#include "map/split_loop.hpp"

namespace tenon::cpu::map {
namespace {

constexpr std::int64_t tile_bytes = 16 << 10;
constexpr std::int64_t wanted_tasks = 64;
constexpr std::int64_t min_segment_tiles = 16;

constexpr bool finds_position(tenon_reduction reduction) {
  return reduction == TENON_REDUCE_ARGMIN || reduction == TENON_REDUCE_ARGMAX;
}

/// The reduction whose value an ARG form locates; any other as it is.
constexpr tenon_reduction value_reduction(tenon_reduction reduction) {
  return finds_position(reduction) ? reduction - TENON_REDUCE_ARGMIN + TENON_REDUCE_MIN : reduction;
}

DType accumulator_dtype(const tenon_map_params& params) {
  const auto dtype = static_cast<DType>(params.instructions[params.results[0]].dtype);
  return is_half(dtype) ? float32 : dtype;
}

/// How far the order of combining is free to follow the memory, with no effect on the result.
Freedom freedom_of(tenon_reduction reduction, DType dtype) {
  if (finds_position(reduction)) {
    return Freedom::orientation;
  }
  const bool is_extreme = reduction == TENON_REDUCE_MIN || reduction == TENON_REDUCE_MAX;
  return !is_inexact(dtype) || (is_extreme && !is_complex(dtype)) ? Freedom::any_order
                                                                  : Freedom::none;
}

class Reducer {
 public:
  Reducer(Device& device, const tenon_call& call);
  void run();

 private:
  /// One segment of one strip.
  struct Task {
    std::int64_t strip;
    std::int64_t first_tile;
    std::int64_t end_tile;
    std::int64_t segment;
    std::int64_t first_output;
    std::int64_t output_count;
  };

  /// One thread's memory. Each buffer holds a tile, and `totals` a whole cascade of them.
  struct Buffers {
    std::byte* values;
    std::byte* row_results;
    std::byte* totals;
  };

  [[nodiscard]] Tile tile(std::int64_t strip, std::int64_t number) const;
  [[nodiscard]] Task task(std::int64_t number) const;
  [[nodiscard]] std::int64_t partial_offset(const Task& task) const;
  void run_tasks(std::int64_t begin, std::int64_t end) const;
  void accumulate(const Task& task, Evaluator& evaluator, const Buffers& buffers) const;
  void locate(const Task& task, Evaluator& evaluator, const Buffers& buffers) const;
  void merge_positions() const;
  void store(std::int64_t first_output, std::byte* totals, std::int64_t count) const;

  Device& device_;
  const tenon_view& output_;
  tenon_reduction reduction_;
  DType dtype_;
  Program program_;
  const Reduction& kernels_;
  Combiner combiner_;
  SplitLoop axes_;
  Tiling tiling_;
  std::optional<Tiling> panels_;
  std::int64_t output_count_;
  std::int64_t strip_count_;
  std::int64_t strip_tiles_;
  std::int64_t segment_tiles_;
  std::int64_t segment_count_;
  std::int64_t buffer_bytes_;
  // One row for each segment, if there are several.
  std::byte* partial_values_ = nullptr;
  std::int64_t* partial_positions_ = nullptr;
};

Reducer::Reducer(Device& device, const tenon_call& call)
    : device_(device),
      output_(*call.outputs[0]),
      reduction_(call.params.map->reduction),
      dtype_(accumulator_dtype(*call.params.map)),
      program_(device.map_kernels, call, dtype_),
      kernels_(device.map_kernels.reduction(value_reduction(reduction_), dtype_)),
      combiner_{device.map_kernels, kernels_.combine},
      axes_(call, freedom_of(reduction_, dtype_)),
      tiling_(axes_.cut(tile_bytes / itemsize(dtype_))),
      panels_(axes_.panels(tiling_, program_.widest())),
      output_count_(axes_.span(axes_.kept())),
      strip_count_(tiling_.count(axes_.kept().first, axes_.kept().last)),
      strip_tiles_(tiling_.count(axes_.reduced().first, axes_.reduced().last)),
      segment_tiles_(std::max(divide_up(strip_tiles_, divide_up(wanted_tasks, strip_count_)),
                              std::min(strip_tiles_, min_segment_tiles))),
      segment_count_(divide_up(strip_tiles_, segment_tiles_)),
      buffer_bytes_(Workspace::padded(combiner_.bytes(tiling_.tile_size()))) {}

Tile Reducer::tile(std::int64_t strip, std::int64_t number) const {
  return tiling_.tile(axes_.by_rows() ? (strip * strip_tiles_) + number
                                      : (number * strip_count_) + strip);
}

Reducer::Task Reducer::task(std::int64_t number) const {
  const std::int64_t strip = number / segment_count_;
  const std::int64_t segment = number % segment_count_;
  const Tile first = tile(strip, 0);
  std::int64_t output_count = 1;
  for (int axis = axes_.kept().first; axis < axes_.kept().last; ++axis) {
    output_count *= first.extents[axis];
  }
  return {.strip = strip,
          .first_tile = segment * segment_tiles_,
          .end_tile = std::min((segment + 1) * segment_tiles_, strip_tiles_),
          .segment = segment,
          .first_output = first.offsets[output_track],
          .output_count = output_count};
}

std::int64_t Reducer::partial_offset(const Task& task) const {
  return (task.segment * output_count_) + task.first_output;
}

void Reducer::store(std::int64_t first_output, std::byte* totals, std::int64_t count) const {
  const DType dtype = plugin::dtype(output_);
  auto* target =
      static_cast<std::byte*>(tenon_view_data(&output_)) + (first_output * itemsize(dtype));
  if (reduction_ == TENON_REDUCE_SUM && is_inexact(dtype_)) {
    // A sum starts from +0, so it is never -0.
    static constexpr std::array<double, 2 * chunk> zeros{};
    const std::array operands{Operand{totals}, Operand{zeros.data(), Operand::uniform}};
    device_.map_kernels.apply(kernels_.combine, totals, operands.data(), count);
  }
  if (dtype == dtype_) {
    std::memcpy(target, totals, combiner_.bytes(count));
  } else {
    const Operand source{totals};
    device_.map_kernels.apply(device_.map_kernels.cast(dtype_, dtype), target, &source, count);
  }
}

void Reducer::accumulate(const Task& task, Evaluator& evaluator, const Buffers& buffers) const {
  const std::int64_t outputs = task.output_count;
  Cascade cascade(combiner_, buffers.totals, buffer_bytes_);
  for (std::int64_t number = task.first_tile; number < task.end_tile; ++number) {
    const Tile current = tile(task.strip, number);
    const std::byte* values = evaluator.evaluate(current, buffers.values);
    if (axes_.by_rows()) {
      kernels_.reduce_rows(buffers.row_results, values, outputs, current.size / outputs);
      cascade.add(buffers.row_results, outputs);
    } else {
      cascade.add(values, current.size);
    }
  }
  combiner_.fold(buffers.totals, cascade.finish() / outputs, outputs);
  if (segment_count_ == 1) {
    store(task.first_output, buffers.totals, outputs);
  } else {
    std::memcpy(partial_values_ + combiner_.bytes(partial_offset(task)), buffers.totals,
                combiner_.bytes(outputs));
  }
}

void Reducer::locate(const Task& task, Evaluator& evaluator, const Buffers& buffers) const {
  const std::int64_t outputs = task.output_count;
  const bool whole = segment_count_ == 1;
  std::byte* best =
      whole ? buffers.totals : partial_values_ + combiner_.bytes(partial_offset(task));
  std::int64_t* positions =
      (whole ? static_cast<std::int64_t*>(tenon_view_data(&output_)) : partial_positions_) +
      partial_offset(task);
  for (std::int64_t number = task.first_tile; number < task.end_tile; ++number) {
    const Tile current = tile(task.strip, number);
    const std::int64_t length = current.size / outputs;
    const std::int64_t start = current.offsets[reduced_track];
    const std::byte* values = evaluator.evaluate(current, buffers.values);
    // By rows, only the extremes compete, and a row is searched only if its extreme has won.
    constexpr std::int64_t unsearched = -1;
    const std::byte* challengers = axes_.by_rows() ? buffers.row_results : values;
    const std::int64_t label = axes_.by_rows() ? unsearched : start;
    if (axes_.by_rows()) {
      kernels_.reduce_rows(buffers.row_results, values, outputs, length);
    }
    if (number == task.first_tile) {
      std::memcpy(best, challengers, combiner_.bytes(outputs));
      std::fill_n(positions, outputs, label);
    }
    kernels_.challenge(best, positions, challengers, axes_.by_rows() ? 1 : length, outputs, label);
    for (std::int64_t row = 0; axes_.by_rows() && row < outputs; ++row) {
      if (positions[row] == unsearched) {
        positions[row] = start + kernels_.find(values + combiner_.bytes(row * length), length,
                                               best + combiner_.bytes(row));
      }
    }
  }
}

void Reducer::merge_positions() const {
  auto* winners = static_cast<std::int64_t*>(tenon_view_data(&output_));
  std::fill_n(winners, output_count_, 0);
  kernels_.challenge(partial_values_, winners, partial_values_ + combiner_.bytes(output_count_),
                     segment_count_ - 1, output_count_, 1);
  for (std::int64_t i = 0; i < output_count_; ++i) {
    winners[i] = partial_positions_[(winners[i] * output_count_) + i];
  }
}

void Reducer::run_tasks(std::int64_t begin, std::int64_t end) const {
  Evaluator evaluator(device_, program_, tiling_, panels_ ? &*panels_ : nullptr);
  Workspace workspace(device_.pool, (2 + Cascade::depth(segment_tiles_)) * buffer_bytes_);
  std::byte* memory = workspace.data();
  const Buffers buffers{memory, memory + buffer_bytes_, memory + (2 * buffer_bytes_)};
  for (std::int64_t number = begin; number < end; ++number) {
    if (finds_position(reduction_)) {
      locate(task(number), evaluator, buffers);
    } else {
      accumulate(task(number), evaluator, buffers);
    }
  }
}

void Reducer::run() {
  const std::int64_t partial_count = segment_count_ > 1 ? segment_count_ * output_count_ : 0;
  const std::int64_t value_bytes = Workspace::padded(combiner_.bytes(partial_count));
  Workspace partials(device_.pool,
                     value_bytes + (finds_position(reduction_) ? 8 * partial_count : 0));
  partial_values_ = partials.data();
  partial_positions_ = reinterpret_cast<std::int64_t*>(partials.data() + value_bytes);

  const std::int64_t task_size = segment_tiles_ * tiling_.tile_size();
  // Threads that shared a panel would each copy it.
  const std::int64_t grain = std::max(divide_up(task_cost, task_size * program_.cost()),
                                      panels_ ? panels_->tile_size() / task_size : 1);
  device_.threads.parallel_for(
      strip_count_ * segment_count_, grain,
      [&](std::int64_t begin, std::int64_t end) { run_tasks(begin, end); });
  if (segment_count_ > 1 && finds_position(reduction_)) {
    merge_positions();
  } else if (segment_count_ > 1) {
    combiner_.fold(partial_values_, segment_count_, output_count_);
    store(0, partial_values_, output_count_);
  }
}

}  // namespace

void reduce(Device& device, const tenon_call& call) { Reducer(device, call).run(); }

}  // namespace tenon::cpu::map
