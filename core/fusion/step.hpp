// One elementwise op, checked and typed: what core/ops hands to core/fusion.
#pragma once

#include <tenon/plugin.h>

#include <array>
#include <cstdint>
#include <span>
#include <tenon/tensor.hpp>

namespace tenon::core {

/// It has no default values, because clearing three of these shows in the cost of a small call.
struct Term {
  const TensorData* tensor;  ///< Null for a scalar.
  Tensor* expiring;          ///< The tensor's handle, if that may be emptied afterwards.
  DType dtype;               ///< What the op gets: a tensor is converted to it.
  tenon_scalar scalar;       ///< Set only for a scalar.
};

class Step {
 public:
  /// TENON_OP_INPUT passes its one term on, which makes a copy, a cast or a fill.
  Step(tenon_op which, DType result) : op(which), dtype(result) {}

  Term& add(const TensorData* tensor, Tensor* expiring, DType as) {
    Term& term = terms_[count_++];
    term.tensor = tensor;
    term.expiring = expiring;
    term.dtype = as;
    return term;
  }
  [[nodiscard]] std::span<const Term> terms() const { return {terms_.data(), count_}; }

  tenon_op op;
  DType dtype;  ///< Of the op's result.
  Shape shape;  ///< Every term broadcasts to it.

 private:
  std::array<Term, 3> terms_;
  std::size_t count_ = 0;
};

struct Reduction {
  tenon_reduction kind = TENON_REDUCE_NONE;
  std::uint32_t axes = 0;
};

}  // namespace tenon::core
