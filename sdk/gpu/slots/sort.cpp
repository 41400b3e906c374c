#include "gpu/slots/sort.hpp"

#include <tenon/plugin/guard.hpp>

#include "gpu/cost.hpp"
#include "gpu/slots/axes.hpp"
#include "gpu/slots/slots.hpp"
#include "gpu/slots/teams.hpp"

namespace tenon::gpu {
namespace {

/// The keys that a thread merges after one search for its start.
constexpr int merged_by_thread = 8;
constexpr double cost_of_key = 8 * cost::access(uint64);

Sorted room_for(Device& device, std::int64_t key_bytes, std::int64_t lines, std::int64_t length) {
  return {std::make_unique<Scratch>(device, dtype_of_size(key_bytes), Sizes{lines, length}),
          std::make_unique<Scratch>(device, uint32, Sizes{lines, length})};
}

const Element& key_of(const Sorted& sorted) { return raw(itemsize(sorted.keys->dtype)); }

Launch launch_on_keys(Device& device, const char* file, const Sorted& sorted,
                      DType dtype = uint32) {
  Launch launch(device, {"keys.glsl", file}, dtype);
  launch.alias("Key", key_of(sorted)).constant("KEY_WORDS", key_of(sorted).bytes / 4);
  launch.index("line_length", sorted.keys->shape[1]);
  return launch;
}

void make_keys(Device& device, const tenon_view& x, int axis, SortKey how, const Sorted& sorted) {
  const bool are_positions = how == SortKey::position;
  Sizes targets = sorted_line_strides(x, axis);
  targets[axis] = 1;
  launch_on_keys(device, "sort_keys.glsl", sorted, are_positions ? uint32 : plugin::dtype(x))
      .constant("ARE_POSITIONS", are_positions)
      .word("inversion", how == SortKey::descending ? ~0U : 0)
      .reads("x", x, {are_positions ? &raw(8) : nullptr})
      .writes("keys", *sorted.keys, {&key_of(sorted)})
      .axes("locate", axes_of(plugin::shape(x), {x.strides, targets.data()}))
      .run_threads(tenon_view_numel(&x), cost_of_key);
}

/// Sorts runs of up to a group's size, and returns their length.
std::int64_t sort_runs(Device& device, const Sorted& sorted) {
  const std::int64_t length = sorted.keys->shape[1];
  const int group_size = device.limits().group_size;
  const std::int64_t run = std::min<std::int64_t>(power_of_two_for(length), group_size);
  const std::int64_t runs = divide_up(length, run);
  launch_on_keys(device, "sort_runs.glsl", sorted)
      .shared("tile", key_of(sorted), group_size)
      .word("run_bits", log2_of(run))
      .index("runs_in_line", runs)
      .updates("keys", *sorted.keys, {&key_of(sorted)})
      .writes("order", *sorted.order)
      .run_threads(sorted.keys->shape[0] * runs * run, 4 * cost_of_key);
  return run;
}

void merge_runs(Device& device, const Sorted& from, const Sorted& to, std::int64_t run) {
  const std::int64_t pieces = divide_up(from.keys->shape[1], merged_by_thread);
  launch_on_keys(device, "sort_merge.glsl", from)
      .constant("PIECE", merged_by_thread)
      .index("run_length", run)
      .index("pieces_in_line", pieces)
      .reads("keys", *from.keys, {&key_of(from)})
      .reads("order", *from.order)
      .writes("merged_keys", *to.keys, {&key_of(from)})
      .writes("merged_order", *to.order)
      .run_threads(from.keys->shape[0] * pieces, merged_by_thread * cost_of_key);
}

}  // namespace

Sizes sorted_line_strides(const tenon_view& view, int axis) {
  Sizes shape(view.shape, view.shape + view.rank);
  shape[axis] = 1;
  Sizes strides = dense_strides(shape);
  for (int other = 0; other < view.rank; ++other) {
    strides[other] *= shape[other] > 1 ? view.shape[axis] : 0;
  }
  return strides;
}

Sorted sort_lines(Device& device, const tenon_view& x, int axis, SortKey how) {
  const std::int64_t length = x.shape[axis];
  if (length > std::numeric_limits<std::uint32_t>::max()) {
    plugin::decline("it sorts no line of 2^32 elements or more");
  }
  const std::int64_t lines = tenon_view_numel(&x) / length;
  const std::int64_t key_bytes =
      how == SortKey::position ? 4 : itemsize(computed(plugin::dtype(x)));
  Sorted sorted = room_for(device, key_bytes, lines, length);
  make_keys(device, x, axis, how, sorted);
  Sorted spare;
  for (std::int64_t run = sort_runs(device, sorted); run < length; run *= 2) {
    if (spare.keys == nullptr) {
      spare = room_for(device, key_bytes, lines, length);
    }
    merge_runs(device, sorted, spare, run);
    std::swap(sorted, spare);
  }
  return sorted;
}

void sort(Device& device, const tenon_call& call) {
  const tenon_sort_params& params = *call.params.sort;
  const tenon_view& x = *call.inputs[0];
  const tenon_view& y = *call.outputs[0];
  const Sorted sorted = sort_lines(
      device, x, params.axis, params.descending != 0 ? SortKey::descending : SortKey::ascending);
  Sizes ranks = sorted_line_strides(x, params.axis);
  ranks[params.axis] = 1;
  const Element& bits = raw(itemsize(plugin::dtype(y)));
  Launch launch(device, {"sort_result.glsl"});
  launch.constant("GIVES_POSITIONS", params.indices != 0);
  launch.reads("order", *sorted.order).writes("y", y, {&bits});
  if (params.indices == 0) {
    launch.reads("x", x, {&bits}).index("x_step", x.strides[params.axis]);
  }
  launch.axes("locate", axes_of(plugin::shape(x),
                                {y.strides, ranks.data(), line_strides(x, params.axis).data()}));
  launch.run_threads(tenon_view_numel(&y), cost_of_key);
}

}  // namespace tenon::gpu
