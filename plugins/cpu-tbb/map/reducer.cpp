// The tiles that feed the same outputs form a strip. A long strip is cut into segments, which are
// the threads' tasks, and their partial results are combined afterwards. A segment is a subtree of
// the pairwise tree, so where the cuts fall has no effect on the result.
#include "map/reducer.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <tenon/plugin/view.hpp>

#include "map/cascade.hpp"
#include "map/evaluator.hpp"
#include "map/prelude.hpp"
#include "map/split_loop.hpp"

namespace tenon::cpu::map {
namespace {

constexpr std::int64_t tile_bytes = 16 << 10;
constexpr std::int64_t tasks_per_thread = 16;
constexpr std::int64_t min_segment_tiles = 8;

constexpr bool finds_position(tenon_reduction reduction) {
  return reduction == TENON_REDUCE_ARGMIN || reduction == TENON_REDUCE_ARGMAX;
}

/// The reduction whose value an ARG form locates; any other as it is.
constexpr tenon_reduction value_reduction(tenon_reduction reduction) {
  return finds_position(reduction) ? reduction - TENON_REDUCE_ARGMIN + TENON_REDUCE_MIN : reduction;
}

/// How far the order of combining is free to follow the memory, with no effect on the result.
Freedom freedom_of(const tenon_map_params& params, DType dtype) {
  if (rounds(params.reduction, dtype)) {
    return count_reduced_axes(params) > 1 ? Freedom::none : Freedom::subtrees;
  }
  return finds_position(params.reduction) || is_complex(dtype) ? Freedom::orientation
                                                               : Freedom::any_order;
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

  /// One thread's memory: for a tile, and for a whole cascade of totals.
  struct Buffers {
    std::byte* values;
    std::byte* totals;
  };

  [[nodiscard]] Tiling cut();
  [[nodiscard]] std::int64_t choose_segment_tiles() const;
  [[nodiscard]] Tile tile(std::int64_t strip, std::int64_t number) const;
  [[nodiscard]] Task task(std::int64_t number) const;
  [[nodiscard]] std::int64_t partial_offset(const Task& task) const;
  [[nodiscard]] bool may_settle() const { return dtype_ == boolean && output_count_ == 1; }
  bool settles(const Task& task, const std::byte* total);
  void run_tasks(std::int64_t begin, std::int64_t end);
  void add_tile(Cascade& cascade, const Tile& tile, std::int64_t outputs, Evaluator& evaluator,
                std::byte* buffer) const;
  void accumulate(const Task& task, Evaluator& evaluator, const Buffers& buffers);
  void locate(const Task& task, Evaluator& evaluator, const Buffers& buffers);
  std::int64_t winning_tile(const Task& task, Evaluator& evaluator, const Buffers& buffers);
  void merge_totals(std::int64_t segments) const;
  void merge_positions(std::int64_t segments) const;
  void store(std::int64_t first_output, std::byte* totals, std::int64_t count) const;

  Device& device_;
  const tenon_view& output_;
  tenon_reduction reduction_;
  DType dtype_;
  SplitLoop axes_;
  Remainder remainder_;
  Program program_;
  const Reduction& kernels_;
  Combiner combiner_;
  /// Set if the rows of a tile are read where they lie, so far apart.
  std::optional<std::int64_t> pitch_;
  Tiling tiling_;
  std::optional<Tiling> panels_;
  std::int64_t output_count_;
  std::int64_t strip_count_;
  std::int64_t strip_tiles_;
  std::int64_t segment_tiles_;
  std::int64_t segment_count_;
  std::int64_t total_bytes_;  ///< Of each array in a cascade.
  /// The segments after this one cannot change the result.
  std::atomic<std::int64_t> last_segment_;
  // One row for each segment, if there are several.
  std::byte* partial_values_ = nullptr;
  std::int64_t* partial_positions_ = nullptr;
};

Reducer::Reducer(Device& device, const tenon_call& call)
    : device_(device),
      output_(*call.outputs[0]),
      reduction_(call.params.map->reduction),
      dtype_(accumulator_dtype(*call.params.map)),
      axes_(call, freedom_of(*call.params.map, dtype_)),
      remainder_(device.map_kernels, call, axes_.by_rows()),
      program_(device.map_kernels, remainder_.call(),
               remainder_.prelude() == Prelude::count ? boolean : dtype_),
      kernels_(
          device.map_kernels.reduction(value_reduction(reduction_), dtype_, remainder_.prelude())),
      combiner_{device.map_kernels, kernels_.combine},
      tiling_(cut()),
      panels_(pitch_ ? std::nullopt : axes_.panels(tiling_, program_.widest())),
      output_count_(axes_.span(axes_.kept())),
      strip_count_(tiling_.count(axes_.kept().first, axes_.kept().last)),
      strip_tiles_(tiling_.count(axes_.reduced().first, axes_.reduced().last)),
      segment_tiles_(choose_segment_tiles()),
      segment_count_(divide_up(strip_tiles_, segment_tiles_)),
      total_bytes_(Workspace::padded(combiner_.bytes(
          axes_.by_rows() || kernels_.reduce_columns != nullptr || finds_position(reduction_)
              ? task(0).output_count
              : tiling_.tile_size()))),
      last_segment_(segment_count_ - 1) {}

/// Tiles fit in the cache, unless an input can be reduced where it lies.
Tiling Reducer::cut() {
  const std::int64_t budget = tile_bytes / itemsize(dtype_);
  const Leaf& leaf = program_.leaves()[0];
  if (program_.steps().empty() && leaf.track >= first_input_track) {
    if (axes_.by_rows() && axes_.freedom() != Freedom::none &&
        axes_.span(axes_.reduced()) > budget / 2) {
      // A search reads its tile twice, so that must stay in the cache.
      const std::int64_t bytes = finds_position(reduction_) ? 2 * tile_bytes : max_reduced_bytes;
      const Tiling large = axes_.cut(bytes / leaf.itemsize);
      if (large.layout(leaf.track) == Layout::packed) {
        return large;
      }
    }
    if (reduction_ == TENON_REDUCE_SUM && axes_.freedom() == Freedom::subtrees) {
      if (const std::optional<Tiling> bands = axes_.bands(budget, leaf.track)) {
        pitch_ = axes_.pitch(leaf.track);
        return *bands;
      }
    }
  }
  return axes_.cut(budget);
}

std::int64_t Reducer::choose_segment_tiles() const {
  if (strip_tiles_ <= min_segment_tiles || device_.threads.count() == 1) {
    return strip_tiles_;
  }
  const std::int64_t wanted = divide_up(tasks_per_thread * device_.threads.count(), strip_count_);
  const std::int64_t tiles = std::max({divide_up(strip_tiles_, wanted), min_segment_tiles,
                                       task_cost / (tiling_.tile_size() * program_.cost())});
  return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(tiles)));
}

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

