// Cholesky, and Gaussian elimination with partial pivoting. Matrices that fit in shared memory take
// one launch for the whole batch; larger ones go block by block, with most of the work in products.
#include <optional>

#include "gpu/cost.hpp"
#include "gpu/slots/axes.hpp"
#include "gpu/slots/product.hpp"
#include "gpu/slots/program.hpp"
#include "gpu/slots/slots.hpp"
#include "gpu/slots/teams.hpp"

namespace tenon::gpu {
namespace {

constexpr std::int64_t widest_block = 32;

std::int64_t matrix_count(const tenon_view& view) { return plugin::extent(view, batch_axes(view)); }

Strided part(const Strided& matrix, std::int64_t row, std::int64_t rows, std::int64_t column,
             std::int64_t columns) {
  return matrix.slice(-2, row, rows).slice(-1, column, columns);
}

/// Adds `locate_matrix` for a and b, and their strides within a matrix.
void add_matrices(Launch& launch, const Strided& a, const Strided& b) {
  const int row = a.rank() - 2;
  launch.axes("locate_matrix",
              axes_of(a.shape, {a.strides.data(), b.strides.data()}, batch_axes(a)));
  launch.index("a_row", a.strides[row]).index("a_column", a.strides[row + 1]);
  launch.index("b_row", b.strides[row]).index("b_column", b.strides[row + 1]);
}

std::int64_t shared_elements(const Device& device, DType dtype) {
  // More would leave room for too few groups at a time.
  return std::min(device.limits().shared_bytes, 20480) / itemsize(dtype);
}

/// Runs a kernel in which a team of `threads` holds each matrix in shared memory.
void run_in_shared(Launch& launch, std::int64_t matrices, std::int64_t rows, std::int64_t columns,
                   std::int64_t threads) {
  const int group_size = launch.device().limits().group_size;
  const std::int64_t room = shared_elements(launch.device(), launch.dtype());
  const std::int64_t team = std::min<std::int64_t>(power_of_two_for(threads), group_size);
  // An odd pitch keeps a column out of one bank.
  const std::int64_t pitch = columns | 1;
  const std::int64_t in_group = std::min(group_size / team, room / (rows * pitch));
  launch.shared("tile", element(launch.dtype()), room);
  launch.word("team_bits", log2_of(team)).word("matrices_in_group", in_group);
  launch.word("order", rows).word("pitch", pitch).index("matrix_count", matrices);
  launch.run(divide_up(matrices, in_group),
             8 * cost::arithmetic(launch.dtype()) *
                 static_cast<double>(matrices * rows * pitch * (rows + 40)));
}

enum class Diagonal { one, given, conjugated };

/// Replaces b by the solution of a x = b, for a small lower triangular a, or its conjugate.
void substitute_forward(Device& device, const Strided& a, const Strided& b, Diagonal diagonal) {
  const std::int64_t order = a.shape.back();
  Launch launch(device, {"triangular.glsl"}, a.dtype);
  add_matrices(launch.reads("a", a).updates("b", b), a, b);
  launch.word("order", order).index("column_count", b.shape.back());
  launch.word("divides", diagonal != Diagonal::one)
      .word("conjugates", diagonal == Diagonal::conjugated);
  launch.run_threads(matrix_count(b) * b.shape.back(),
                     static_cast<double>(order * order) * cost::access(a.dtype));
}

/// `first` is the block's place on the diagonal of the whole.
void factor_block(Device& device, const Strided& a, const Strided& l, const tenon_view& info,
                  std::int64_t first) {
  Launch launch(device, {"shared_matrix.glsl", "cholesky.glsl"}, a.dtype);
  add_matrices(launch.reads("a", a).writes("b", l).updates("info", info), a, l);
  launch.word("first_row", first);
  run_in_shared(launch, matrix_count(a), a.shape.back(), a.shape.back(), a.shape.back());
}

/// What elimination gives besides the solution.
struct Verdict {
  const tenon_view& view;
  bool is_determinant;  ///< Otherwise it is `info`.

