// Cuts a reduction into passes that can follow the memory.
#include "map/reduce.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <numeric>
#include <optional>
#include <tenon/plugin/view.hpp>

#include "map/map.hpp"
#include "map/reducer.hpp"
#include "map/split_loop.hpp"
#include "map/workspace.hpp"

namespace tenon::cpu::map {
namespace {

/// With fewer, a second pass costs more than it saves.
constexpr std::int64_t fewest_elements = 4096;

using PerAxis = std::array<std::int64_t, TENON_MAX_RANK>;

/// A call that is edited to be one pass of another.
class Pass {
 public:
  explicit Pass(const tenon_call& whole) : params(*whole.params.map), call(whole) {
    call.params.map = &params;
  }
  Pass(const Pass&) = delete;
  Pass& operator=(const Pass&) = delete;

  /// The program only reads `source`.
  void read(const tenon_view& source) {
    input_ = &source;
    call.inputs = &input_;
    call.input_count = 1;
    instruction_ = {TENON_OP_INPUT, static_cast<std::uint16_t>(source.dtype), {}};
    params.shape = source.shape;
    params.instructions = &instruction_;
    params.instruction_count = 1;
    params.results = &result;
  }

  void write(const tenon_view& target) {
    output_ = &target;
    call.outputs = &output_;
  }

  tenon_map_params params;
  tenon_call call;

 private:
  static constexpr std::uint16_t result = 0;

  tenon_instruction instruction_{};
  const tenon_view* input_ = nullptr;
  const tenon_view* output_ = nullptr;
};

/// Dense working memory for what is left when some axes of a shape are reduced.
class Partials {
 public:
  Partials(Pool& pool, const tenon_map_params& params, DType dtype)
      : memory_(pool, lay_out(params) * itemsize(dtype)),
        view_{.struct_size = sizeof view_,
              .dtype = static_cast<tenon_dtype>(dtype),
              .rank = params.rank,
              .buffer = memory_.data(),
              .shape = shape_.data(),
              .strides = strides_.data()} {}

  [[nodiscard]] const tenon_view& view() const { return view_; }

 private:
  /// Returns the number of elements.
  std::int64_t lay_out(const tenon_map_params& params) {
    std::int64_t count = 1;
    for (int axis = params.rank - 1; axis >= 0; --axis) {
      shape_[axis] = (params.axes & plugin::only_axis(axis)) != 0 ? 1 : params.shape[axis];
      strides_[axis] = count;
      count *= shape_[axis];
    }
    return count;
  }

