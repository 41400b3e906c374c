#include "routing/dispatch.hpp"

#include <algorithm>
#include <iterator>

#include "routing/launch.hpp"
#include "routing/negotiate.hpp"
#include "support/errors.hpp"

namespace tenon::core {
namespace {

/// One walk down a route, which remembers why devices were passed over.
class Walk {
 public:
  Walk(const Route& route, const Job& job) : route_(route), job_(job) {}

  /// The first form from `start` on that `device` takes; null, with the reason noted, if none.
  const Call* offer(Device& device, std::size_t start = 0) {
    if (!device.available()) {
      pass(device, "is unavailable: " + device.problem());
      ++absences_;
      return nullptr;
    }
    if (route_.shuns(device) && job_.forms.front().slot != TENON_SLOT_NAMED) {
      pass(device, "is a software device");
      return nullptr;
    }
    std::string reason;
    for (const Call& form : job_.forms.subspan(start)) {
      if (device.has(form.slot)) {
        std::string why = refusal(device, form);
        if (why.empty()) {
          return &form;
        }
        reason = reason.empty() ? std::move(why) : reason;
      }
    }
    if (start == 0 && !can_lower(device)) {
      pass(device, reason.empty() ? refusal(device, job_.forms.front()) : reason);
    }
    return nullptr;
  }

  [[nodiscard]] bool can_lower(const Device& device) const {
    for (std::size_t slot = 0; job_.lowered_onto.any() && slot < kernel_slots.size(); ++slot) {
      if (job_.lowered_onto[slot] && device.is_open() && !route_.shuns(device) &&
          device.has(static_cast<tenon_slot>(slot))) {
        return true;
      }
    }
    return false;
  }

  void enforce_policy(const Device& device) const {
    if (forbids_fallback() && route_.is_fallback(device)) {
      fail<FallbackError>("{}: on_fallback is error, and it would fall back to {}: {}", op(),
                          device.backend(), why_passed());
    }
  }

  /// Whether the job ran on `device`.
  bool attempt(Device& device) {
    const Call* form = offer(device);
    while (form != nullptr) {
      enforce_policy(device);
      const std::size_t failures = failures_;
      const Trace::Time start = Trace::start(device.trace());
      if (run(device, *form)) {
        damage_ = Damage::none;
        report(device, *form, start);
        return true;
      }
      form = failures_ == failures ? offer(device, form - job_.forms.data() + 1) : nullptr;
    }
    return false;
  }

  /// The pieces report their own fallbacks, but cannot know that the whole had failed before.
  void note_lowering(Device& device) const {
    if (has_failed()) {
      count_fallback(device);
    }
  }

  [[nodiscard]] bool has_failed() const { return failures_ != 0; }

  [[nodiscard]] const Damage& damage() const { return damage_; }

  [[noreturn]] void give_up() const {
    fail<PluginError>("{}: no backend takes this call: {}", op(), why_passed());
  }

 private:
  [[nodiscard]] std::string_view op() const { return job_.labels.back().called(); }

  [[nodiscard]] bool forbids_fallback() const {
    return route_.host().config().on_fallback == FallbackPolicy::error;
  }

  void pass(const Device& device, std::string reason) {
    passed_.push_back({device.backend(), std::move(reason)});
  }

  /// Whether its want of memory is the host's. Any other backend would get round a limit, and
  /// `reference` takes whatever the system promises, even what would get the process killed.
  [[nodiscard]] bool speaks_for_host(const Device& device) const {
    const std::span<Device* const> chain = route_.chain();
    const Device* reference = &route_.host().preferences().reference();
    return !device.has_own_memory() &&
           (device.memory_limit() != 0 ||
            std::all_of(std::ranges::find(chain, &device) + 1, chain.end(),
                        [&](const Device* later) { return later == reference; }));
  }

  bool run(Device& device, const Call& call) {
    try {
      std::string reason = launch(device, call, op(), damage_);
      if (reason.empty()) {
        return true;
      }
      pass(device, std::move(reason));
    } catch (const Error& error) {
      const bool is_final = error.kind() == ErrorKind::out_of_memory && speaks_for_host(device);
      if (damage_ == Damage::fatal || is_final || forbids_fallback() ||
          &device == route_.chain().back()) {
        throw;
      }
      ++failures_;
      pass(device, fmt::format("failed ({})", error.what()));
    }
    for (const View& output : call.in_place ? std::span<const View>{} : call.outputs) {
      output.storage->discard();
    }
    return false;
  }

  [[nodiscard]] std::string why_passed() const {
    std::string text;
    for (const CallRecord::Passed& passed : passed_) {
      text += fmt::format("{}{} {}", text.empty() ? "" : "; ", passed.backend, passed.reason);
    }
    return text.empty() ? "no plugin is installed for it" : text;
  }

  void count_fallback(Device& device) const {
    device.counters.fallbacks.add();
    for (const Label& label : job_.labels) {
      route_.host().reporter().fell_back(
          {std::string(label.called()), device.backend(), why_passed()},
          absences_ != 0 && absences_ == passed_.size());
    }
  }

  void report(Device& device, const Call& call, Trace::Time start) const {
    Reporter& reporter = route_.host().reporter();
    const bool fallback = has_failed() || route_.is_fallback(device);
    device.counters.calls[call.slot].add();
    if (job_.labels.size() > 1) {
      device.counters.fused_ops.add(std::ssize(job_.labels) - 1);
    }
    if (fallback) {
      count_fallback(device);
    }
    if (reporter.is_observed()) {
      CallRecord record{.slot = std::string(kernel_slots[call.slot].name),
                        .dtype = call.outputs.front().dtype,
                        .shape = call.outputs.front().shape,
                        .backend = device.backend(),
                        .device = device.name(),
                        .reason = fallback ? "fallback: " + why_passed() : route_.reason(device),
                        .passed = passed_,
                        .fallback = fallback};
      for (const Label& label : job_.labels) {
        record.ops.push_back(label.text());
      }
      std::ranges::move(route_.untried(device), std::back_inserter(record.passed));
      reporter.tell(record, device.trace(), start);
    }
  }

  const Route& route_;
  const Job& job_;
  std::vector<CallRecord::Passed> passed_;
  std::size_t failures_ = 0;
  std::size_t absences_ = 0;  ///< Those of `passed_` that are unavailable.
  Damage damage_ = Damage::none;
};

bool go_down(Walk& walk, const Route& route) {
  for (Device* device : route.chain()) {
    const bool had_failed = walk.has_failed();
    if (walk.attempt(*device)) {
      return true;
    }
    // A device that has just failed is not given the same work in pieces.
    if (walk.can_lower(*device) && had_failed == walk.has_failed()) {
      walk.note_lowering(*device);
      return false;
    }
  }
  walk.give_up();
}

}  // namespace

Device& choose(const Route& route, const Job& job) {
  Walk walk(route, job);
  for (Device* device : route.chain()) {
    if (walk.offer(*device) != nullptr) {
      walk.enforce_policy(*device);
      return *device;
    }
  }
  walk.give_up();
}

bool dispatch(const Route& route, const Job& job) {
  Walk walk(route, job);
  return spoiling_on_failure(*job.forms.front().outputs.front().storage, walk.damage(),
                             [&] { return go_down(walk, route); });
}

}  // namespace tenon::core
