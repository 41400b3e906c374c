// Recording elementwise steps. A saved value that is deferred stays so, and fusion goes on.
#include "ops/steps.hpp"

#include <tenon/creation.hpp>

#include "autograd/aliases.hpp"
#include "autograd/derivatives.hpp"
#include "autograd/record.hpp"
#include "autograd/rule.hpp"
#include "ops/promotion.hpp"
#include "support/errors.hpp"
#include "tensor/host_copy.hpp"

namespace tenon::core {
namespace {

bool is_square(const Step& step) {
  return step.op == TENON_OP_MULTIPLY && step.terms()[0].tensor == step.terms()[1].tensor;
}

const Derivative* derivative_for(const Request& request, const Step& step) {
  if (request.label.op == "clip" && step.op != TENON_OP_INPUT) {
    return step.op == TENON_OP_MAXIMUM ? &derivative_of_lower_bound : &derivative_of_upper_bound;
  }
  return is_square(step) ? &derivative_of_square : derivative_of(step.op);
}

/// Has an input for each term that is not a condition.
class StepNode : public Node {
 public:
  explicit StepNode(const Request& request) : Node(request, request.op()) {}

  [[nodiscard]] virtual bool needs_result() const { return false; }

 protected:
  void add_term(const Term& term) {
    inputs.push_back(is_tracked(term) ? edge_of(*term.tensor) : Edge());
  }

  /// `target` is what the step is about to write to, if anything.
  void save_term(const Term& term, Saved::Role role, std::size_t position, const View* target) {
    const bool changes = target != nullptr && term.tensor->storage == target->storage;
    saved.emplace_back(*term.tensor, role, position, changes);
  }
};

class FormulaNode final : public StepNode {
 public:
  FormulaNode(const Request& request, const Step& step, const Derivative& derivative,
              const View* target)
      : StepNode(request), derivative_(derivative), dtype_(working_dtype(step.terms()[0].dtype)) {
    const std::span<const Term> terms =
        step.terms().first(is_square(step) ? 1 : step.terms().size());
    for (std::size_t k = 0; k < terms.size(); ++k) {
      add_term(terms[k]);
      uses_ |= inputs[k] ? derivative_.partials[k].uses : uses_nothing;
    }
    is_single_use = uses_ != uses_nothing;
    for (std::size_t k = 0; k < terms.size(); ++k) {
      if (terms[k].tensor == nullptr) {
        scalar_ = read_element(terms[k].scalar.bytes, terms[k].dtype);
      } else if ((uses_ & (uses_x << k)) != 0) {
        save_term(terms[k], Saved::Role::input, k, target);
      }
    }
  }

  [[nodiscard]] bool needs_result() const override { return (uses_ & uses_result) != 0; }

  void backward(Pass& pass) override {
    std::array<Tensor, 3> values;  // x, y and the result.
    for (std::size_t k = 0; k < saved.size(); ++k) {
      const bool is_result = saved[k].role == Saved::Role::output;
      Tensor& value = values[is_result ? 2 : saved[k].position];
      value = pass.saved(k);
      if (value.dtype() != dtype_) {
        value = astype(std::move(value), dtype_);
      }
    }
    const auto operand = [&](const Tensor& value) {
      return value.defined() ? Operand(value) : Operand(scalar_);
    };
    Tensor gradient = pass.take_gradient();
    if (uses_ != uses_nothing && is_half(gradient.dtype())) {
      gradient = astype(std::move(gradient), float32);
    }
    const Point point{gradient, operand(values[0]), operand(values[1]), values[2]};
    for (std::size_t k = 0; k < inputs.size(); ++k) {
      if (pass.wants(k)) {
        give_partial(pass, k, point);
      }
    }
  }

