// The two ways to decompose a stack of matrices. Each takes a call of `cholesky`, `solve`, `inv`
// or `det`, and `lu_in_blocks` one of `lu` too.
#pragma once

#include <tenon/plugin.h>

#include "device/device.hpp"
#include "linalg/matrix.hpp"

namespace tenon::cpu::linalg {

inline int64_t order(const tenon_call& call) { return plugin::shape(*call.inputs[0]).back(); }

inline int64_t result_columns(const tenon_call& call) {
  return call.slot == TENON_SLOT_DET ? 0 : plugin::shape(*call.outputs[0]).back();
}

/// How many matrices are worth waking a thread for.
inline int64_t matrices_per_task(int64_t n, int64_t k) {
  return divide_up(divide_up(1 << 16, n + k + 4), (n + 2) * (n + 2));
}

/// A call's tensors. Those that its slot lacks are null.
template <class T>
struct System {
  explicit System(const tenon_call& call)
      : a(call.inputs[0]),
        b(call.input_count > 1 ? call.inputs[1] : nullptr),
        result(plugin::View<T>(call.outputs[0]).data()),
        info(call.output_count > 1 ? plugin::View<std::int32_t>(call.outputs[1]).data() : nullptr),
        slot(call.slot),
        n(order(call)),
        k(result_columns(call)) {}

  [[nodiscard]] Matrix<T> result_matrix(int64_t which) const {
    return row_major(result + (which * n * k), n, k);
  }

  plugin::View<const T> a;
  plugin::View<const T> b;
  T* result;
  std::int32_t* info;  ///< For `lu`, the pivots.
  tenon_slot slot;
  int64_t n;
  int64_t k;
};

/// Small matrices, vectorised across the stack.
void decompose_in_lanes(Device& device, const tenon_call& call);

/// Large matrices, in blocks, with LAPACK.
void cholesky_in_blocks(Device& device, const tenon_call& call);
void lu_in_blocks(Device& device, const tenon_call& call);

}  // namespace tenon::cpu::linalg
