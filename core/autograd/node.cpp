#include "autograd/node.hpp"

#include <tenon/autograd.hpp>
#include <tenon/creation.hpp>

#include "support/errors.hpp"

namespace tenon::core {
namespace {

class DeadEnd final : public Node {
 public:
  explicit DeadEnd(std::string complaint) : Node({}, "dead end"), complaint_(std::move(complaint)) {
    hides_inputs = true;
  }

  void backward(Pass& /*pass*/) override { fail<GradientError>("backward: {}", complaint_); }

 private:
  std::string complaint_;
};

/// Of each element once, however often the tensor repeats it.
Tensor private_copy(const TensorData& tensor) {
  View distinct = tensor;
  for (int axis = 0; axis < distinct.rank(); ++axis) {
    if (distinct.strides[axis] == 0 && distinct.shape[axis] > 1) {
      distinct.shape[axis] = 1;
    }
  }
  const Tensor copied = copy(Internal::tensor(std::move(distinct), tensor.placement));
  return Internal::tensor(broadcast(data(copied), tensor.shape), tensor.placement);
}

}  // namespace

Saved::Saved(const TensorData& tensor, Role as, std::size_t which, bool is_about_to_change)
    : role(as),
      position(static_cast<int>(which)),
      value_(is_about_to_change || tensor.storage->is_lent() ? private_copy(tensor)
                                                             : detached(tensor)) {
  Storage& storage = *data(value_).storage;
  ++storage.savers;
  changes_ = storage.changes();
}

Saved& Saved::operator=(Saved&& other) noexcept {
  role = other.role;
  position = other.position;
  std::swap(value_, other.value_);
  std::swap(changes_, other.changes_);
  return *this;
}

Saved::~Saved() {
  if (value_.defined()) {
    --data(value_).storage->savers;
  }
}

bool Saved::has_changed() const {
  return value_.defined() && data(value_).storage->changes() != changes_;
}

Node::Node(const Request& request, std::string_view op) : name(op) {
  if (request.rule < Rule::configured) {
    destination = {request.named, request.rule};
  }
}

void Node::add_input(const Tensor& input) {
  inputs.push_back(input.defined() ? edge_of(data(input)) : Edge());
}

Edge Node::add_output(const Shape& shape, DType dtype) {
  static std::atomic<std::uint64_t> last{0};
  if (outputs.empty()) {
    order = last.fetch_add(1, std::memory_order_relaxed) + 1;
  }
  outputs.push_back({shape, dtype});
  return Edge(this, static_cast<int>(outputs.size()) - 1);
}

void Node::save_input(std::size_t position, const Tensor& input) {
  saved.emplace_back(data(input), Saved::Role::input, position, false);
  is_single_use = true;
}

void Node::save_output(std::size_t position, const Tensor& output) {
  saved.emplace_back(data(output), Saved::Role::output, position, false);
  is_single_use = true;
}

void Node::save_constant(const Tensor& tensor) {
  saved.push_back(tensor.defined() ? Saved(data(tensor), Saved::Role::constant, 0, false)
                                   : Saved());
  is_single_use = true;
}

Tensor Node::restored(std::size_t position) {
  const Saved& kept = saved[position];
  if (kept.has_changed()) {
    fail<GradientError>(
        "backward: a {} tensor of shape {} was changed in place after {} had saved it; change a "
        "copy instead",
        kept.value().dtype(), kept.value().shape(), name);
  }
  if (kept.role == Saved::Role::constant || !is_grad_enabled() ||
      !is_inexact(kept.value().dtype())) {
    return kept.value();
  }
  Tensor tensor = detached(data(kept.value()));
  Edge& edge = Internal::data(tensor).edge;
  if (kept.role == Saved::Role::input) {
    edge = inputs[kept.position];
  } else if (kept.role == Saved::Role::output) {
    edge = Edge(this, kept.position);
  } else {
    edge = dead_end(data(tensor), fmt::format("{} has no second derivative", name));
  }
  return tensor;
}

void attach(Node& node, Tensor& result) {
  if (!is_only_handle(result) || data(result).is_tracked()) {
    const GradMode unrecorded(false);
    result = copy(result);
  }
  TensorData& tensor = Internal::data(result);
  part_from_base(tensor);
  Edge edge = node.add_output(tensor.shape, tensor.dtype);
  if (is_inexact(tensor.dtype)) {
    tensor.edge = std::move(edge);
  }
}

Edge dead_end(const TensorData& tensor, std::string complaint) {
  return Draft<DeadEnd>(std::move(complaint))->add_output(tensor.shape, tensor.dtype);
}

std::string no_derivative(std::string_view op) {
  return fmt::format("{} has no derivative; detach its inputs, or give it one in a custom function",
                     op);
}

void deny_gradient(const Tensor& result, std::string_view op) {
  TensorData& tensor = Internal::data(result);
  if (is_inexact(tensor.dtype)) {
    tensor.edge = dead_end(tensor, no_derivative(op));
  }
}

Tensor detached(const TensorData& tensor) {
  Tensor result = Internal::tensor(View(tensor), tensor.placement);
  Internal::data(result).is_writable = tensor.is_writable;
  return result;
}

bool is_only_handle(const Tensor& tensor) {
  const TensorData& own = data(tensor);
  return own.references == 1 && (!own.base.defined() || data(own.base).references == 1);
}

void part_from_base(TensorData& tensor) {
  tensor.root = &tensor;
  tensor.base = {};
}

}  // namespace tenon::core
