// The one form that `matmul` and `einsum` are brought into: a stack of strided matrix products.
#pragma once

#include <tenon/plugin.h>

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>

#include "linalg/matrix.hpp"

namespace tenon::cpu::linalg {

/// A loop: its length, and its stride in elements through each of the three tensors.
struct Axis {
  int64_t size = 1;
  int64_t a = 0;
  int64_t b = 0;
  int64_t c = 0;
};

/// c[batch, m, n] = the sum over k of a[batch, m, k] b[batch, k, n]. The result's dtype is that of
/// the operands, or the complex one if they differ.
struct Block {
  DType a_dtype;
  DType b_dtype;
  const void* a;
  const void* b;
  void* c;
  Axis batch;
  Axis m;
  Axis n;
  Axis k;

  [[nodiscard]] DType c_dtype() const { return std::max(a_dtype, b_dtype); }

  /// Moves the three pointers `steps` along an axis.
  void advance(const Axis& axis, int64_t steps) {
    a = static_cast<const std::byte*>(a) + (steps * axis.a * itemsize(a_dtype));
    b = static_cast<const std::byte*>(b) + (steps * axis.b * itemsize(b_dtype));
    c = static_cast<std::byte*>(c) + (steps * axis.c * itemsize(c_dtype()));
  }

  void swap_operands() {
    std::swap(a_dtype, b_dtype);
    std::swap(a, b);
    for (Axis* axis : {&batch, &m, &n, &k}) {
      std::swap(axis->a, axis->b);
    }
  }

  /// Keeps up to `count` steps of one of this block's own axes, from `first` on.
  void narrow(Axis& axis, int64_t first, int64_t count) {
    advance(axis, first);
    axis.size = std::min(count, axis.size - first);
  }
};

/// A block, repeated along further axes. The result is dense, in some order of the axes. If its
/// innermost axis belongs to one operand alone, then that axis is n.
struct Product {
  Block block;
  int outer_rank = 0;
  std::array<Axis, TENON_MAX_RANK + 1> outer;

  [[nodiscard]] std::span<const Axis> outer_axes() const {
    return {outer.data(), static_cast<std::size_t>(outer_rank)};
  }
  [[nodiscard]] int64_t block_count() const;
  [[nodiscard]] Block block_at(int64_t position) const;
  [[nodiscard]] int64_t result_size() const {
    return block_count() * block.batch.size * block.m.size * block.n.size;
  }
};

Product matmul_product(const tenon_call& call);

/// Nothing if the summed axes cannot be walked as one.
std::optional<Product> einsum_product(const tenon_call& call);

}  // namespace tenon::cpu::linalg
