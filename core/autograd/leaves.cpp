// The public ways into a backward pass, and the leaves where it ends.
#include "autograd/leaves.hpp"

#include <mutex>
#include <tenon/autograd.hpp>
#include <tenon/creation.hpp>

#include "autograd/pass.hpp"
#include "fusion/deferred.hpp"
#include "support/errors.hpp"

namespace tenon {
namespace core {
namespace {

/// A gradient as the user gets it: computed, writable, and placed as its tensor is.
Tensor handed_out(Tensor gradient, Placement placement) {
  Tensor result = owned(std::move(gradient));
  Internal::data(result).placement = placement;
  evaluate(data(result).storage);
  return result;
}

class Leaf final : public Node {
 public:
  explicit Leaf(Placement placement) : Node({}, "a leaf"), placement_(placement) { is_leaf = true; }

  void backward(Pass& pass) override {
    Tensor gradient = pass.take_gradient();
    if (is_frozen) {
      return;
    }
    const std::lock_guard lock(mutex_);
    if (is_abandoned_) {
      fail<GradientError>(
          "backward: a leaf of shape {} was moved or converted after it had been used, so its "
          "gradient would be lost; compute the result again",
          gradient.shape());
    }
    if (!total_.defined()) {
      total_ = handed_out(std::move(gradient), placement_);
    } else if (total_.is_writable()) {
      total_ += gradient;
    } else {
      total_ = handed_out(total_ + gradient, placement_);
    }
  }

  Tensor total() {
    const std::lock_guard lock(mutex_);
    return total_;
  }

  void set_total(Tensor total) {
    const std::lock_guard lock(mutex_);
    std::swap(total_, total);
  }

  /// Its tensor has let go of it, though a graph may still lead here.
  void abandon() {
    set_total({});
    is_abandoned_ = true;
  }

  /// Graphs that lead here add nothing meanwhile.
  std::atomic<bool> is_frozen{false};

 private:
  std::atomic<bool> is_abandoned_{false};
  Placement placement_;
  std::mutex mutex_;  ///< Passes on several threads may end here.
  Tensor total_;
};

/// Null unless it is a leaf that requires gradients.
Leaf* leaf_of(const Tensor& tensor) {
  const Edge& edge = data(tensor).edge;
  return edge && node_of(edge).is_leaf ? &static_cast<Leaf&>(node_of(edge)) : nullptr;
}

/// Where its `grad` is, if it can have one.
Leaf* holder_of_gradient(const Tensor& tensor) {
  const Edge& frozen = data(tensor).frozen_edge;
  return frozen ? &static_cast<Leaf&>(node_of(frozen)) : leaf_of(tensor);
}

Edge target_of(const Tensor& input, std::size_t position) {
  Edge edge = edge_of(data(input));
  if (!edge) {
    fail<GradientError>("grad: expected input {} to require gradients", position);
  }
  if (edge.vertex() != data(input).edge.vertex() || node_of(edge).is_bypassed) {
    fail<GradientError>(
        "grad: input {} is a view whose gradient is not kept apart from that of its base; use a "
        "copy of it",
        position);
  }
  return edge;
}

}  // namespace

void abandon_leaf(const Tensor& tensor) {
  if (Leaf* leaf = holder_of_gradient(tensor)) {
    leaf->abandon();
    TensorData& own = Internal::data(tensor);
    own.edge = own.frozen_edge = Edge();
    ++own.generation;
  }
}

}  // namespace core

using core::data;
using core::fail;
using core::Internal;

bool Tensor::requires_grad() const { return data(*this).is_tracked(); }

bool Tensor::is_leaf() const { return !requires_grad() || core::leaf_of(*this) != nullptr; }

Tensor Tensor::requires_grad_(bool wanted) const {
  if (wanted == requires_grad()) {
    return *this;
  }
  if (!is_leaf()) {
    fail<GradientError>("requires_grad: expected a leaf, got the result of an op; use detach");
  }
  if (!is_inexact(dtype())) {
    fail<GradientError>("requires_grad: expected a float or complex tensor, got {}", dtype());
  }
  core::TensorData& tensor = Internal::data(*this);
  core::part_from_base(tensor);
  if (!wanted) {
    tensor.frozen_edge = std::exchange(tensor.edge, {});
  } else if (tensor.frozen_edge) {
    tensor.edge = std::exchange(tensor.frozen_edge, {});
  } else {
    tensor.edge = core::Draft<core::Leaf>(tensor.placement)->add_output(shape(), dtype());
  }
  core::holder_of_gradient(*this)->is_frozen = !wanted;
  ++tensor.generation;
  return *this;
}

Tensor Tensor::detach() const {
  Tensor result = core::detached(data(*this));
  result.data_->is_element_copy = data_->is_element_copy;
  return result;
}

Tensor Tensor::grad() const {
  core::Leaf* leaf = core::holder_of_gradient(*this);
  return leaf != nullptr ? leaf->total() : Tensor();
}

void Tensor::set_grad(const Tensor& gradient) const {
  core::Leaf* leaf = core::holder_of_gradient(*this);
  if (!gradient.defined()) {
    if (leaf != nullptr) {
      leaf->set_total({});
    }
    return;
  }
  if (leaf == nullptr) {
    fail<GradientError>("set_grad: expected a leaf that requires gradients");
  }
  if (gradient.shape() != shape() || gradient.dtype() != dtype()) {
    fail<GradientError>("set_grad: expected {} of shape {}, got {} of shape {}", dtype(), shape(),
                        gradient.dtype(), gradient.shape());
  }
  core::make_request("set_grad", TENON_SLOT_MAP, {this, &gradient});  // Of one runtime.
  leaf->set_total(core::detached(data(gradient)));
}

void Tensor::backward(const Tensor& gradient, bool retain_graph) const {
  const GradMode unrecorded(false);
  core::Pass pass("backward", retain_graph);
  pass.start_at(*this, gradient);
  pass.run();
}

std::vector<Tensor> autograd::grad(const std::vector<Tensor>& outputs,
                                   const std::vector<Tensor>& inputs, const GradOptions& options) {
  const std::vector<Tensor>& given = options.grad_outputs;
  if (outputs.empty() || (!given.empty() && given.size() != outputs.size())) {
    fail<GradientError>("grad: expected outputs and a gradient for each, got {} and {}",
                        outputs.size(), given.size());
  }
  std::vector<core::Edge> targets;
  targets.reserve(inputs.size());
  for (const Tensor& input : inputs) {
    targets.push_back(core::target_of(input, targets.size()));
  }
  const GradMode mode(options.create_graph);
  core::Pass pass("grad", options.retain_graph || options.create_graph);
  for (std::size_t k = 0; k < outputs.size(); ++k) {
    pass.start_at(outputs[k], given.empty() ? Tensor() : given[k]);
  }
  pass.aim_at(std::move(targets));
  std::vector<Tensor> results = pass.run();
  for (std::size_t k = 0; k < results.size(); ++k) {
    if (results[k].defined()) {
      results[k] = core::handed_out(std::move(results[k]), data(inputs[k]).placement);
    } else if (!options.allow_unused) {
      fail<GradientError>("grad: no output depends on input {}; set allow_unused if that is meant",
                          k);
    }
  }
  return results;
}

}  // namespace tenon
