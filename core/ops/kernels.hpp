// Calling a kernel that has one output.
#pragma once

#include <initializer_list>

#include "fusion/fusion.hpp"

namespace tenon::core {

struct KernelCall {
  tenon_slot slot;
  std::span<const View> inputs;
  const void* params;
  Shape shape;  ///< The output's.
  DType dtype;
};

/// The result as a new tensor. With `lowered_onto` it may hold nothing: the caller then lowers it.
Tensor compute(const Request& request, const KernelCall& call,
               std::initializer_list<tenon_slot> lowered_onto = {});

/// Throws unless a result of this shape and dtype may be written to `out`.
void check_result_fits(const Request& request, const Shape& shape, DType dtype, const Tensor& out);

/// Writes the result to `out`, directly if the kernel can. With `allows_alias`, the kernel may be
/// given its one input as its output.
void compute_into(const Request& request, const KernelCall& call, const Tensor& out,
                  bool allows_alias = false);

}  // namespace tenon::core
