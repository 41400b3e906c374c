#include <algorithm>
#include <set>
#include <tenon/nn/module.hpp>

#include "nn/modules/loading.hpp"
#include "support/errors.hpp"
#include "tensor/internal.hpp"

namespace tenon::nn {
namespace {

std::vector<Tensor> tensors_of(const StateDict& state) {
  std::vector<Tensor> tensors;
  tensors.reserve(state.size());
  for (const NamedTensor& entry : state) {
    tensors.push_back(entry.tensor);
  }
  return tensors;
}

}  // namespace

Module::Module(const VarBuilder& vb) : prefix_(vb.prefix()), generator_(vb.generator()) {}

Tensor Module::forward(const Tensor& /*x*/) const {
  core::fail<ValueError>("forward: the module '{}' does not override it", prefix_);
}

void Module::collect(Kinds kinds, StateDict& found) const {
  if (kinds != Kinds::buffers) {
    found.insert(found.end(), parameters_.begin(), parameters_.end());
  }
  if (kinds != Kinds::parameters) {
    found.insert(found.end(), buffers_.begin(), buffers_.end());
  }
  for (const auto& child : children_) {
    child->collect(kinds, found);
  }
}

StateDict Module::named(Kinds kinds) const {
  StateDict found;
  collect(kinds, found);
  for (NamedTensor& entry : found) {
    if (!prefix_.empty() && entry.name.starts_with(prefix_ + ".")) {
      entry.name.erase(0, prefix_.size() + 1);
    }
  }
  return found;
}

std::vector<Tensor> Module::parameters() const { return tensors_of(named_parameters()); }
StateDict Module::named_parameters() const { return named(Kinds::parameters); }
std::vector<Tensor> Module::buffers() const { return tensors_of(named_buffers()); }
StateDict Module::named_buffers() const { return named(Kinds::buffers); }
StateDict Module::state_dict() const { return detached(named(Kinds::both)); }

std::vector<std::shared_ptr<Generator>> Module::generators() const {
  std::vector<std::shared_ptr<Generator>> found;
  const auto note = [&](const std::shared_ptr<Generator>& one) {
    if (one != nullptr && std::ranges::count(found, one) == 0) {
      found.push_back(one);
    }
  };
  note(generator_);
  for (const auto& child : children_) {
    std::ranges::for_each(child->generators(), note);
  }
  return found;
}

Unmatched Module::load_state_dict(const StateDict& source, bool strict) {
  return nn::load_state_dict(named(Kinds::both), source, strict);
}

void Module::save(const std::string& path) const { save_state(state_dict(), path); }

Unmatched Module::load(const std::string& path, bool strict) {
  return load_state(named(Kinds::both), path, strict);
}

void Module::train(bool training) {
  is_training_ = training;
  for (const auto& child : children_) {
    child->train(training);
  }
}

void Module::zero_grad() {
  for (const Tensor& parameter : parameters()) {
    parameter.set_grad({});
  }
}

void Module::requires_grad_(bool wanted) {
  for (const Tensor& parameter : parameters()) {
    parameter.requires_grad_(wanted);
  }
}

void Module::to(std::string_view backend) {
  for (const NamedTensor& entry : named(Kinds::both)) {
    convert_in_place(entry.tensor, backend);
  }
}

void Module::to(DType dtype) {
  for (const NamedTensor& entry : named(Kinds::both)) {
    convert_in_place(entry.tensor, dtype);
  }
}

void Module::check_new(const StateDict& added) const {
  StateDict present;
  collect(Kinds::both, present);
  std::set<std::string_view> names;
  for (const NamedTensor& entry : present) {
    names.insert(entry.name);
  }
  for (const NamedTensor& entry : added) {
    if (names.contains(entry.name)) {
      core::fail<ValueError>(
          "Module: two variables are named '{}'; give each layer a prefix of its own with `pp`",
          entry.name);
    }
  }
}

Module& Module::adopt(std::unique_ptr<Module> child) {
  StateDict added;
  child->collect(Kinds::both, added);
  check_new(added);
  return *children_.emplace_back(std::move(child));
}

Tensor Module::add_parameter(const VarBuilder& vb, const Shape& shape, std::string_view name,
                             const Init& init) {
  const NamedTensor entry{vb.path(name), vb.get(shape, name, init)};
  check_new({entry});
  return parameters_.emplace_back(entry).tensor;
}

Tensor Module::add_buffer(const VarBuilder& vb, const Shape& shape, std::string_view name,
                          const Init& init, std::optional<DType> dtype) {
  const NamedTensor entry{vb.path(name), vb.get_buffer(shape, name, init, dtype)};
  check_new({entry});
  return buffers_.emplace_back(entry).tensor;
}

Module& Sequential::operator[](std::size_t position) const {
  if (position >= size()) {
    core::fail<IndexError>("Sequential: index {} is out of range for {} layers", position, size());
  }
  return *children()[position];
}

Tensor Sequential::forward(const Tensor& x) const {
  Tensor value = x;
  for (const auto& layer : children()) {
    value = layer->forward(value);
  }
  return value;
}

}  // namespace tenon::nn
