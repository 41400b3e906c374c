// Products. Those that reuse their operands run in tiles; the rest are sums of a program.
#include "gpu/slots/product.hpp"

#include <optional>
#include <string_view>
#include <tenon/plugin/guard.hpp>

#include "gpu/cost.hpp"
#include "gpu/slots/axes.hpp"
#include "gpu/slots/program.hpp"
#include "gpu/slots/slots.hpp"

namespace tenon::gpu {
namespace {

constexpr std::int64_t tile_columns = 64;
/// Of the inner axis, for one group in one launch.
constexpr std::int64_t longest_slice = 4096;
constexpr std::int64_t shortest_slice = 64;
/// Of the inner axis, for one of several groups that share it.
constexpr std::int64_t shortest_share = 256;
constexpr std::int64_t enough_tiles = 256;

bool suits_tiles(std::int64_t m, std::int64_t n, std::int64_t k) {
  return m >= 12 && n >= 12 && k >= 4;
}

enum class Mode : std::uint32_t { assign, add, subtract };

/// A low matrix would leave most of a tall tile empty.
std::int64_t rows_for_thread(const Limits& limits, DType dtype, std::int64_t m) {
  constexpr std::int64_t fewest = 2;
  if (m <= fewest * limits.group_size / 16) {
    return fewest;
  }
  return itemsize(dtype) <= 4 ? 8 : 4;
}

struct Tiling {
  Tiling(const Limits& limits, DType dtype, const tenon_view& c)
      : rows_of_thread(rows_for_thread(limits, dtype, c.shape[c.rank - 2])),
        rows(rows_of_thread * limits.group_size / 16),
        across(divide_up(c.shape[c.rank - 1], tile_columns)),
        tiles(divide_up(c.shape[c.rank - 2], rows) * across),
        groups(tiles * plugin::extent(c, batch_axes(c))),
        work_of_step((2 + (2 * cost::arithmetic(dtype))) *
                     static_cast<double>(rows * tile_columns)) {
    while ((rows + tile_columns + 2) * depth * itemsize(computed(dtype)) > limits.shared_bytes) {
      depth /= 2;
    }
  }

