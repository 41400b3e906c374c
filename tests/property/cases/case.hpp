// One call to make on two backends, and the suites of them.
#pragma once

#include <functional>
#include <string>
#include <tenon/tensor.hpp>
#include <vector>

#include "cases/input.hpp"
#include "cases/random.hpp"
#include "cases/tolerances.hpp"

namespace tenon::check {

using Tensors = std::vector<Tensor>;

struct Case {
  std::string call;  ///< The function, and its arguments that are not tensors.
  std::vector<Input> inputs;
  std::function<Tensor(const Tensors& inputs)> run;
  Tolerance tolerance = {};
  /// The magnitudes at which an ULP is taken where they exceed the result's, as in a sum that
  /// cancels. They are computed by the reference, and broadcast to the result.
  std::function<Tensor(const Tensors& inputs, const Tensor& result)> scale = {};
  bool throws = false;  ///< Every backend must then give the same message.
};

/// A case may refer to its suite's variables, so it is good only until this returns.
using Sink = std::function<void(const Case&)>;
using Suite = void (*)(Random& random, const Sink& sink);

/// Every row of the op table, on every dtype that it takes.
void elementwise_cases(Random& random, const Sink& sink);
/// Casts between all dtypes, where, copies, joins and counting.
void movement_cases(Random& random, const Sink& sink);
/// Random programs of the ops that have one right answer.
void exact_chain_cases(Random& random, const Sink& sink);
/// Random programs of any ops, some ending in a reduction. Their errors have no bound, so they
/// serve only to compare one backend with itself.
void rounded_chain_cases(Random& random, const Sink& sink);
void reduction_cases(Random& random, const Sink& sink);
void scan_cases(Random& random, const Sink& sink);
/// Take, put and sort.
void ordering_cases(Random& random, const Sink& sink);
/// Matmul and einsum.
void contraction_cases(Random& random, const Sink& sink);
/// Cholesky, solve, inv and det.
void decomposition_cases(Random& random, const Sink& sink);
void fft_cases(Random& random, const Sink& sink);
void generator_cases(Random& random, const Sink& sink);

}  // namespace tenon::check
