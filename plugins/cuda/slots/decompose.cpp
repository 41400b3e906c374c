// Cholesky and LU by cuSOLVER, on column-major copies. Programs of the shared kernels make the
// copies and read the results, so that only `lu` waits for the device.
#include <algorithm>
#include <cstring>
#include <limits>

#include "gpu/slots/slots.hpp"
#include "slots/columns.hpp"
#include "slots/slots.hpp"

namespace tenon::cuda {
namespace {

/// Up to this order the shared kernels take one launch for a whole batch, and no copy.
constexpr std::int64_t largest_tiny = 16;
/// Beyond these orders one matrix keeps the device busy, and the batched routines are the slower.
constexpr std::int64_t largest_batched_cholesky = 512;
constexpr std::int64_t largest_batched_lu = 256;

/// Another look at the same memory, of shape (matrices, order).
Strided by_diagonal(const Columns& matrices, Strided view, gpu::Sizes strides) {
  view.shape = {matrices.count, matrices.shape.back()};
  view.strides = std::move(strides);
  return view;
}

Strided diagonals(const Columns& matrices) {
  const std::int64_t n = matrices.shape.back();
  return by_diagonal(matrices, matrices, {n * n, n + 1});
}

tenon_scalar scalar_of(std::int32_t value) {
  tenon_scalar scalar{};
  std::memcpy(&scalar, &value, sizeof value);
  return scalar;
}

/// cuSOLVER lets a NaN pass as a pivot. It then shows on the factor's diagonal.
void report_bad_pivots(Device& device, const Columns& factors, const tenon_view& info,
                       const Scratch& numbers) {
  const tenon_scalar none = scalar_of(std::numeric_limits<std::int32_t>::max());
  const Strided pivots = diagonals(factors);
  const Strided rows = by_diagonal(factors, numbers, {0, 1});
  const Strided reported = by_diagonal(factors, info, {1, 0});
  Program first(static_cast<tenon_view>(pivots));
  const int is_nan = first.apply(TENON_OP_ISNAN, boolean, 0);
  const int row = first.input(rows);
  const int is_reported = first.apply(TENON_OP_EQUAL, boolean, row, first.input(reported));
  const int is_bad = first.apply(TENON_OP_BITWISE_OR, boolean, is_nan, is_reported);
  where(first, is_bad, row, first.scalar(int32, none));
  const Scratch found(device, int32, Strided(info).shape);
  gpu::run_reduction(device, first, TENON_REDUCE_MIN, plugin::only_axis(1), found);

  Program or_zero(static_cast<tenon_view>(found));
  const int is_none = or_zero.apply(TENON_OP_EQUAL, boolean, 0, or_zero.scalar(int32, none));
  where(or_zero, is_none, or_zero.scalar(int32, {}), 0);
  gpu::run_map(device, or_zero, info);
}

/// Calls `body(factors, first)` for each matrix, or for each part of the batch.
template <class Body>
void for_each_call(Device& device, const Columns& work, const tenon_view& info, bool is_batched,
                   const Body& body) {
  const std::int64_t step = is_batched ? largest_batch : 1;
  for (std::int64_t first = 0; first < work.count; first += step) {
    Factors part{.dtype = work.dtype,
                 .order = work.shape.back(),
                 .matrices = work.matrix(first),
                 .info = pointer_to(info) + (first * itemsize(int32)),
                 .count = static_cast<int>(std::min(step, work.count - first))};
    if (is_batched) {
      const Scratch pointers = work.pointers(device, first, part.count);
      part.matrices = pointer_to(pointers);
      body(part, first);
    } else {
      body(part, first);
    }
    ++device.counts.dispatches;
  }
}

bool is_batched_lu(Device& device, const tenon_view& a) {
  return count_of(a) > 1 && order_of(a) <= largest_batched_lu && device.blas() != nullptr;
}

bool suits_lu(Device& device, const tenon_view& a) {
  return order_of(a) > largest_tiny && (is_batched_lu(device, a) || device.solver() != nullptr);
}

struct Lu {
  /// Factors `a`, and replaces any `sides` by the solutions.
  Lu(Device& device, const tenon_view& a, const tenon_view& info, const Columns* sides)
      : is_batched(is_batched_lu(device, a)),
        factors(device, a),
        pivots(device, is_batched ? int32 : int64, {factors.count, order_of(a)}) {
    copy_view(device, a, factors);
    for_each_call(device, factors, info, is_batched, [&](Factors part, std::int64_t first) {
      part.pivots = pointer_to(pivots.slice(0, first, part.count));
      is_batched ? device.blas()->factor_batch(part) : device.solver()->factor(device, part);
      if (sides != nullptr && is_batched) {
        device.blas()->solve_batch(part, pointer_to(sides->pointers(device, first, part.count)),
                                   static_cast<int>(sides->shape.back()));
      } else if (sides != nullptr) {
        device.solver()->solve(device, part, sides->matrix(first), sides->shape.back());
      }
    });
  }

