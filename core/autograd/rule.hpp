// What the derivatives of the primitives are written with.
//
// A complex gradient is dL/dRe + i dL/dIm, as in PyTorch, so it is multiplied by the conjugate of a
// derivative. Rules use differentiable calls alone, which is all that a second derivative needs.
#pragma once

#include <initializer_list>
#include <tenon/elementwise.hpp>
#include <tenon/views.hpp>

#include "autograd/pass.hpp"
#include "ops/matrices/parts.hpp"

namespace tenon::core {

template <class Function>
class RuleNode final : public Node {
 public:
  RuleNode(const Request& request, Function function)
      : Node(request, request.op()), function_(std::move(function)) {}

  void backward(Pass& pass) override { function_(pass); }

 private:
  Function function_;
};

/// A node whose backward pass is `function(pass)`, which captures no tensors.
template <class Function>
Draft<RuleNode<Function>> rule(const Request& request, std::initializer_list<const Tensor*> inputs,
                               Function function) {
  Draft<RuleNode<Function>> node(request, std::move(function));
  for (const Tensor* input : inputs) {
    node->add_input(*input);
  }
  return node;
}

inline Tensor transposed(const Tensor& matrices) { return swapaxes(matrices, -1, -2); }
inline Tensor adjoint(const Tensor& matrices) { return transposed(conjugated(matrices)); }

/// For each element, the product of the others that are reduced with it over these axes.
Tensor product_of_others(const Tensor& x, std::uint32_t axes);

/// The positions from `start` up to `end` along an axis.
Tensor stretch(const Tensor& x, int axis, std::int64_t start, std::int64_t end);

}  // namespace tenon::core
