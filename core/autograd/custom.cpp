// Functions whose derivative the user gives.
#include <algorithm>
#include <string>
#include <tenon/autograd.hpp>

#include "autograd/pass.hpp"
#include "support/errors.hpp"

namespace tenon {
namespace core {

/// One half of a recorded call, as its context sees it.
class CustomCall {
 public:
  Node& node;
  std::span<const Tensor> inputs;  ///< In the forward half.
  const Pass* pass = nullptr;      ///< In the backward half.

  static autograd::Context context(CustomCall* call) { return autograd::Context(call); }
};

namespace {

class CustomNode final : public Node {
 public:
  CustomNode(const Request& request, std::string_view op) : Node(request, {}), name_(op) {
    name = name_;
    is_single_use = true;
  }

  void backward(Pass& pass) override {
    std::vector<Tensor> gradients = derive(pass);
    if (gradients.size() != inputs.size()) {
      fail<GradientError>("backward: expected {} to give a gradient for each of {} inputs, got {}",
                          name, inputs.size(), gradients.size());
    }
    for (std::size_t k = 0; k < inputs.size(); ++k) {
      if (pass.wants(k) && gradients[k].defined()) {
        pass.give(k, std::move(gradients[k]));
      }
    }
  }

  void release() override {
    Node::release();
    of_one = nullptr;
    of_many = nullptr;
  }

  /// Makes it the next output.
  void adopt(Tensor& result) {
    if (!result.defined()) {
      add_output({}, boolean);
      return;
    }
    for (Saved& kept : saved) {
      if (kept.role == Saved::Role::intermediate &&
          same_elements(data(kept.value()), data(result))) {
        kept.role = Saved::Role::output;
        kept.position = static_cast<int>(outputs.size());
      }
    }
    attach(*this, result);
  }

  // One of the two is set.
  autograd::Backward of_one;
  autograd::BackwardOfMany of_many;

 private:
  std::vector<Tensor> derive(Pass& pass) {
    CustomCall call{*this, {}, &pass};
    const autograd::Context context = CustomCall::context(&call);
    if (of_one) {
      return of_one(context, pass.take_gradient());
    }
    std::vector<Tensor> gradients(outputs.size());
    for (std::size_t k = 0; k < gradients.size(); ++k) {
      gradients[k] = pass.take_gradient(k);
    }
    return of_many(context, gradients);
  }

  std::string name_;
};

void check_halves(std::string_view op, bool has_both) {
  if (!has_both) {
    fail<ValueError>("{}: expected a forward and a backward function", op);
  }
}

/// Nothing if the call is not to be recorded.
std::optional<Draft<CustomNode>> node_for(std::string_view op, const std::vector<Tensor>& inputs) {
  const auto needs_gradient = [](const Tensor& x) { return x.defined() && data(x).is_tracked(); };
  if (!std::ranges::any_of(inputs, needs_gradient) || !is_grad_enabled()) {
    return std::nullopt;
  }
  SmallVector<const Tensor*, 8> operands;
  for (const Tensor& input : inputs) {
    operands.push_back(input.defined() ? &input : nullptr);
  }
  Draft<CustomNode> node(
      make_request(op, TENON_SLOT_MAP, std::span(operands.data(), operands.size())), op);
  for (const Tensor& input : inputs) {
    node->add_input(input);
  }
  return node;
}

template <class Function>
auto unrecorded_call(const Function& forward, CustomCall* call) {
  const GradMode unrecorded(false);
  autograd::Context context = CustomCall::context(call);
  return forward(context);
}

/// A write to an input would go unrecorded, so it is refused.
template <class Function>
auto recorded_call(const Function& forward, CustomNode& node, const std::vector<Tensor>& inputs) {
  const auto count_writes = [&] {
    std::uint64_t writes = 0;
    for (std::size_t k = 0; k < inputs.size(); ++k) {
      writes += node.inputs[k] ? data(inputs[k]).storage->changes() : 0;
    }
    return writes;
  };
  const std::uint64_t before = count_writes();
  CustomCall call{node, inputs};
  auto result = unrecorded_call(forward, &call);
  if (count_writes() != before) {
    fail<GradientError>("{}: its forward function wrote to an input that requires gradients",
                        node.name);
  }
  return result;
}

}  // namespace
}  // namespace core

namespace autograd {

bool Context::needs_grad(std::size_t input) const {
  if (call_ == nullptr || input >= call_->node.inputs.size()) {
    return false;
  }
  return call_->pass != nullptr ? call_->pass->wants(input)
                                : static_cast<bool>(call_->node.inputs[input]);
}

void Context::save(const Tensor& tensor) {
  if (call_ == nullptr) {
    return;
  }
  core::Node& node = call_->node;
  if (!tensor.defined()) {
    node.save_constant(tensor);
    return;
  }
  const auto input = std::ranges::find_if(call_->inputs, [&](const Tensor& one) {
    return one.defined() && &core::data(one) == &core::data(tensor);
  });
  if (input != call_->inputs.end()) {
    node.save_input(input - call_->inputs.begin(), tensor);
  } else {
    node.saved.emplace_back(core::data(tensor), core::Saved::Role::intermediate, 0, false);
  }
}

Tensor Context::saved(std::size_t position) const {
  if (position >= saved_count()) {
    core::fail<GradientError>("saved: expected one of {} saved tensors, got number {}",
                              saved_count(), position);
  }
  return call_->node.restored(position);
}

std::size_t Context::saved_count() const { return call_ != nullptr ? call_->node.saved.size() : 0; }

Tensor apply(std::string_view name, const std::vector<Tensor>& inputs, const Forward& forward,
             Backward backward) {
  core::check_halves(name, forward && backward);
  const auto node = core::node_for(name, inputs);
  if (!node) {
    return core::unrecorded_call(forward, nullptr);
  }
  (*node)->of_one = std::move(backward);
  Tensor result = core::recorded_call(forward, **node, inputs);
  (*node)->adopt(result);
  return result;
}

std::vector<Tensor> apply_many(std::string_view name, const std::vector<Tensor>& inputs,
                               const ForwardOfMany& forward, BackwardOfMany backward) {
  core::check_halves(name, forward && backward);
  const auto node = core::node_for(name, inputs);
  if (!node) {
    return core::unrecorded_call(forward, nullptr);
  }
  (*node)->of_many = std::move(backward);
  std::vector<Tensor> results = core::recorded_call(forward, **node, inputs);
  for (Tensor& result : results) {
    (*node)->adopt(result);
  }
  return results;
}

}  // namespace autograd
}  // namespace tenon