 private:
  void give_partial(Pass& pass, std::size_t input, const Point& point) const {
    const Partial& partial = derivative_.partials[input];
    if (Tensor gradient = partial.at != nullptr ? partial.at(point) : Tensor();
        gradient.defined()) {
      pass.give(input, std::move(gradient));
    } else {
      pass.give_zeros(input);
    }
  }

  const Derivative& derivative_;
  DType dtype_;  ///< What the formulas work in.
  unsigned uses_ = uses_nothing;
  Scalar scalar_ = 0;  ///< The operand that is no tensor.
};

class WhereNode final : public StepNode {
 public:
  WhereNode(const Request& request, const Step& step, const View* target) : StepNode(request) {
    add_term(step.terms()[1]);
    add_term(step.terms()[2]);
    is_single_use = true;
    if (const Term& condition = step.terms()[0]; condition.tensor != nullptr) {
      save_term(condition, Saved::Role::constant, 0, target);
    } else {
      is_true_ = read_element(condition.scalar.bytes, boolean).as<bool>();
    }
  }

  void backward(Pass& pass) override {
    const Tensor gradient = pass.take_gradient();
    const Tensor mask = saved.empty() ? Tensor() : pass.saved(0);
    const Operand condition = mask.defined() ? Operand(mask) : Operand(is_true_);
    if (pass.wants(0)) {
      pass.give(0, where(condition, gradient, 0));
    }
    if (pass.wants(1)) {
      pass.give(1, where(condition, 0, gradient));
    }
  }

 private:
  bool is_true_ = false;
};

/// For an op whose derivative has not been written.
class UnderivedNode final : public StepNode {
 public:
  UnderivedNode(const Request& request, const Step& step) : StepNode(request) {
    for (const Term& term : step.terms()) {
      add_term(term);
    }
  }

  void backward(Pass& /*pass*/) override {
    fail<GradientError>("backward: {}", no_derivative(name));
  }
};

Edge node_for_step(const Request& request, const Step& step, const View* target) {
  if (step.op == TENON_OP_WHERE) {
    return Edge(new WhereNode(request, step, target));
  }
  if (const Derivative* derivative = derivative_for(request, step)) {
    return Edge(new FormulaNode(request, step, *derivative, target));
  }
  return Edge(new UnderivedNode(request, step));
}

}  // namespace

Tensor recorded_map(const Request& request, const Step& step, When when) {
  // First, since the step may empty its operands.
  const Edge owner = node_for_step(request, step, nullptr);
  auto& node = static_cast<StepNode&>(node_of(owner));
  const GradMode unrecorded(false);
  Tensor result = map(request, step, when);
  attach(node, result);
  if (node.needs_result()) {
    node.save_output(0, result);
  }
  return result;
}

void recorded_map_into(const Request& request, const Step& step, const Tensor& out) {
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the step may empty `out`.
  const Tensor kept = out;
  const TensorData& target = data(kept);
  const bool reads_target = std::ranges::any_of(step.terms(), [&](const Term& term) {
    return is_tracked(term) && term.tensor == &target && is_inexact(step.dtype);
  });
  Overwrite write(request, kept, reads_target);
  const Edge owner = is_recorded(step) ? node_for_step(request, step, &target) : Edge();
  auto* node = static_cast<StepNode*>(owner.vertex());
  const GradMode unrecorded(false);
  if (node != nullptr && node->needs_result()) {
    // Kept apart from `out`, which may be written to again.
    const Tensor result = map(request, step, When::now);
    node->save_output(0, result);
    map_into(request, conversion(request, result, step.dtype), kept);
  } else {
    map_into(request, step, out);
  }
  write.finish(node != nullptr ? node->add_output(step.shape, step.dtype) : Edge());
}

Tensor root_of_squares(const Tensor& squares) {
  if (!data(squares).is_tracked() || !is_grad_enabled()) {
    return sqrt(squares);
  }
  const Tensor is_zero = squares == 0;
  return where(is_zero, 0, sqrt(where(is_zero, 1, squares)));
}

}  // namespace tenon::core