  PerAxis shape_;
  PerAxis strides_;
  Workspace memory_;
  tenon_view view_;
};

/// An input that is broadcast along no axis, unless the program depends on the order of its axes.
const tenon_view* guiding_input(const tenon_call& call) {
  const tenon_map_params& params = *call.params.map;
  const bool has_index =
      std::any_of(params.instructions, params.instructions + params.instruction_count,
                  [](const tenon_instruction& step) { return step.op == TENON_OP_INDEX; });
  for (int input = 0; !has_index && input < call.input_count; ++input) {
    const tenon_view& view = *call.inputs[input];
    bool is_full = true;
    for (int axis = 0; axis < view.rank; ++axis) {
      is_full = is_full && (view.shape[axis] == 1 || view.strides[axis] != 0);
    }
    if (is_full) {
      return &view;
    }
  }
  return nullptr;
}

/// All axes, with the kept ones swapped into the order of the memory. Nothing if they are in it.
std::optional<PerAxis> memory_order(const tenon_call& call) {
  const tenon_map_params& params = *call.params.map;
  const tenon_view* guide = params.rank > 2 ? guiding_input(call) : nullptr;
  if (guide == nullptr || tenon_view_numel(guide) < fewest_elements ||
      tenon_view_numel(guide) < 4 * tenon_view_numel(call.outputs[0])) {
    return std::nullopt;
  }
  PerAxis order;
  std::iota(order.begin(), order.end(), 0);
  const auto is_kept = [&](int axis) { return call.outputs[0]->shape[axis] > 1; };
  const auto distance = [&](int place) { return std::abs(guide->strides[order[place]]); };
  for (int outer = 0; outer < params.rank; ++outer) {
    for (int inner = outer + 1; inner < params.rank; ++inner) {
      if (is_kept(outer) && is_kept(inner) && distance(outer) < distance(inner)) {
        std::swap(order[outer], order[inner]);
      }
    }
  }
  return std::ranges::is_sorted(order) ? std::nullopt : std::optional(order);
}

/// Transposes the result, which is smaller than the inputs.
[[gnu::noinline]] void reduce_in_order(Device& device, const tenon_call& call,
                                       const PerAxis& order) {
  Pass first(call);
  const auto reordered = [&](const std::int64_t* given) {
    PerAxis result{};
    for (int axis = 0; axis < first.params.rank; ++axis) {
      result[axis] = given[order[axis]];
    }
    return result;
  };
  const PerAxis shape = reordered(first.params.shape);
  std::array<PerAxis, max_inputs> strides;
  std::array<tenon_view, max_inputs> views;
  std::array<const tenon_view*, max_inputs> inputs;
  for (int input = 0; input < call.input_count; ++input) {
    strides[input] = reordered(call.inputs[input]->strides);
    views[input] = *call.inputs[input];
    views[input].shape = shape.data();
    views[input].strides = strides[input].data();
    inputs[input] = &views[input];
  }
  first.params.shape = shape.data();
  first.call.inputs = inputs.data();
  const Partials results(device.pool, first.params, plugin::dtype(*call.outputs[0]));
  first.write(results.view());
  reduce_in_one_pass(device, first.call);

  tenon_view output = *call.outputs[0];
  const PerAxis output_strides = reordered(output.strides);
  output.shape = results.view().shape;
  output.strides = output_strides.data();
  Pass second(call);
  second.read(results.view());
  second.write(output);
  second.params.reduction = TENON_REDUCE_NONE;
  second.params.axes = 0;
  run(device, second.call);
}

/// For a call whose result does not depend on its tiles.
void reduce_freely(Device& device, const tenon_call& call) {
  if (const std::optional<PerAxis> order = memory_order(call)) {
    reduce_in_order(device, call, *order);
  } else {
    reduce_in_one_pass(device, call);
  }
}

/// Of several reduced axes, one that is worth a pass of its own, since such a pass may follow the
/// strides. The last is best for dense operands.
std::optional<int> leading_axis(const tenon_map_params& params) {
  constexpr std::int64_t shortest = 16;
  constexpr std::int64_t most_partials = 1 << 20;
  std::int64_t elements = 1;
  int last = -1;
  int longest = -1;
  for (int axis = 0; axis < params.rank; ++axis) {
    elements *= params.shape[axis];
    if ((params.axes & plugin::only_axis(axis)) != 0 && params.shape[axis] > 1) {
      last = axis;
      longest = longest < 0 || params.shape[axis] >= params.shape[longest] ? axis : longest;
    }
  }
  if (elements < fewest_elements) {
    return std::nullopt;
  }
  for (const int axis : {last, longest}) {
    if (params.shape[axis] >= shortest && elements / params.shape[axis] <= most_partials) {
      return axis;
    }
  }
  return std::nullopt;
}

[[gnu::noinline]] void reduce_in_two_passes(Device& device, const tenon_call& call,
                                            int first_axis) {
  Pass first(call);
  first.params.axes = plugin::only_axis(first_axis);
  const Partials partials(device.pool, first.params, accumulator_dtype(first.params));
  first.write(partials.view());
  reduce_freely(device, first.call);

  Pass second(call);
  second.read(partials.view());
  reduce_in_one_pass(device, second.call);
}

}  // namespace

void reduce(Device& device, const tenon_call& call) {
  const tenon_map_params& params = *call.params.map;
  if (!rounds(params.reduction, accumulator_dtype(params)) || count_reduced_axes(params) < 2) {
    reduce_freely(device, call);
  } else if (const std::optional<int> axis = leading_axis(params)) {
    reduce_in_two_passes(device, call, *axis);
  } else {
    reduce_in_one_pass(device, call);
  }
}

}  // namespace tenon::cpu::map
