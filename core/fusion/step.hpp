// One elementwise op, checked and typed: what core/ops hands to core/fusion.
#pragma once

#include <tenon/plugin.h>

#include <array>
#include <cstdint>
#include <span>
#include <tenon/tensor.hpp>

namespace tenon::core {

struct Term {
  const Tensor* tensor = nullptr;  ///< Null for a scalar.
  Tensor* expiring = nullptr;      ///< The same tensor, if it may be emptied afterwards.
  DType dtype = float64;           ///< What the op gets: a tensor is converted to it.
  tenon_scalar scalar{};
};

struct Step {
  /// TENON_OP_INPUT passes its one term on, which makes a copy, a cast or a fill.
  tenon_op op = TENON_OP_INPUT;
  DType dtype = float64;  ///< Of the op's result.
  Shape shape;            ///< Every term broadcasts to it.
  std::array<Term, 3> storage_for_terms;
  std::size_t term_count = 0;

  void add(const Term& term) { storage_for_terms[term_count++] = term; }
  [[nodiscard]] std::span<const Term> terms() const {
    return {storage_for_terms.data(), term_count};
  }
};

struct Reduction {
  tenon_reduction kind = TENON_REDUCE_NONE;
  std::uint32_t axes = 0;
};

}  // namespace tenon::core
