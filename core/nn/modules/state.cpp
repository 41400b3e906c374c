#include <map>
#include <tenon/autograd.hpp>
#include <tenon/creation.hpp>

#include "autograd/leaves.hpp"
#include "nn/modules/loading.hpp"
#include "ops/steps.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "tensor/internal.hpp"

namespace tenon::nn {
namespace {

/// What is wrong with a load, by the type of error that it makes.
struct Faults {
  void compare(std::string_view name, const Shape& shape, DType dtype, const Tensor& value) {
    if (value.shape() != shape) {
      shapes.push_back(fmt::format("expected {}, got {}", described(name, shape), value.shape()));
    } else if (kind_of(value.dtype()) != kind_of(dtype)) {
      dtypes.push_back(fmt::format("expected {} of a type like {}, got {}", core::in_quotes(name),
                                   dtype, value.dtype()));
    }
  }

  void report(std::string_view op) const {
    std::vector<std::string> all = shapes;
    all.insert(all.end(), dtypes.begin(), dtypes.end());
    all.insert(all.end(), others.begin(), others.end());
    if (!shapes.empty()) {
      core::fail<ShapeError>("{}: {}", op, listed(all));
    }
    if (!dtypes.empty()) {
      core::fail<DTypeError>("{}: {}", op, listed(all));
    }
    if (!others.empty()) {
      core::fail<ValueError>("{}: {}", op, listed(all));
    }
  }

  std::vector<std::string> shapes;
  std::vector<std::string> dtypes;
  std::vector<std::string> others;
};

/// A file's tensors belong to the current runtime, which need not be the target's.
Tensor in_runtime_of(const Tensor& target, const Tensor& value) {
  if (target.runtime() == value.runtime()) {
    return value;
  }
  const auto scope = use(target.runtime());
  std::vector<std::byte> bytes(value.numel() * itemsize(value.dtype()));
  value.copy_to(bytes.data(), value.dtype());
  return from_memory(bytes.data(), value.numel(), value.dtype(), value.shape());
}

bool is_unchanged(const core::TensorData& before, const core::TensorData& after) {
  return before.storage == after.storage && before.placement.device == after.placement.device &&
         before.placement.is_tied == after.placement.is_tied;
}

/// Calls `change` on a leaf and on its gradient, while the leaf is in no graph.
template <class Change>
void change_in_place(const Tensor& variable, const Change& change) {
  if (!variable.is_leaf()) {
    core::fail<GradientError>("to: expected a leaf, got the result of a recorded op");
  }
  const bool is_trained = variable.requires_grad();
  const Tensor gradient = variable.grad();
  const auto scope = no_grad();
  // Copies of the views, so that a failure leaves both as they were.
  const Tensor changed = change(variable.detach());
  if (is_unchanged(core::data(variable), core::data(changed))) {
    return;  // Graphs that lead to it stay valid.
  }
  const Tensor changed_gradient = gradient.defined() ? change(gradient.detach()) : Tensor();
  core::abandon_leaf(variable);
  core::TensorData& own = core::Internal::data(variable);
  if (own.storage != core::data(changed).storage) {
    own.base = {};
    own.root = &own;
  }
  static_cast<core::View&>(own) = core::data(changed);
  own.placement = core::data(changed).placement;
  if (changed_gradient.defined()) {
    variable.requires_grad_().set_grad(changed_gradient);
  }
  variable.requires_grad_(is_trained);
}

/// x as another dtype, with its strides, since a tensor's layout never changes.
Tensor with_same_layout(const Tensor& x, DType dtype) {
  core::View view = core::data(x);
  const std::int64_t size = itemsize(view.dtype);
  const auto [first, end] = view.byte_range();
  const Tensor reach =
      core::view_of(x, {view.storage, view.dtype, {(end - first) / size}, {1}, first});
  view.storage = core::data(core::computed(astype(reach, dtype))).storage;
  view.offset = (view.offset - first) / size * itemsize(dtype);
  view.dtype = dtype;
  return core::Internal::tensor(std::move(view), core::data(x).placement);
}

}  // namespace

std::string described(std::string_view name, const Shape& shape) {
  return fmt::format("{} of shape {}", core::in_quotes(name), shape);
}

std::string listed(const std::vector<std::string>& items) {
  constexpr std::size_t most = 12;
  std::string text;
  for (std::size_t k = 0; k < std::min(items.size(), most); ++k) {
    text += (k == 0 ? "" : "; ") + items[k];
  }
  return items.size() > most ? fmt::format("{}; and {} more", text, items.size() - most) : text;
}

StateDict detached(StateDict state) {
  for (NamedTensor& entry : state) {
    entry.tensor = entry.tensor.detach();
  }
  return state;
}

Load::Load(std::string_view op, const StateDict& targets, const StateDict& source, bool strict) {
  Faults faults;
  std::map<std::string_view, const Tensor*> unused;
  for (const auto& [name, value] : source) {
    if (!unused.emplace(name, &value).second) {
      faults.others.push_back(core::in_quotes(name) + " is given twice");
    }
  }
  std::vector<std::string> strays;
  for (const NamedTensor& target : targets) {
    if (const auto found = unused.extract(target.name)) {
      faults.compare(target.name, target.tensor.shape(), target.tensor.dtype(), *found.mapped());
      if (!target.tensor.is_writable()) {
        faults.others.push_back(core::in_quotes(target.name) + " is read-only");
      }
      writes_.emplace_back(target.tensor, in_runtime_of(target.tensor, *found.mapped()));
    } else {
      unmatched_.missing.push_back(target.name);
      strays.push_back("missing " + described(target.name, target.tensor.shape()));
    }
  }
  for (const auto& [name, value] : source) {
    if (unused.erase(name) != 0) {
      unmatched_.unexpected.push_back(name);
      strays.push_back("unexpected " + described(name, value.shape()));
    }
  }
  faults.others.insert(faults.others.end(), strays.begin(), strict ? strays.end() : strays.begin());
  faults.report(op);
}

void Load::commit() const {
  const auto scope = no_grad();
  for (const auto& [target, value] : writes_) {
    target.assign(value);
  }
}

Unmatched load_state_dict(const StateDict& targets, const StateDict& source, bool strict) {
  const Load load("load_state_dict", targets, source, strict);
  load.commit();
  return load.unmatched();
}

void check_weight(std::string_view op, std::string_view name, const Shape& shape, DType dtype,
                  const Tensor& value) {
  Faults faults;
  faults.compare(name, shape, dtype, value);
  faults.report(op);
}

void save_state(const StateDict& state, const std::string& path) {
  // The layouts are PyTorch's, and this is how such files say so.
  save_safetensors(path, state, {{"format", "pt"}});
}

Unmatched load_state(const StateDict& targets, const std::string& path, bool strict) {
  const Load load("load: " + path, targets, Archive(path).load_all(), strict);
  load.commit();
  return load.unmatched();
}

void convert_in_place(const Tensor& variable, std::string_view backend) {
  change_in_place(variable, [&](const Tensor& x) { return x.to_backend(backend); });
}

void convert_in_place(const Tensor& variable, DType dtype) {
  if (!is_inexact(dtype)) {
    core::fail<DTypeError>("to: expected a float or complex dtype, got {}", dtype);
  }
  if (is_complex(variable.dtype())) {
    dtype = promote_types(dtype, complex64);
  }
  if (is_inexact(variable.dtype()) && variable.dtype() != dtype) {
    change_in_place(variable, [&](const Tensor& x) { return with_same_layout(x, dtype); });
  }
}

}  // namespace tenon::nn
