// Contracts einsum's operands pair by pair, by a backend's own kernel or by matmul.
#include <tenon/creation.hpp>
#include <tenon/elementwise.hpp>
#include <tenon/linalg.hpp>
#include <tenon/reductions.hpp>
#include <tenon/views.hpp>

#include "autograd/record.hpp"
#include "ops/einsum/order.hpp"
#include "ops/einsum/subscripts.hpp"
#include "ops/kernels.hpp"
#include "support/errors.hpp"

namespace tenon {
namespace core {
namespace {

/// Beyond this the greedy order takes too long to find.
constexpr std::size_t most_operands = 256;

/// A tensor with a different label on each axis, none of length 1.
struct Factor {
  Tensor tensor;
  std::string labels;
};

std::string among(std::string_view labels, const LabelSet& wanted) {
  std::string kept;
  for (const char label : labels) {
    if (wanted[static_cast<unsigned char>(label)]) {
      kept.push_back(label);
    }
  }
  return kept;
}

/// Takes diagonals, and drops the axes of length 1, which is all that broadcasting needs.
Factor simplified(const Tensor& operand, std::string_view labels) {
  const View& source = data(operand);
  View view{source.storage, source.dtype, {}, {}, source.offset};
  std::string kept;
  for (std::size_t axis = 0; axis < labels.size(); ++axis) {
    if (const std::size_t known = kept.find(labels[axis]); known != std::string::npos) {
      view.strides[known] += source.strides[axis];
    } else if (source.shape[axis] != 1) {
      kept.push_back(labels[axis]);
      view.shape.push_back(source.shape[axis]);
      view.strides.push_back(source.strides[axis]);
    }
  }
  return {view_of(operand, std::move(view)), kept};
}

/// A view with the axes of `labels`, of length 1 where the factor has none.
Tensor arranged(const Factor& factor, std::string_view labels) {
  const View& source = data(factor.tensor);
  View view{source.storage, source.dtype, {}, {}, source.offset};
  for (const char label : labels) {
    const std::size_t axis = factor.labels.find(label);
    view.shape.push_back(axis == std::string::npos ? 1 : source.shape[axis]);
    view.strides.push_back(axis == std::string::npos ? 0 : source.strides[axis]);
  }
  return view_of(factor.tensor, std::move(view));
}

class Contraction {
 public:
  Contraction(const Request& request, const Subscripts& subscripts, DType dtype)
      : request_(request), subscripts_(subscripts), dtype_(dtype) {}

  Tensor run(const std::vector<Tensor>& operands) {
    for (std::size_t k = 0; k < operands.size(); ++k) {
      // A real operand stays real beside a complex one: that halves the work.
      const DType dtype = is_complex(operands[k].dtype()) ? dtype_ : part_dtype(dtype_);
      factors_.push_back(simplified(operands[k], subscripts_.inputs[k]));
      factors_.back().tensor = asarray(factors_.back().tensor, dtype);
    }
    std::vector<LabelSet> labels;
    for (std::size_t k = 0; k < factors_.size(); ++k) {
      sum_lone_labels(k);
      labels.push_back(label_set(factors_[k].labels));
    }
    for (const auto& [left, right] : contraction_order(labels, subscripts_)) {
      const Factor a = std::exchange(factors_[left], {});
      const Factor b = std::exchange(factors_[right], {});
      factors_.push_back(contract(a, b));
    }
    return arranged(factors_.back(), subscripts_.output);
  }

 private:
  /// The labels of the output and of the factors that are left.
  [[nodiscard]] LabelSet still_needed() const {
    LabelSet needed = label_set(subscripts_.output);
    for (const Factor& factor : factors_) {
      needed |= label_set(factor.labels);
    }
    return needed;
  }

  void sum_lone_labels(std::size_t which) {
    const Factor factor = std::exchange(factors_[which], {});
    const LabelSet needed = still_needed();
    Shape axes;
    for (const char label : among(factor.labels, ~needed)) {
      axes.push_back(static_cast<std::int64_t>(factor.labels.find(label)));
    }
    const Tensor& x = factor.tensor;
    factors_[which] = {axes.empty() ? x : sum(x, axes, false, x.dtype()),
                       among(factor.labels, needed)};
  }

