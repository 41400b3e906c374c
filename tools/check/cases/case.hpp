// One call to make on two backends, and the suites of them.
#pragma once

#include <functional>
#include <string>
#include <tenon/op_table.hpp>
#include <tenon/tensor.hpp>
#include <vector>

#include "cases/input.hpp"
#include "cases/random.hpp"
#include "cases/tolerances.hpp"

namespace tenon::check {

using Tensors = std::vector<Tensor>;

/// It owns all that it refers to.
struct Case {
  std::string call;  ///< The function as its first word, then what else it is given.
  std::vector<Input> inputs;
  std::function<Tensor(const Tensors& inputs)> run;
  Tolerance tolerance = {};
  /// The magnitudes at which an ULP is taken where they exceed the result's, as in a sum that
  /// cancels. They are computed by the reference, and broadcast to the result.
  std::function<Tensor(const Tensors& inputs, const Tensor& result)> scale = {};
  bool throws = false;        ///< Every backend must then give the same message.
  bool may_be_cut = true;     ///< Whether the tolerance holds for a part of the inputs.
  bool has_reference = true;  ///< A plugin's own op has none, and is compared with itself.

  /// Keeps denormals out of the inputs, and lets a result lose its own.
  void allow_flushing();

  [[nodiscard]] std::string op() const { return call.substr(0, call.find(' ')); }
  /// The elements of all inputs.
  [[nodiscard]] std::int64_t size() const;
  /// Such as "sum over (0,) [float32 (3, 5) transposed]".
  [[nodiscard]] std::string describe() const;
};

using Sink = std::function<void(Case)>;
/// Whether a backend's programs may hold an instruction on operands of a dtype.
using Maps = std::function<bool(tenon_op, DType)>;

/// Sums of products of two inputs, measured at the scale of the same on their magnitudes.
Case contraction(const std::string& call, const std::vector<Input>& inputs, Tolerance tolerance,
                 const std::function<Tensor(const Tensors&)>& run);

/// One row of the op table. If `large`, one case is large enough to be deferred and threaded.
void elementwise_cases(Random& random, const Sink& sink, DType dtype, const OpInfo& op, bool large);
/// Casts to all dtypes, where, copies, joins and counting.
void movement_cases(Random& random, const Sink& sink, DType dtype);
/// Random programs of the ops that have one right answer.
void exact_chain_cases(Random& random, const Sink& sink, DType dtype, const Maps& maps);
/// Random programs of any ops, some ending in a reduction. Their errors have no bound, so they
/// serve only to compare one backend with itself.
void rounded_chain_cases(Random& random, const Sink& sink, DType dtype, const Maps& maps);
void reduction_cases(Random& random, const Sink& sink, DType dtype);
void scan_cases(Random& random, const Sink& sink, DType dtype);
/// Take, put and sort.
void ordering_cases(Random& random, const Sink& sink, DType dtype);
/// Partitions, searches, masks, repeats and interpolation.
void selection_cases(Random& random, const Sink& sink, DType dtype);
/// Matmul and einsum.
void contraction_cases(Random& random, const Sink& sink, DType dtype);
/// Cholesky, solve, inv and det.
void decomposition_cases(Random& random, const Sink& sink, DType dtype);
/// LU and QR.
void triangular_cases(Random& random, const Sink& sink, DType dtype);
/// Eigh, eig and svd.
void spectral_cases(Random& random, const Sink& sink, DType dtype);
/// Conv and its two transposes.
void convolution_cases(Random& random, const Sink& sink, DType dtype);
void fft_cases(Random& random, const Sink& sink, DType dtype);
void generator_cases(Random& random, const Sink& sink, DType dtype);

/// A plugin's own op.
struct NamedOp {
  std::string name;
  int input_count;
};
/// Before the name of such an op, in a case's call.
inline constexpr std::string_view named_prefix = "named:";
/// Guesses at what the op takes. Some cases mix `dtype` with the others of `taken`.
void named_cases(Random& random, const Sink& sink, DType dtype, const NamedOp& op,
                 const std::vector<DType>& taken);

}  // namespace tenon::check
