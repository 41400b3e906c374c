// Products that read their operands where they lie: small, skinny, and stacks of either.
#pragma once

#include "device/isa.hpp"
#include "linalg/product.hpp"

namespace tenon::cpu::linalg {

using BlockKernel = void (*)(const Block& block);

/// A place in each tensor of a block.
template <class A, class B, class C>
struct Operands {
  const A* a;
  const B* b;
  C* c;

  static Operands of(const Block& block) {
    return {static_cast<const A*>(block.a), static_cast<const B*>(block.b),
            static_cast<C*>(block.c)};
  }

  [[nodiscard, gnu::always_inline]] Operands at(const Axis& axis, int64_t steps) const {
    return {a + (steps * axis.a), b + (steps * axis.b), c + (steps * axis.c)};
  }
};

/// Vectorised along n, which must be contiguous in b and c. For float32, float64 and complex.
/// If both operands are real, n may also be a batch axis that is contiguous in a.
BlockKernel rows_kernel(const Isa& isa, const Block& block);

/// Whether b is a dense list of real vectors, and a is another or just one.
inline bool has_dense_rows(const Block& block) {
  const Axis& n = block.n;
  const Axis& k = block.k;
  return n.size >= 16 && n.c == 1 && k.b == 1 && n.b == k.size &&
         (n.a == 0 || (k.a == 1 && n.a == k.size)) && !is_complex(block.c_dtype());
}

/// `dots_kernel` then takes one sum in each lane.
inline bool has_short_rows(const Block& block) {
  return block.k.size >= 2 && block.k.size <= 4 && has_dense_rows(block);
}

/// Whether this is `a.T @ b` for dense lists of real pairs, such as the parts of complex vectors.
inline bool has_pairs(const Block& block) {
  const Axis& m = block.m;
  const Axis& n = block.n;
  return m.size == 2 && n.size == 2 && m.a == 1 && n.b == 1 && block.k.a == 2 && block.k.b == 2 &&
         !is_complex(block.c_dtype());
}

/// For any strides, and vectorised along k if that is contiguous in a and b. The same dtypes.
BlockKernel dots_kernel(const Isa& isa, const Block& block);

/// For any strides.
BlockKernel integer_kernel(DType dtype);

}  // namespace tenon::cpu::linalg