  void add_to(Launch& launch) const {
    launch.constant("IS_DETERMINANT", is_determinant).updates("verdict", view);
  }
};

/// A solution has no more need of the columns of L that are done, and a factorisation has.
enum class Swaps { to_the_right, whole_rows };

/// Eliminates below the diagonal in `count` columns from `first` on, and within those alone.
void factor_panel(Device& device, const Strided& work, const Strided& pivots,
                  const Verdict& verdict, std::int64_t first, std::int64_t count, Swaps swaps) {
  const std::int64_t n = work.shape[work.rank() - 2];
  const std::int64_t matrices = matrix_count(work);
  const int group_size = device.limits().group_size;
  const auto start = [&](const char* file, std::int64_t column) {
    Launch launch(device, {file}, work.dtype);
    launch.updates("work", work).index("order", n).index("width", work.shape.back());
    launch.index("first", first).index("end", first + count).index("column", column);
    return launch;
  };
  for (std::int64_t column = first; column < first + count; ++column) {
    Launch pivot = start("lu_pivot.glsl", column);
    pivot.shared("magnitudes", element(part_dtype(work.dtype)), group_size);
    pivot.shared("rows", element(uint32), group_size).writes("pivots", pivots);
    verdict.add_to(pivot);
    pivot.run(matrices,
              static_cast<double>(matrices * (n + group_size)) * 8 * cost::access(work.dtype));
    if (column + 1 < n) {
      start("lu_eliminate.glsl", column)
          .run_threads(matrices * (n - column - 1), 2 * widest_block * cost::access(work.dtype));
    }
  }
  const auto repeat_swaps = [&](std::int64_t column, std::int64_t columns) {
    if (columns > 0) {
      start("lu_swap.glsl", column)
          .reads("pivots", pivots)
          .index("column_count", columns)
          .run_threads(matrices * columns, 4 * widest_block * cost::access(work.dtype));
    }
  };
  repeat_swaps(first + count, work.shape.back() - first - count);
  repeat_swaps(0, swaps == Swaps::whole_rows ? first : 0);
}

/// Makes the first n columns of the dense `work` upper triangular, by operations on whole rows.
void eliminate(Device& device, const Strided& work, const Strided& pivots, const Verdict& verdict,
               Swaps swaps) {
  const std::int64_t n = work.shape[work.rank() - 2];
  for (std::int64_t first = 0; first < n; first += widest_block) {
    const std::int64_t count = std::min(widest_block, n - first);
    const std::int64_t end = first + count;
    const std::int64_t rest = work.shape.back() - end;
    factor_panel(device, work, pivots, verdict, first, count, swaps);
    if (rest > 0) {
      const Strided right = part(work, first, count, end, rest);
      substitute_forward(device, part(work, first, count, first, count), right, Diagonal::one);
      if (end < n) {
        subtract_product(device, part(work, end, n - end, first, count), right,
                         part(work, end, n - end, end, rest));
      }
    }
  }
}

void substitute_back(Device& device, const Strided& upper, const Strided& x) {
  for (std::int64_t end = upper.shape.back(); end > 0; end -= widest_block) {
    const std::int64_t count = std::min(widest_block, end);
    const std::int64_t first = end - count;
    const Strided rows = x.slice(-2, first, count);
    substitute_forward(device, part(upper, first, count, first, count).flipped(-1).flipped(-2),
                       rows.flipped(-2), Diagonal::given);
    if (first > 0) {
      subtract_product(device, part(upper, 0, first, first, count), rows, x.slice(-2, 0, first));
    }
  }
}

/// For a determinant, `b` and `x` are null.
void run_elimination(Device& device, const Strided& a, const tenon_view* b, const tenon_view* x,
                     const Verdict& verdict) {
  const std::int64_t n = a.shape.back();
  const std::int64_t sides = b != nullptr ? b->shape[b->rank - 1] : 0;
  if (n * ((n + sides) | 1) <= shared_elements(device, a.dtype)) {
    Launch launch(device, {"shared_matrix.glsl", "shared_pivot.glsl", "lu_small.glsl"}, a.dtype);
    add_matrices(launch.reads("a", a).word("sides", sides), a, b != nullptr ? Strided(*b) : a);
    if (b != nullptr) {
      launch.reads("b", *b).writes("x", *x);
    }
    verdict.add_to(launch);
    run_in_shared(launch, matrix_count(a), n, n + sides, n + sides);
    return;
  }
  Sizes shape = a.shape;
  shape.back() += sides;
  const Scratch work(device, a.dtype, shape);
  run_map(device, Program(static_cast<tenon_view>(a)), work.slice(-1, 0, n));
  if (b != nullptr) {
    run_map(device, Program(*b), work.slice(-1, n, sides));
  }
  eliminate(device, work, Scratch(device, uint32, {matrix_count(work), n}), verdict,
            Swaps::to_the_right);
  if (b != nullptr) {
    const Strided solution = work.slice(-1, n, sides);
    substitute_back(device, work.slice(-1, 0, n), solution);
    run_map(device, Program(static_cast<tenon_view>(solution)), *x);
  }
}

}  // namespace

void cholesky(Device& device, const tenon_call& call) {
  const Strided l = *call.outputs[0];
  const tenon_view& info = *call.outputs[1];
  const std::int64_t n = l.shape.back();
  std::int64_t block = widest_block;
  while (block * (block | 1) > shared_elements(device, l.dtype)) {
    --block;
  }
  if (n <= block) {
    factor_block(device, *call.inputs[0], l, info, 0);
    return;
  }
  run_map(device, Program(*call.inputs[0]), l);
  for (std::int64_t first = 0; first < n; first += block) {
    const std::int64_t count = std::min(block, n - first);
    const std::int64_t end = first + count;
    const Strided diagonal = part(l, first, count, first, count);
    factor_block(device, diagonal, diagonal, info, first);
    if (end < n) {
      const Strided panel = part(l, end, n - end, first, count);
      substitute_forward(device, diagonal, panel.transposed(), Diagonal::conjugated);
      subtract_product(device, panel, panel.transposed(), part(l, end, n - end, end, n - end),
                       {.conjugates_b = true, .is_lower = true});
      const Strided above = part(l, first, count, end, n - end);
      Program zero(above.shape);
      zero.scalar(l.dtype, {});
      run_map(device, zero, above);
    }
  }
}

void solve(Device& device, const tenon_call& call) {
  run_elimination(device, *call.inputs[0], call.inputs[1], call.outputs[0],
                  {*call.outputs[1], false});
}

void det(Device& device, const tenon_call& call) {
  run_elimination(device, *call.inputs[0], nullptr, nullptr, {*call.outputs[0], true});
}

void lu(Device& device, const tenon_call& call) {
  const Strided factors = *call.outputs[0];
  Strided pivots = *call.outputs[1];
  pivots.dtype = uint32;
  const std::int64_t n = factors.shape.back();
  if (n * (n | 1) <= shared_elements(device, factors.dtype)) {
    const Strided a = *call.inputs[0];
    Launch launch(device, {"shared_matrix.glsl", "shared_pivot.glsl", "lu_factor.glsl"}, a.dtype);
    add_matrices(launch.reads("a", a).writes("b", factors).writes("pivots", pivots), a, factors);
    run_in_shared(launch, matrix_count(a), n, n, n);
    return;
  }
  const Scratch unused_info(device, int32, {matrix_count(factors)});
  run_map(device, Program(*call.inputs[0]), factors);
  eliminate(device, factors, pivots, {unused_info, false}, Swaps::whole_rows);
}

}  // namespace tenon::gpu