  [[nodiscard]] std::int64_t extent(std::string_view labels) const {
    return count(subscripts_.shape(labels));
  }

  /// Holds nothing if the backend would rather multiply matrices.
  Tensor by_kernel(const Factor& a, const Factor& b, const std::string& labels, DType dtype) {
    const Recording recording(request_);
    const tenon_einsum_params params{sizeof params, a.labels.c_str(), b.labels.c_str(),
                                     labels.c_str()};
    const std::array<View, 2> inputs{data(a.tensor), data(b.tensor)};
    Tensor result =
        compute(request_, {TENON_SLOT_EINSUM, inputs, &params, subscripts_.shape(labels), dtype},
                {TENON_SLOT_MATMUL});
    if (recording && result.defined()) {
      record_einsum(request_, result, a.tensor, b.tensor, params);
    }
    return result;
  }

  Factor contract(const Factor& a, const Factor& b) {
    const LabelSet needed = still_needed();
    const LabelSet shared = label_set(a.labels) & label_set(b.labels);
    const std::string batch = among(a.labels, shared & needed);
    const std::string inner = among(a.labels, shared & ~needed);
    const std::string rows = among(a.labels, ~shared);
    const std::string columns = among(b.labels, ~shared);
    const std::string natural = batch + rows + columns;
    // A result that has just the output's labels is best made in the output's order.
    const std::string as_output = among(subscripts_.output, label_set(natural));
    const std::string wanted = as_output.size() == natural.size() ? as_output : natural;
    const DType dtype = promote_types(a.tensor.dtype(), b.tensor.dtype());
    checked_bytes("einsum", subscripts_.shape(natural), dtype);
    if (inner.empty()) {
      return {multiply(arranged(a, wanted), arranged(b, wanted)), wanted};
    }

    if (Tensor direct = by_kernel(a, b, wanted, dtype); direct.defined()) {
      return {std::move(direct), wanted};
    }
    const Tensor product = matmul(
        reshape(arranged(a, batch + rows + inner), {extent(batch), extent(rows), extent(inner)}),
        reshape(arranged(b, batch + inner + columns),
                {extent(batch), extent(inner), extent(columns)}));
    return {reshape(product, subscripts_.shape(natural)), natural};
  }

  const Request& request_;
  const Subscripts& subscripts_;
  DType dtype_;
  std::vector<Factor> factors_;  ///< One that has been used holds nothing.
};

}  // namespace
}  // namespace core

Tensor einsum(std::string_view subscripts, const std::vector<Tensor>& operands) {
  if (operands.size() > core::most_operands) {
    core::fail<ValueError>("einsum: expected at most {} operands, got {}", core::most_operands,
                           operands.size());
  }
  const core::Subscripts parsed = core::parse_subscripts(subscripts, operands);
  const core::Request request = core::make_request("einsum", TENON_SLOT_EINSUM, operands);
  const core::Composite parts(request);
  DType dtype = boolean;
  bool is_empty = false;
  for (const Tensor& operand : operands) {
    dtype = promote_types(dtype, operand.dtype());
    is_empty = is_empty || operand.numel() == 0;
  }
  core::checked_bytes("einsum", parsed.shape(parsed.output), dtype);
  if (is_empty) {
    const core::Recording recording(request);
    Tensor nothing = zeros(parsed.shape(parsed.output), dtype);
    if (recording) {
      core::record_constant(request, nothing, operands);
    }
    return nothing;
  }
  // Truth is counted in float64, where a sum of ones never rounds to zero.
  Tensor result =
      core::Contraction(request, parsed, dtype == boolean ? float64 : dtype).run(operands);
  core::Internal::data(result).placement = request.placement();
  return asarray(result, dtype);
}

}  // namespace tenon