  std::int64_t rows_of_thread;
  std::int64_t rows;
  std::int64_t depth = 16;
  std::int64_t across;
  std::int64_t tiles;
  std::int64_t groups;
  double work_of_step;  ///< Of one group, for one position of the inner axis.
};

/// Short enough that the work of one dispatch is spread over the whole card.
std::int64_t slice_length(const Limits& limits, const Tiling& tiling, std::int64_t slices) {
  const auto groups = static_cast<double>(std::min(tiling.groups * slices, cost::groups_to_fill));
  const std::int64_t length = cost::steps_within(limits.work_at_once, groups * tiling.work_of_step,
                                                 shortest_slice, longest_slice);
  return length - (length % tiling.depth);
}

/// Slice s of the inner axis goes to c's part s, where `target` is all of those parts side by side.
struct Slices {
  std::int64_t count;
  tenon_view target;
};

void run_tiles(Device& device, const Strided& a, const Strided& b, const Strided& c, Slices slices,
               Mode mode, Update update) {
  const DType dtype = computed(a.dtype);
  const Tiling tiling(device.limits(), dtype, c);
  const int row = c.rank() - 2;
  const std::int64_t m = c.shape[row];
  const std::int64_t n = c.shape[row + 1];
  const std::int64_t k = b.shape[row];
  const tenon_view whole = c;
  Launch launch(device, {"matmul.glsl"}, dtype);
  launch.constant("ROWS", tiling.rows_of_thread).constant("TILE_ROWS", tiling.rows);
  launch.constant("TILE_COLUMNS", tile_columns).constant("TILE_DEPTH", tiling.depth);
  launch.shared("a_tile", element(dtype), (tiling.rows + 1) * tiling.depth);
  launch.shared("b_tile", element(dtype), (tile_columns + 1) * tiling.depth);
  launch.reads("a", a).reads("b", b).updates("c", slices.target);
  launch.axes(
      "locate_matrix",
      axes_of(c.shape, {a.strides.data(), b.strides.data(), c.strides.data()}, batch_axes(whole)));
  launch.index("a_row", a.strides[row]).index("a_inner", a.strides[row + 1]);
  launch.index("b_inner", b.strides[row]).index("b_column", b.strides[row + 1]);
  launch.index("c_row", c.strides[row]).index("c_column", c.strides[row + 1]);
  launch.word("a_runs_inward", std::abs(a.strides[row + 1]) <= std::abs(a.strides[row]));
  launch.word("b_runs_inward", std::abs(b.strides[row]) < std::abs(b.strides[row + 1]));
  launch.index("row_count", m).index("column_count", n).index("inner_count", k);
  launch.index("tiles_across", tiling.across).index("tile_count", tiling.tiles);
  launch.index("slice_count", slices.count).index("slice_length", divide_up(k, slices.count));
  launch.index("c_slice", tenon_view_numel(&whole)).word("mode", static_cast<std::uint32_t>(mode));
  launch.word("conjugates_b", update.conjugates_b).word("is_lower", update.is_lower);
  launch.run(tiling.groups * slices.count,
             tiling.work_of_step * static_cast<double>(tiling.groups * k));
}

void multiply_in_tiles(Device& device, const Strided& a, const Strided& b, const tenon_view& c) {
  const DType dtype = computed(a.dtype);
  const std::int64_t k = a.shape.back();
  const Tiling tiling(device.limits(), dtype, c);
  const std::int64_t slices = std::clamp<std::int64_t>(
      enough_tiles / tiling.groups, 1, std::max<std::int64_t>(k / shortest_share, 1));
  const std::int64_t at_once = slices * slice_length(device.limits(), tiling, slices);
  std::optional<Scratch> parts;
  Strided target = c;
  if (slices > 1 || (k > at_once && dtype != a.dtype)) {
    parts.emplace(device, dtype, Sizes{slices, tenon_view_numel(&c)});
    target.strides = dense_strides(target.shape);
  }
  for (std::int64_t first = 0; first < k; first += at_once) {
    const std::int64_t count = std::min(at_once, k - first);
    run_tiles(device, a.slice(-1, first, count), b.slice(-2, first, count), target,
              {slices, parts ? *parts : c}, first == 0 ? Mode::assign : Mode::add, {});
  }
  if (parts) {
    run_reduction(device, Program(static_cast<tenon_view>(*parts)), TENON_REDUCE_SUM,
                  plugin::only_axis(0), c);
  }
}

/// `a` and `b` have one shape, whose first `kept` axes are those of the dense `c`.
void sum_products(Device& device, const Strided& a, const Strided& b, int kept,
                  const tenon_view& c) {
  const DType dtype = computed(plugin::dtype(c));
  Program program(a.shape);
  const int left = program.cast(program.input(a), dtype);
  const int right = program.cast(program.input(b), dtype);
  program.apply(TENON_OP_MULTIPLY, dtype, left, right);
  run_reduction(device, program, TENON_REDUCE_SUM, ~plugin::leading_axes(kept), c);
}

/// A contraction's operands on one shape: the output's axes, then the summed ones. Axes of length 1
/// are left out.
struct Aligned {
  Aligned(const tenon_view& left, const tenon_view& right, std::string_view left_labels,
          std::string_view right_labels, std::string_view output_labels)
      : a(left), b(right) {
    a.shape = a.strides = b.strides = {};
    std::string labels(output_labels);
    std::ranges::copy_if(left_labels, std::back_inserter(labels), [&](char label) {
      return output_labels.find(label) == std::string_view::npos;
    });
    for (std::size_t n = 0; n < labels.size(); ++n) {
      const std::size_t in_a = left_labels.find(labels[n]);
      const std::size_t in_b = right_labels.find(labels[n]);
      const bool a_has = in_a != std::string_view::npos;
      const bool b_has = in_b != std::string_view::npos;
      const std::int64_t size = a_has ? left.shape[in_a] : right.shape[in_b];
      if (size > 1) {
        a.shape.push_back(size);
        a.strides.push_back(a_has ? left.strides[in_a] : 0);
        b.strides.push_back(b_has ? right.strides[in_b] : 0);
        kept += n < output_labels.size() ? 1 : 0;
        inner *= n < output_labels.size() ? 1 : size;
        rows *= b_has ? 1 : size;
        columns *= a_has ? 1 : size;
      }
    }
    b.shape = a.shape;
    if (a.rank() > TENON_MAX_RANK) {
      plugin::decline("the product has too many axes");
    }
  }

  Strided a;
  Strided b;
  int kept = 0;
  std::int64_t rows = 1;
  std::int64_t columns = 1;
  std::int64_t inner = 1;
};

Aligned aligned_einsum(const tenon_call& call) {
  const tenon_einsum_params& params = *call.params.einsum;
  return {*call.inputs[0], *call.inputs[1], params.left, params.right, params.output};
}

}  // namespace

void subtract_product(Device& device, const Strided& a, const Strided& b, const Strided& c,
                      Update update) {
  run_tiles(device, a, b, c, {1, c}, Mode::subtract, update);
}

void matmul(Device& device, const tenon_call& call) {
  const tenon_view& a = *call.inputs[0];
  const tenon_view& b = *call.inputs[1];
  const tenon_view& c = *call.outputs[0];
  const int row = c.rank - 2;
  if (suits_tiles(c.shape[row], c.shape[row + 1], b.shape[row])) {
    multiply_in_tiles(device, a, b, c);
    return;
  }
  std::string batch;
  for (int axis = 0; axis < row; ++axis) {
    batch += static_cast<char>('A' + axis);
  }
  const Aligned operands(a, b, batch + "ik", batch + "kj", batch + "ij");
  sum_products(device, operands.a, operands.b, operands.kept, c);
}

void einsum(Device& device, const tenon_call& call) {
  const Aligned operands = aligned_einsum(call);
  sum_products(device, operands.a, operands.b, operands.kept, *call.outputs[0]);
}

void supports(const tenon_call& call) {
  if (call.slot == TENON_SLOT_EINSUM) {
    const Aligned operands = aligned_einsum(call);
    if (suits_tiles(operands.rows, operands.columns, operands.inner)) {
      plugin::decline("it is faster as a matrix product");
    }
  }
}

}  // namespace tenon::gpu
