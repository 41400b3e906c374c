#include "autograd/pass.hpp"

#include <algorithm>
#include <tenon/autograd.hpp>
#include <tenon/creation.hpp>
#include <tenon/elementwise.hpp>
#include <tenon/reductions.hpp>
#include <tenon/views.hpp>

#include "fusion/deferred.hpp"
#include "ops/promotion.hpp"
#include "support/errors.hpp"

namespace tenon::core {
namespace {

bool is_owned(const Tensor& gradient) {
  const TensorData& tensor = data(gradient);
  const Storage& storage = *tensor.storage;
  return is_only_handle(gradient) &&
         tensor.storage.use_count() == (tensor.base.defined() ? 2 : 1) && tensor.is_contiguous &&
         tensor.is_writable && !tensor.is_element_copy &&
         tensor.elements * itemsize(tensor.dtype) == storage.bytes() && !storage.is_lent() &&
         (is_grad_enabled() || !tensor.is_tracked());
}

/// Undoes a broadcast from `shape`.
Tensor summed_to(const Tensor& gradient, const Shape& shape, std::string_view op) {
  const Shape& given = gradient.shape();
  const std::int64_t added = std::ssize(given) - std::ssize(shape);
  bool fits = added >= 0;
  Shape axes;
  for (std::int64_t axis = 0; fits && axis < std::ssize(given); ++axis) {
    if (axis < added || shape[axis - added] != given[axis]) {
      fits = axis < added || shape[axis - added] == 1;
      axes.push_back(axis);
    }
  }
  if (!fits) {
    fail<GradientError>("backward: expected {} to give a gradient of shape {}, got {}", op, shape,
                        given);
  }
  Tensor total = wide_sum(gradient, axes, added == 0);
  return total.shape() == shape ? total : reshape(total, shape);
}

Tensor fitted_to(Tensor gradient, const Form& form, std::string_view op) {
  if (is_complex(gradient.dtype()) && !is_complex(form.dtype)) {
    gradient = real_part(std::move(gradient));
  }
  if (gradient.shape() != form.shape) {
    gradient = summed_to(gradient, form.shape, op);
  }
  return gradient.dtype() == form.dtype ? gradient : astype(std::move(gradient), form.dtype);
}

/// A tie that came from later in the graph must not draw this node's work after it.
void untie(Tensor& gradient, const Destination& destination) {
  const Placement& placement = data(gradient).placement;
  if (placement.is_tied && placement.device != destination.named) {
    gradient = view_of(gradient, data(gradient));
    Internal::data(gradient).placement = {};
  }
}

}  // namespace

Tensor owned(Tensor gradient) { return is_owned(gradient) ? std::move(gradient) : copy(gradient); }

Tensor wide_sum(const Tensor& gradient, const Shape& axes, bool keepdims) {
  return sum(gradient, axes, keepdims, working_dtype(gradient.dtype()));
}

/// The nodes that the starts lead to, from the order `oldest` on, and oldest first.
std::vector<const Node*> Pass::reachable(std::uint64_t oldest) const {
  std::vector<const Node*> nodes;
  std::unordered_set<const Vertex*> seen;
  const auto note = [&](const Edge& edge) {
    if (edge && node_of(edge).order >= oldest && seen.insert(edge.vertex()).second) {
      nodes.push_back(&node_of(edge));
    }
  };
  for (const auto& [order, waiting] : waiting_) {
    note(waiting.owner);
  }
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile.
  for (std::size_t k = 0; k < nodes.size(); ++k) {
    std::ranges::for_each(nodes[k]->inputs, note);
  }
  std::ranges::sort(nodes, {}, &Node::order);
  return nodes;
}

void Pass::aim_at(std::vector<Edge> targets) {
  targets_ = std::move(targets);
  std::unordered_set<const Vertex*>& wanted = wanted_.emplace();
  std::uint64_t oldest = std::numeric_limits<std::uint64_t>::max();
  for (const Edge& target : targets_) {
    wanted.insert(target.vertex());
    oldest = std::min(oldest, node_of(target).order);
  }
  const auto is_wanted = [&](const Edge& edge) { return wanted.contains(edge.vertex()); };
  for (const Node* node : reachable(oldest)) {
    if (node->hides_inputs || std::ranges::any_of(node->inputs, is_wanted)) {
      wanted.insert(node);
    }
  }
}

void Pass::start_at(const Tensor& output, const Tensor& gradient) {
  const Edge edge = edge_of(data(output));
  if (!edge) {
    fail<GradientError>("{}: expected a result of tensors that require gradients, got one that {}",
                        op_, is_inexact(output.dtype()) ? "has none" : "is not float or complex");
  }
  if (!gradient.defined() && (output.numel() != 1 || is_complex(output.dtype()))) {
    fail<GradientError>("{}: expected one real number, or else a gradient, got {} of shape {}", op_,
                        output.dtype(), output.shape());
  }
  if (gradient.defined() && gradient.shape() != output.shape()) {
    fail<GradientError>("{}: expected a gradient of shape {}, got {}", op_, output.shape(),
                        gradient.shape());
  }
  if (gradient.defined() && is_complex(gradient.dtype()) && !is_complex(output.dtype())) {
    fail<GradientError>("{}: expected a real gradient for a real result, got {}", op_,
                        gradient.dtype());
  }
  host_ = host_ != nullptr ? host_ : &data(output).storage->host();
  node_ = &node_of(edge);
  const Request request = request_to(node_->destination);
  const Composite parts(request);
  // This also refuses tensors of another runtime.
  make_request(op_, TENON_SLOT_MAP, {&output, gradient.defined() ? &gradient : nullptr});
  add(edge, gradient.defined() ? gradient : ones(output.shape(), output.dtype()));
}

std::vector<Tensor> Pass::run() {
  std::vector<Tensor> results(targets_.size());
  while (!waiting_.empty()) {
    const auto entry = waiting_.extract(waiting_.begin());
    current_ = &entry.mapped();
    node_ = &node_of(current_->owner);
    const Request request = request_to(current_->destination);
    const Composite parts(request);
    collect(*current_, results);
    visit(*current_);
  }
  return results;
}

Request Pass::request_to(const Destination& destination) const {
  Request request;
  request.host = host_;
  request.named = destination.named;
  request.rule = destination.rule;
  request.label.op = "backward";
  return request;
}

void Pass::collect(const Waiting& waiting, std::vector<Tensor>& results) const {
  for (std::size_t k = 0; k < targets_.size(); ++k) {
    if (targets_[k].vertex() == node_) {
      results[k] = waiting.gradients[targets_[k].output()];
    }
  }
}

void Pass::visit(Waiting& waiting) {
  Node& node = *node_;
  bool has_work = !wanted_ || node.hides_inputs;
  for (std::size_t k = 0; k < node.inputs.size() && !has_work; ++k) {
    has_work = wants(k);
  }
  if (!has_work) {
    return;
  }
  const bool frees = node.is_single_use && !retains_graph_;
  if (frees ? node.is_spent.exchange(true) : node.is_spent.load()) {
    fail<GradientError>(
        "{}: an earlier pass has freed what {} had saved; give that pass retain_graph, or compute "
        "the result again",
        op_, node.name);
  }
  for (Tensor& gradient : waiting.gradients) {
    if (gradient.defined()) {
      untie(gradient, waiting.destination);
    }
  }
  node.backward(*this);
  if (frees) {
    node.release();
  }
}

Tensor Pass::take_gradient(std::size_t output) { return std::move(current_->gradients[output]); }

bool Pass::wants(std::size_t input) const {
  const Edge& edge = node_->inputs[input];
  return edge && (!wanted_ || wanted_->contains(edge.vertex()));
}

const Form& Pass::form(std::size_t input) const {
  const Edge& edge = node_->inputs[input];
  return node_of(edge).outputs[edge.output()];
}

Tensor& Pass::slot(const Edge& edge) {
  const Node& node = node_of(edge);
  Waiting& waiting = waiting_[node.order];
  if (!waiting.owner) {
    waiting.owner = edge;
    waiting.gradients.resize(node.outputs.size());
    // A leaf was made by no call, so its gradient is stored where it was computed.
    waiting.destination = node.is_leaf ? node_->destination : node.destination;
  }
  return waiting.gradients[edge.output()];
}

void Pass::add(const Edge& edge, Tensor gradient) {
  const Node& node = node_of(edge);
  gradient = fitted_to(std::move(gradient), node.outputs[edge.output()], node_->name);
  Tensor& so_far = slot(edge);
  if (!so_far.defined()) {
    so_far = std::move(gradient);
  } else if (data(so_far).storage->state == Storage::State::ready && is_owned(so_far)) {
    so_far += std::move(gradient);
  } else {
    so_far = std::move(so_far) + std::move(gradient);
  }
  if (node.is_leaf) {
    // Left deferred until the end, it would keep saved tensors alive.
    evaluate(data(so_far).storage);
  }
}

void Pass::give(std::size_t input, Tensor gradient) {
  add(node_->inputs[input], std::move(gradient));
}

void Pass::give_zeros(std::size_t input) {
  if (Tensor& so_far = slot(node_->inputs[input]); !so_far.defined()) {
    so_far = broadcast_to(zeros({}, form(input).dtype), form(input).shape);
  }
}

const Tensor& Pass::total(std::size_t input) {
  Tensor& so_far = slot(node_->inputs[input]);
  so_far =
      so_far.defined() ? owned(std::move(so_far)) : zeros(form(input).shape, form(input).dtype);
  return so_far;
}

}  // namespace tenon::core
