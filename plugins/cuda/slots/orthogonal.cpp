// QR, eigenvalues and singular values by cuSOLVER, on column-major copies. The shared kernels have
// none of these, so without the library they are declined.
#include <algorithm>
#include <limits>
#include <optional>

#include "slots/columns.hpp"
#include "slots/slots.hpp"

namespace tenon::cuda {
namespace {

/// The batched routine refuses about 32,000 matrices, or 2^31 elements, and its workspace is large.
constexpr std::int64_t largest_eigh_batch = 2048;
constexpr std::int64_t largest_batched_eigh = 512;

const Solver& solver_of(Device& device) {
  const Solver* solver = device.solver();
  if (solver == nullptr) {
    plugin::decline("it needs cuSOLVER");
  }
  return *solver;
}

Rectangle rectangle_at(const Columns& all, std::int64_t which) {
  return {all.dtype, all.rows(), all.columns(), all.matrix(which)};
}

/// The `info` of a decomposition that iterates. cuSOLVER does not say what it does with a NaN or an
/// infinity, and has been seen to fail the whole call, so it is given zeros in their place.
class Verdicts {
 public:
  Verdicts(Device& device, const Columns& work, const tenon_view& info)
      : device_(device),
        info_(info),
        is_finite_(device, boolean, info_.shape),
        reported_(device, int32, info_.shape) {
    Program test(static_cast<tenon_view>(work));
    const int is_finite = test.apply(TENON_OP_ISFINITE, boolean, 0);
    const std::uint32_t own_axes = plugin::leading_axes(work.rank()) & ~gpu::batch_axes(work);
    gpu::run_reduction(device, test, TENON_REDUCE_MIN, own_axes, is_finite_);
    where(test, is_finite, 0, test.scalar(work.dtype, {}));
    gpu::run_map(device, test, work);
  }

  /// For the library's own, in a call that begins with that matrix.
  [[nodiscard]] void* for_call(std::int64_t which) const {
    ++device_.counts.dispatches;
    return element_of(reported_, which);
  }

  void deliver() const {
    Program program(static_cast<tenon_view>(is_finite_));
    const int is_spoilt = program.apply(TENON_OP_BITWISE_INVERT, boolean, 0);
    const int has_failed = program.cast(program.input(reported_), boolean);
    program.cast(program.apply(TENON_OP_BITWISE_OR, boolean, is_spoilt, has_failed), int32);
    gpu::run_map(device_, program, info_);
  }