  bool is_batched;
  Columns factors;
  Scratch pivots;
};

}  // namespace

void cholesky(Device& device, const tenon_call& call) {
  const tenon_view& a = *call.inputs[0];
  const tenon_view& info = *call.outputs[1];
  if (order_of(a) <= largest_tiny || device.solver() == nullptr) {
    gpu::cholesky(device, call);
    return;
  }
  const Scratch numbers = row_numbers(device, order_of(a));
  const Columns work(device, a);
  copy_triangle(device, a, work, numbers);
  const bool is_batched = work.count > 1 && order_of(a) <= largest_batched_cholesky;
  for_each_call(device, work, info, is_batched, [&](const Factors& part, std::int64_t /*first*/) {
    is_batched ? device.solver()->cholesky_batch(part) : device.solver()->cholesky(device, part);
  });
  copy_triangle(device, work, *call.outputs[0], numbers);
  report_bad_pivots(device, work, info, numbers);
}

void solve(Device& device, const tenon_call& call) {
  const tenon_view& b = *call.inputs[1];
  if (order_of(b) > std::numeric_limits<int>::max() || !suits_lu(device, *call.inputs[0])) {
    gpu::solve(device, call);
    return;
  }
  const Columns sides(device, b);
  copy_view(device, b, sides);
  const Lu lu(device, *call.inputs[0], *call.outputs[1], &sides);
  copy_view(device, sides, *call.outputs[0]);
}

void det(Device& device, const tenon_call& call) {
  const tenon_view& a = *call.inputs[0];
  if (!suits_lu(device, a)) {
    gpu::det(device, call);
    return;
  }
  const Scratch info(device, int32, {count_of(a)});
  const Lu lu(device, a, info, nullptr);
  const Scratch numbers = row_numbers(device, order_of(a));
  const Strided pivots = diagonals(lu.factors);
  const Strided rows = by_diagonal(lu.factors, numbers, {0, 1});
  const Strided failures = by_diagonal(lu.factors, info, {1, 0});

  Program terms(static_cast<tenon_view>(pivots));
  const int row = terms.cast(terms.input(rows), lu.pivots.dtype);
  const int is_swapped = terms.apply(TENON_OP_NOT_EQUAL, boolean, row, terms.input(lu.pivots));
  const int term = where(terms, is_swapped, terms.apply(TENON_OP_NEGATIVE, pivots.dtype, 0), 0);
  // After a zero pivot, the others may be anything.
  const int is_singular = terms.cast(terms.input(failures), boolean);
  where(terms, is_singular, terms.scalar(pivots.dtype, {}), term);
  gpu::run_reduction(device, terms, TENON_REDUCE_PROD, plugin::only_axis(1), *call.outputs[0]);
}

void lu(Device& device, const tenon_call& call) {
  const tenon_view& a = *call.inputs[0];
  if (!suits_lu(device, a)) {
    gpu::lu(device, call);
    return;
  }
  const Scratch info(device, int32, {count_of(a)});
  const Lu found(device, a, info, nullptr);
  std::vector<std::int32_t> failures(count_of(a));
  device.download(failures.data(), info.buffer, info.byte_offset, info.bytes());
  // The libraries do not promise to leave a column undivided after a pivot of 0.
  if (std::ranges::count(failures, 0) != std::ssize(failures)) {
    gpu::lu(device, call);
    return;
  }
  copy_view(device, found.factors, *call.outputs[0]);
  Strided pivots = *call.outputs[1];
  pivots.shape = found.pivots.shape;
  pivots.strides = found.pivots.strides;
  Program from_zero(static_cast<tenon_view>(found.pivots));
  const int row = from_zero.cast(0, int32);
  from_zero.apply(TENON_OP_SUBTRACT, int32, row, from_zero.scalar(int32, scalar_of(1)));
  gpu::run_map(device, from_zero, pivots);
}

}  // namespace tenon::cuda