/// One true settles `any`, and one false `all`.
bool Reducer::settles(const Task& task, const std::byte* total) {
  if (!may_settle() ||
      (*total != std::byte{0}) != (value_reduction(reduction_) == TENON_REDUCE_MAX)) {
    return false;
  }
  std::int64_t last = last_segment_;
  while (task.segment < last && !last_segment_.compare_exchange_weak(last, task.segment)) {
  }
  return true;
}

void Reducer::store(std::int64_t first_output, std::byte* totals, std::int64_t count) const {
  const DType dtype = plugin::dtype(output_);
  auto* target =
      static_cast<std::byte*>(tenon_view_data(&output_)) + (first_output * itemsize(dtype));
  std::byte* finished = dtype == dtype_ ? target : totals;
  if (reduction_ == TENON_REDUCE_SUM && is_inexact(dtype_)) {
    // A sum starts from +0, so it is never -0.
    static constexpr std::array<double, 2 * chunk> zeros{};
    const std::array operands{Operand{totals}, Operand{zeros.data(), Operand::uniform}};
    device_.map_kernels.apply(kernels_.combine, finished, operands.data(), count);
  } else if (remainder_.prelude() == Prelude::skip_nan) {
    // The only element of a column has met no kernel yet.
    const std::array operands{Operand{totals}, Operand{totals}};
    device_.map_kernels.apply(kernels_.combine, finished, operands.data(), count);
  } else if (dtype == dtype_) {
    std::memcpy(target, totals, combiner_.bytes(count));
  }
  if (dtype != dtype_) {
    const Operand source{totals};
    device_.map_kernels.apply(device_.map_kernels.cast(dtype_, dtype), target, &source, count);
  }
}

