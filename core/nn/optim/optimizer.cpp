// What all optimisers share: groups, and state that can be saved.
#include <algorithm>
#include <cmath>
#include <set>
#include <tenon/autograd.hpp>

#include "nn/functional/checks.hpp"
#include "nn/modules/loading.hpp"
#include "nn/optim/settings.hpp"
#include "ops/steps.hpp"

namespace tenon::optim {
namespace {

using core::fail;

/// What each parameter's entries in a state begin with.
std::vector<std::string> prefixes_of(const std::vector<Tensor>& parameters,
                                     const nn::StateDict& model) {
  std::vector<std::string> prefixes;
  std::set<std::string_view> taken;
  for (const Tensor& parameter : parameters) {
    const auto named = std::ranges::find_if(model, [&](const NamedTensor& entry) {
      return static_cast<const core::View&>(core::data(entry.tensor)) == core::data(parameter);
    });
    // Two parameters may share their elements, and still each have a state.
    const bool is_named = named != model.end() && taken.insert(named->name).second;
    prefixes.push_back(is_named ? fmt::format("state.{}.", named->name)
                                : fmt::format("state.#{}.", prefixes.size()));
  }
  return prefixes;
}

std::string group_prefix(std::size_t group) { return fmt::format("param_groups.{}.", group); }

/// After `Module::to`, a parameter's state goes where it went.
void follow(const Tensor& parameter, Tensor& buffer) {
  if (buffer.dtype() != parameter.dtype()) {
    buffer = core::computed(astype(buffer, parameter.dtype()));
  }
  core::Internal::data(buffer).placement = core::data(parameter).placement;
}

}  // namespace

Optimizer::Optimizer(std::string name, std::vector<std::string> buffer_names, Settings defaults)
    : name_(std::move(name)),
      buffer_names_(std::move(buffer_names)),
      defaults_(std::move(defaults)) {}

std::vector<Tensor> Optimizer::parameters() const {
  std::vector<Tensor> all;
  for (const Group& group : groups_) {
    all.insert(all.end(), group.parameters.begin(), group.parameters.end());
  }
  return all;
}

Settings Optimizer::changed(Settings settings, const Settings& changes) const {
  for (const auto& [key, value] : changes) {
    if (!defaults_.contains(key) && key != initial_rate) {
      fail<ValueError>("{}: there is no setting '{}'", name_, key);
    }
    settings[key] = value;
  }
  for (const auto& [key, value] : settings) {
    if (!(value >= 0) || std::isinf(value)) {
      fail<ValueError>("{}: expected a finite {} of 0 or more, got {}", name_, key, value);
    }
  }
  check(settings);
  return settings;
}

void Optimizer::add_group(std::vector<Tensor> parameters, const Settings& changes) {
  if (parameters.empty() && groups_.empty()) {
    fail<ValueError>("{}: expected parameters, got none", name_);
  }
  std::set<const core::TensorData*> known;
  for (const Tensor& parameter : this->parameters()) {
    known.insert(&core::data(parameter));
  }
  for (const Tensor& parameter : parameters) {
    const char* fault = !parameter.is_leaf() ? "is the result of a recorded op" : nullptr;
    fault = !is_inexact(parameter.dtype()) ? "is neither float nor complex" : fault;
    fault = !parameter.is_writable() ? "is read-only" : fault;
    fault = !known.insert(&core::data(parameter)).second ? "is given twice" : fault;
    if (fault != nullptr) {
      fail<ValueError>("{}: a parameter of shape {} {}", name_, parameter.shape(), fault);
    }
  }
  groups_.push_back({std::move(parameters), changed(defaults_, changes)});
  states_.resize(known.size());
}

void Optimizer::set(std::size_t group, const Settings& changes) {
  if (group >= groups_.size()) {
    fail<IndexError>("{}: index {} is out of range for {} groups", name_, group, groups_.size());
  }
  groups_[group].settings = changed(groups_[group].settings, changes);
}

double Optimizer::learning_rate() const { return setting(groups_.front().settings, "lr"); }

void Optimizer::set_learning_rate(double rate) {
  for (std::size_t group = 0; group < groups_.size(); ++group) {
    set(group, {{"lr", rate}});
  }
}

void Optimizer::step() {
  const auto scope = no_grad();
  auto state = states_.begin();
  for (const Group& group : groups_) {
    for (const Tensor& parameter : group.parameters) {
      if (const Tensor gradient = parameter.grad(); gradient.defined()) {
        for (Tensor& buffer : state->buffers) {
          follow(parameter, buffer);
        }
        ++state->steps;
        update(parameter, gradient, group.settings, *state);
      }
      ++state;
    }
  }
}

void Optimizer::zero_grad() {
  for (const Group& group : groups_) {
    for (const Tensor& parameter : group.parameters) {
      parameter.set_grad({});
    }
  }
}

void Optimizer::backward_step(const Tensor& loss) {
  zero_grad();
  loss.backward();
  step();
}

nn::StateDict Optimizer::state_dict(const nn::StateDict& model) const {
  nn::StateDict entries;
  for (std::size_t group = 0; group < groups_.size(); ++group) {
    append_settings(entries, group_prefix(group), groups_[group].settings);
  }
  const std::vector<std::string> prefixes = prefixes_of(parameters(), model);
  for (std::size_t k = 0; k < states_.size(); ++k) {
    entries.push_back({prefixes[k] + "step", array(states_[k].steps, int64)});
    for (std::size_t n = 0; n < states_[k].buffers.size(); ++n) {
      entries.push_back({prefixes[k] + buffer_names_[n], states_[k].buffers[n]});
    }
  }
  return entries;
}

void Optimizer::load_state_dict(const nn::StateDict& source, const nn::StateDict& model) {
  std::set<std::string> given;
  for (const NamedTensor& entry : source) {
    given.insert(entry.name);
  }
  // A state of the source's form is loaded and checked, and only then takes this one's place.
  std::vector<Group> groups = groups_;
  nn::StateDict targets;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    if (given.contains(group_prefix(group) + initial_rate)) {
      groups[group].settings[initial_rate] = 0;
    } else {
      groups[group].settings.erase(initial_rate);
    }
    append_settings(targets, group_prefix(group), groups[group].settings);
  }
  const std::vector<Tensor> all = parameters();
  const std::vector<std::string> prefixes = prefixes_of(all, model);
  std::vector<State> states(all.size());
  for (std::size_t k = 0; k < all.size(); ++k) {
    targets.push_back({prefixes[k] + "step", zeros({}, int64)});
    for (const std::string_view buffer : buffer_names_) {
      if (given.contains(prefixes[k] + buffer_names_.front())) {
        const auto scope = no_grad();
        states[k].buffers.push_back(empty_like(all[k]));
        targets.push_back({prefixes[k] + std::string(buffer), states[k].buffers.back()});
      }
    }
  }
  nn::Load(name_, targets, source).commit();
  auto entry = targets.cbegin();
  for (Group& group : groups) {
    read_settings(entry, group.settings);
    group.settings = changed(group.settings, {});
  }
  for (State& state : states) {
    state.steps = entry->tensor.item<std::int64_t>();
    nn::check_not_negative(name_, entry->name, static_cast<double>(state.steps));
    entry += 1 + std::ssize(state.buffers);
  }
  groups_ = std::move(groups);
  states_ = std::move(states);
}

}  // namespace tenon::optim