 private:
  Device& device_;
  Strided info_;
  Scratch is_finite_;
  Scratch reported_;
};

/// The vectors of a conjugate pair are packed as the two parts of the first, whose value has the
/// positive imaginary part. `packed` has a spare column on either side.
void unpack_vectors(Device& device, const Columns& packed, const Strided& w, const Strided& v) {
  const std::int64_t n = v.shape.back();
  const Strided before = packed.slice(-1, 0, n);
  const Strided own = packed.slice(-1, 1, n);
  const Strided after = packed.slice(-1, 2, n);
  Strided values = w;
  values.shape = v.shape;
  values.strides.insert(values.strides.end() - 1, 0);

  const DType real = packed.dtype;
  Program program(static_cast<tenon_view>(own));
  const int zero = program.scalar(real, {});
  const int height = program.apply(TENON_OP_IMAG_PART, real, program.input(values));
  const int is_first = program.apply(TENON_OP_LESS, boolean, zero, height);
  const int is_second = program.apply(TENON_OP_LESS, boolean, height, zero);
  const int real_part = where(program, is_second, program.input(before), 0);
  const int unless_second = where(program, is_first, program.input(after), zero);
  const int negated = program.apply(TENON_OP_NEGATIVE, real, 0);
  const int imaginary_part = where(program, is_second, negated, unless_second);
  program.apply(TENON_OP_MAKE_COMPLEX, v.dtype, real_part, imaginary_part);
  gpu::run_map(device, program, v);
}

}  // namespace

void qr(Device& device, const tenon_call& call) {
  const Solver& solver = solver_of(device);
  const Strided a = *call.inputs[0];
  const Strided r = *call.outputs[0];
  const std::int64_t m = a.shape[a.rank() - 2];
  const std::int64_t n = a.shape.back();
  const std::int64_t k = r.shape[r.rank() - 2];
  const bool wants_q = call.output_count > 1;
  if (wants_q && m * k > std::numeric_limits<int>::max()) {
    plugin::decline("cuSOLVER forms no q of 2^31 elements");
  }
  // q takes the place of the reflectors, and may be wider than they are.
  Strided widened = a;
  widened.shape.back() = std::max(n, k);
  const Columns work(device, widened);
  copy_view(device, a, work.slice(-1, 0, n));
  if (k > n) {
    const Strided rest = work.slice(-1, n, k - n);
    Program zero(rest.shape);
    zero.scalar(a.dtype, {});
    gpu::run_map(device, zero, rest);
  }
  const std::int64_t reflectors = std::min(m, n);
  const Scratch weights(device, a.dtype, {work.count, reflectors});
  for (std::int64_t which = 0; which < work.count; ++which, ++device.counts.dispatches) {
    solver.reflect(device, {a.dtype, m, n, work.matrix(which)},
                   element_of(weights, which * reflectors));
  }
  copy_triangle(device, work.slice(-2, 0, k).slice(-1, 0, n).transposed(), r.transposed(),
                row_numbers(device, std::max(n, k)));
  if (!wants_q) {
    return;
  }
  for (std::int64_t which = 0; which < work.count; ++which, ++device.counts.dispatches) {
    solver.form_q(device, {a.dtype, m, k, work.matrix(which)},
                  element_of(weights, which * reflectors), reflectors);
  }
  copy_view(device, work.slice(-1, 0, k), *call.outputs[1]);
}

void eigh(Device& device, const tenon_call& call) {
  const Solver& solver = solver_of(device);
  const Columns work(device, *call.inputs[0]);
  const std::int64_t n = work.rows();
  copy_triangle(device, *call.inputs[0], work, row_numbers(device, n));
  const Verdicts verdicts(device, work, *call.outputs[1]);
  const bool wants_vectors = call.output_count > 2;
  const std::int64_t step = n <= largest_batched_eigh ? largest_eigh_batch : 1;
  for (std::int64_t first = 0; first < work.count; first += step) {
    const Factors part{.dtype = work.dtype,
                       .order = n,
                       .matrices = work.matrix(first),
                       .info = verdicts.for_call(first),
                       .count = static_cast<int>(std::min(step, work.count - first))};
    solver.eigh(device, part, element_of(*call.outputs[0], first * n), wants_vectors);
  }
  verdicts.deliver();
  if (wants_vectors) {
    copy_view(device, work, *call.outputs[2]);
  }
}

void eig(Device& device, const tenon_call& call) {
  const Solver& solver = solver_of(device);
  const Columns work(device, *call.inputs[0]);
  const std::int64_t n = work.rows();
  copy_view(device, *call.inputs[0], work);
  const Verdicts verdicts(device, work, *call.outputs[1]);
  const std::int64_t spare = is_complex(work.dtype) ? 0 : 1;
  std::optional<Columns> vectors;
  if (call.output_count > 2) {
    Strided widened = work;
    widened.shape.back() += 2 * spare;
    vectors.emplace(device, widened);
  }
  for (std::int64_t which = 0; which < work.count; ++which) {
    solver.eig(device, {work.dtype, n, work.matrix(which), verdicts.for_call(which)},
               element_of(*call.outputs[0], which * n),
               vectors ? vectors->matrix(which) + (spare * n * itemsize(work.dtype)) : nullptr);
  }
  verdicts.deliver();
  if (vectors && spare == 0) {
    copy_view(device, *vectors, *call.outputs[2]);
  } else if (vectors) {
    unpack_vectors(device, *vectors, *call.outputs[0], *call.outputs[2]);
  }
}

void svd(Device& device, const tenon_call& call) {
  const Solver& solver = solver_of(device);
  // cuSOLVER takes no wide matrix. Its transpose is vh^T diag(s) u^T, with nothing conjugated.
  const Strided a = *call.inputs[0];
  const bool is_wide = a.shape[a.rank() - 2] < a.shape.back();
  const auto upright = [&](const Strided& x) { return is_wide ? x.transposed() : x; };
  const auto left_output = [&] { return upright(*call.outputs[is_wide ? 3 : 2]); };
  const auto right_output = [&] { return upright(*call.outputs[is_wide ? 2 : 3]); };
  const Columns work(device, upright(a));
  copy_view(device, upright(a), work);
  const Verdicts verdicts(device, work, *call.outputs[1]);
  std::optional<Columns> left;
  std::optional<Columns> right;
  if (call.output_count > 2) {
    left.emplace(device, left_output());
    right.emplace(device, right_output());
  }
  for (std::int64_t which = 0; which < work.count; ++which) {
    solver.svd(device, rectangle_at(work, which),
               element_of(*call.outputs[0], which * work.columns()),
               left ? rectangle_at(*left, which) : Rectangle{},
               right ? right->matrix(which) : nullptr, verdicts.for_call(which));
  }
  verdicts.deliver();
  if (left && right) {
    copy_view(device, *left, left_output());
    copy_view(device, *right, right_output());
  }
}

}  // namespace tenon::cuda