void Reducer::add_tile(Cascade& cascade, const Tile& tile, std::int64_t outputs,
                       Evaluator& evaluator, std::byte* buffer) const {
  const std::int64_t length = tile.size / outputs;
  if (axes_.by_rows()) {
    kernels_.reduce_rows(cascade.next(), evaluator.evaluate(tile, buffer), outputs, length);
  } else if (pitch_) {
    const Leaf& leaf = program_.leaves()[0];
    kernels_.reduce_columns(cascade.next(), leaf.data + (tile.offsets[leaf.track] * leaf.itemsize),
                            length, outputs, *pitch_);
  } else if (is_complex(dtype_) && !rounds(reduction_, dtype_) && outputs >= chunk) {
    // Against the best so far, the outcome of a comparison is easy to foresee.
    const std::byte* values = evaluator.evaluate(tile, buffer);
    for (std::int64_t row = 0; row < length; ++row) {
      cascade.add(values + combiner_.bytes(row * outputs), outputs);
    }
    return;
  } else if (kernels_.reduce_columns != nullptr &&
             (length > 1 || remainder_.prelude() == Prelude::square)) {
    kernels_.reduce_columns(cascade.next(), evaluator.evaluate(tile, buffer), length, outputs,
                            outputs);
  } else {
    cascade.add(evaluator.evaluate(tile, cascade.next()), tile.size);
    return;
  }
  cascade.add(cascade.next(), outputs);
}

