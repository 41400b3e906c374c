// Reductions. A line that is cut into chunks leaves a result for each, and those are reduced again.
#include <algorithm>
#include <optional>

#include "gpu/cost.hpp"
#include "gpu/slots/axes.hpp"
#include "gpu/slots/program.hpp"
#include "gpu/slots/slots.hpp"
#include "gpu/slots/teams.hpp"

namespace tenon::gpu {
namespace {

/// The elements that a view really holds.
std::int64_t footprint(const tenon_view& view) {
  std::int64_t count = 1;
  for (int axis = 0; axis < view.rank; ++axis) {
    count *= view.strides[axis] != 0 ? view.shape[axis] : 1;
  }
  return count;
}

struct Pass {
  const Program& program;
  tenon_reduction reduction;
  std::uint32_t axes;
  /// For an ARG reduction of earlier results, the position that each stands for.
  const Scratch* positions = nullptr;
  /// Those are below this, which may need a wider Index than the few results themselves do.
  std::int64_t position_count = 0;

  [[nodiscard]] bool finds_position() const { return reduction >= TENON_REDUCE_ARGMIN; }
  void run(Device& device, const tenon_view& y) const;
  void add_constants(Launch& launch) const;
};

void Pass::add_constants(Launch& launch) const {
  const bool picks = reduction >= TENON_REDUCE_MIN;
  const int group_size = launch.device().limits().group_size;
  launch.constant("IS_SUM", reduction == TENON_REDUCE_SUM).constant("PICKS", picks);
  launch.constant("PICKS_LEAST", reduction == TENON_REDUCE_MIN || reduction == TENON_REDUCE_ARGMIN);
  launch.constant("IS_COMPENSATED", reduction == TENON_REDUCE_SUM && is_inexact(program.dtype()));
  launch.constant("FINDS_POSITION", finds_position())
      .constant("HAS_POSITIONS", positions != nullptr);
  launch.shared("partial_values", element(computed(program.dtype())), group_size);
  if (finds_position()) {
    launch.shared("partial_positions", raw(8), group_size);
  }
}

void Pass::run(Device& device, const tenon_view& y) const {
  // Operand 0 counts the position among the reduced axes.
  Sizes reduced = program.shape;
  std::int64_t terms = 1;
  for (int axis = 0; axis < std::ssize(reduced); ++axis) {
    reduced[axis] = (axes & plugin::only_axis(axis)) != 0 ? reduced[axis] : 1;
    terms *= reduced[axis];
  }
  const Sizes none(reduced.size(), 0);
  Axes inner = program.axes(axes, finds_position() ? dense_strides(reduced) : none);
  bool is_along = true;
  if (const auto largest = std::ranges::max_element(program.inputs, {}, footprint);
      largest != program.inputs.end()) {
    order_by_stride(inner, 1 + static_cast<int>(largest - program.inputs.begin()));
    is_along = runs_along(*largest, axes);
  }
  const Teams teams(device.limits(), tenon_view_numel(&y), terms, is_along, 8,
                    program.most_rounds(device.limits()));

  Launch launch(device, {"teams.glsl", "reduce.glsl"}, program.dtype());
  launch.use_subgroups().index("term_count", terms);
  launch.axes("locate_line", program.axes(~axes, none)).axes("locate_term", inner);
  add_constants(launch);
  teams.add_to(launch);
  program.add_to(launch);

  const bool is_last = teams.chunks == 1;
  std::optional<Scratch> values;
  std::optional<Scratch> found;
  if (!is_last || finds_position()) {
    values.emplace(device, computed(program.dtype()), Sizes{teams.chunks, teams.lines});
  }
  launch.writes("y", values ? *values : y);
  if (finds_position()) {
    if (!is_last) {
      found.emplace(device, int64, values->shape);
    }
    launch.writes("found", found ? *found : y, {&raw(8)});
  }
  if (positions != nullptr) {
    launch.reads("positions", *positions, {&raw(8)}).index("position_count", position_count);
  }
  const double each = program.cost() + (8 * cost::arithmetic(program.dtype()));
  launch.run(teams.groups(), each * static_cast<double>(terms) * static_cast<double>(teams.lines));
  if (!is_last) {
    const Program rest(static_cast<tenon_view>(*values));
    Pass{rest, reduction, plugin::only_axis(0), found ? &*found : nullptr,
         std::max(position_count, terms)}
        .run(device, y);
  }
}

}  // namespace

void run_reduction(Device& device, const Program& program, tenon_reduction reduction,
                   std::uint32_t axes, const tenon_view& y) {
  Pass{program, reduction, axes}.run(device, y);
}

void reduce(Device& device, const tenon_call& call) {
  const tenon_reduce_params& params = *call.params.reduce;
  run_reduction(device, Program(*call.inputs[0]), params.reduction, params.axes, *call.outputs[0]);
}

}  // namespace tenon::gpu
