#include <cmath>
#include <numbers>

#include "nn/functional/checks.hpp"
#include "nn/modules/loading.hpp"
#include "nn/optim/settings.hpp"

namespace tenon::optim {
namespace {

/// Periods are at least 1, and nothing is negative.
void check_schedule(std::string_view name, const Settings& settings) {
  for (const auto& [key, value] : settings) {
    const int least = key == "step_size" || key == "T_max" ? 1 : 0;
    if (!(value >= least) || std::isinf(value)) {
      core::fail<ValueError>("{}: expected a finite {} of {} or more, got {}", name, key, least,
                             value);
    }
  }
}

}  // namespace

Schedule::Schedule(std::string name, Optimizer& optimizer, Settings settings)
    : name_(std::move(name)), optimizer_(&optimizer), settings_(std::move(settings)) {
  settings_["last_epoch"] = 0;
  check_schedule(name_, settings_);
  note_initial_rates();
}

void Schedule::note_initial_rates() {
  for (std::size_t group = 0; group < optimizer_->groups().size(); ++group) {
    if (const Settings& own = optimizer_->groups()[group].settings; !own.contains(initial_rate)) {
      optimizer_->set(group, {{initial_rate, setting(own, "lr")}});
    }
  }
}

void Schedule::step() {
  note_initial_rates();
  ++settings_["last_epoch"];
  for (std::size_t group = 0; group < optimizer_->groups().size(); ++group) {
    const Settings& own = optimizer_->groups()[group].settings;
    optimizer_->set(group, {{"lr", rate(setting(own, initial_rate), setting(own, "lr"))}});
  }
}

std::int64_t Schedule::epoch() const {
  return convert<std::int64_t>(setting(settings_, "last_epoch"));
}

nn::StateDict Schedule::state_dict() const {
  nn::StateDict entries;
  append_settings(entries, "", settings_);
  return entries;
}

void Schedule::load_state_dict(const nn::StateDict& source) {
  const nn::StateDict targets = state_dict();
  nn::Load(name_, targets, source).commit();
  Settings loaded = settings_;
  auto entry = targets.cbegin();
  read_settings(entry, loaded);
  check_schedule(name_, loaded);
  settings_ = std::move(loaded);
}

StepLR::StepLR(Optimizer& optimizer, std::int64_t step_size, double gamma)
    : Schedule("StepLR", optimizer,
               {{"step_size", static_cast<double>(step_size)}, {"gamma", gamma}}) {}

double StepLR::rate(double /*initial*/, double previous) const {
  const bool is_due = epoch() % convert<std::int64_t>(setting(settings(), "step_size")) == 0;
  return is_due ? previous * setting(settings(), "gamma") : previous;
}

CosineAnnealingLR::CosineAnnealingLR(Optimizer& optimizer, std::int64_t epochs, double eta_min)
    : Schedule("CosineAnnealingLR", optimizer,
               {{"T_max", static_cast<double>(epochs)}, {"eta_min", eta_min}}) {}

double CosineAnnealingLR::rate(double initial, double /*previous*/) const {
  const double least = setting(settings(), "eta_min");
  const double angle =
      std::numbers::pi * static_cast<double>(epoch()) / setting(settings(), "T_max");
  return least + ((initial - least) * (1 + std::cos(angle)) / 2);
}

}  // namespace tenon::optim