void Reducer::accumulate(const Task& task, Evaluator& evaluator, const Buffers& buffers) {
  const std::int64_t outputs = task.output_count;
  Cascade cascade(combiner_, rounds(reduction_, dtype_), buffers.totals, total_bytes_);
  for (std::int64_t number = task.first_tile; number < task.end_tile; ++number) {
    add_tile(cascade, tile(task.strip, number), outputs, evaluator, buffers.values);
    if (settles(task, buffers.totals)) {
      break;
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

/// Of the tiles along one row. Only their extremes compete, so only the winner need be searched.
std::int64_t Reducer::winning_tile(const Task& task, Evaluator& evaluator, const Buffers& buffers) {
  std::int64_t winner = task.first_tile;
  if (strip_tiles_ == 1) {
    return winner;
  }
  for (std::int64_t number = task.first_tile; number < task.end_tile; ++number) {
    const Tile current = tile(task.strip, number);
    std::byte* extreme = buffers.totals + (number == task.first_tile ? 0 : total_bytes_);
    kernels_.reduce_rows(extreme, evaluator.evaluate(current, buffers.values), 1, current.size);
    kernels_.challenge(buffers.totals, &winner, extreme, 1, 1, number);
    if (settles(task, buffers.totals)) {
      break;
    }
  }
  return winner;
}

void Reducer::locate(const Task& task, Evaluator& evaluator, const Buffers& buffers) {
  const std::int64_t outputs = task.output_count;
  const bool whole = segment_count_ == 1;
  std::byte* best =
      whole ? buffers.totals : partial_values_ + combiner_.bytes(partial_offset(task));
  std::int64_t* positions =
      (whole ? static_cast<std::int64_t*>(tenon_view_data(&output_)) : partial_positions_) +
      partial_offset(task);
  if (axes_.by_rows()) {
    const Tile winner = tile(task.strip, winning_tile(task, evaluator, buffers));
    kernels_.locate_rows(best, positions, evaluator.evaluate(winner, buffers.values), outputs,
                         winner.size / outputs);
    positions[0] += winner.offsets[reduced_track];
    return;
  }
  for (std::int64_t number = task.first_tile; number < task.end_tile; ++number) {
    const Tile current = tile(task.strip, number);
    const std::int64_t start = current.offsets[reduced_track];
    const std::byte* values = evaluator.evaluate(current, buffers.values);
    if (number == task.first_tile) {
      std::memcpy(best, values, combiner_.bytes(outputs));
      std::fill_n(positions, outputs, start);
    }
    kernels_.challenge(best, positions, values, current.size / outputs, outputs, start);
  }
}

void Reducer::merge_totals(std::int64_t segments) const {
  const Reduction& plain = device_.map_kernels.reduction(reduction_, dtype_);
  if (plain.reduce_columns != nullptr) {
    plain.reduce_columns(partial_values_, partial_values_, segments, output_count_, output_count_);
  } else {
    combiner_.fold(partial_values_, segments, output_count_);
  }
  store(0, partial_values_, output_count_);
}

void Reducer::merge_positions(std::int64_t segments) const {
  auto* winners = static_cast<std::int64_t*>(tenon_view_data(&output_));
  std::fill_n(winners, output_count_, 0);
  kernels_.challenge(partial_values_, winners, partial_values_ + combiner_.bytes(output_count_),
                     segments - 1, output_count_, 1);
  for (std::int64_t i = 0; i < output_count_; ++i) {
    winners[i] = partial_positions_[(winners[i] * output_count_) + i];
  }
}

void Reducer::run_tasks(std::int64_t begin, std::int64_t end) {
  // Bands need no evaluator, whose copy of one would be large.
  const Tiling single(axes_.loop());
  Evaluator evaluator(device_, program_, pitch_ ? single : tiling_, panels_ ? &*panels_ : nullptr);
  const std::int64_t value_bytes =
      program_.steps().empty()
          ? 0
          : Workspace::padded(tiling_.tile_size() * program_.result_itemsize());
  const int depth = Cascade::depth(segment_tiles_, rounds(reduction_, dtype_));
  Workspace workspace(device_.pool, value_bytes + (depth * total_bytes_));
  const Buffers buffers{workspace.data(), workspace.data() + value_bytes};
  for (std::int64_t number = begin; number < end; ++number) {
    const Task next = task(number);
    if (next.segment > last_segment_) {
      return;
    }
    if (finds_position(reduction_)) {
      locate(next, evaluator, buffers);
    } else {
      accumulate(next, evaluator, buffers);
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

  const std::int64_t task_size = std::min(segment_tiles_, strip_tiles_) * tiling_.tile_size();
  // Threads that shared a panel would each copy it.
  const std::int64_t grain = std::max(divide_up(task_cost, task_size * program_.cost()),
                                      panels_ ? panels_->tile_size() / task_size : 1);
  // What settles mostly does so at once, sooner than another thread would wake.
  const std::int64_t alone = may_settle() ? 1 : 0;
  if (alone > 0) {
    run_tasks(0, alone);
  }
  if (const std::int64_t rest = (strip_count_ * (last_segment_ + 1)) - alone; rest > 0) {
    device_.threads.parallel_for(rest, grain, [&](std::int64_t begin, std::int64_t end) {
      run_tasks(alone + begin, alone + end);
    });
  }
  if (segment_count_ > 1 && finds_position(reduction_)) {
    merge_positions(last_segment_ + 1);
  } else if (segment_count_ > 1) {
    merge_totals(last_segment_ + 1);
  }
}

}  // namespace

DType accumulator_dtype(const tenon_map_params& params) {
  const auto dtype = static_cast<DType>(params.instructions[params.results[0]].dtype);
  return is_half(dtype) ? float32 : dtype;
}

void reduce_in_one_pass(Device& device, const tenon_call& call) { Reducer(device, call).run(); }

}  // namespace tenon::cpu::map
