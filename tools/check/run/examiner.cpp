#include "run/examiner.hpp"

#include <fmt/core.h>

#include <atomic>
#include <future>
#include <tenon/error.hpp>
#include <thread>

#include "contract/leaks.hpp"

namespace tenon::check {
namespace {

constexpr std::size_t racing_threads = 3;

/// From "op: policy: reason", so that cases can be counted by their reason.
std::string fallback_reason(std::string message) {
  for (int part = 0; part < 2; ++part) {
    if (const std::size_t colon = message.find(": "); colon != std::string::npos) {
      message.erase(0, colon + 2);
    }
  }
  return message;
}

/// Nothing if there is an outcome to compare.
std::optional<Finding> verdict_without_result(const Case& example, const Outcome& outcome,
                                              const Observations& seen) {
  if (!seen.breach.empty()) {
    return Finding{Verdict::failed, seen.breach};
  }
  if (seen.shape_refused) {
    return Finding{Verdict::needed_no_kernel};
  }
  // No backend can take over a plugin's own op, so the host's error is of another type.
  const bool was_passed_on = !example.has_reference && outcome.error && seen.kernels.none();
  if (outcome.fell_back || was_passed_on) {
    return Finding{Verdict::fell_back, fallback_reason(outcome.error.value_or(""))};
  }
  if (!example.has_reference && outcome.error) {
    return Finding{Verdict::failed, *outcome.error};
  }
  return {};
}

/// A kernel that the host prefers to another that the plugin also has for the case.
std::optional<tenon_slot> shadowing(const tenon_plugin& table, const Case& example,
                                    const core::SlotSet& used) {
  if (used[TENON_SLOT_MAP] && table.abs != nullptr && example.op() == "abs") {
    return TENON_SLOT_MAP;
  }
  for (const tenon_slot slot : {TENON_SLOT_REDUCE, TENON_SLOT_COPY}) {
    if (used[slot] && table.map != nullptr) {
      return slot;
    }
  }
  return {};
}

}  // namespace

Outcome Examiner::run_to_end(const Case& example) {
  Outcome outcome = run(example, subject_.runtime);
  if (const auto waited = tenon::attempt([&] { subject_.runtime.synchronize(); }); !waited) {
    inspector_.note_breach(waited.error().what());
    device_lost_ = device_lost_ || waited.error().kind() == ErrorKind::device_lost;
  }
  return outcome;
}

Observations Examiner::take_observations() {
  Observations seen = inspector_.take();
  device_lost_ = device_lost_ || seen.device_lost;
  return seen;
}

Finding Examiner::attempt(const Case& example, const Mode& mode,
                          std::shared_ptr<const Expectation> known) {
  inspector_.set_mode(mode);
  const Outcome outcome = run_to_end(example);
  const Observations seen = take_observations();
  if (const auto ended = verdict_without_result(example, outcome, seen)) {
    return *ended;
  }
  if (known == nullptr) {
    known = std::make_shared<Expectation>(example, subject_.oracle);
  }
  if (const std::string difference = known->mismatch(outcome); !difference.empty()) {
    return {Verdict::failed, difference, {}, known};
  }
  return {seen.kernels.any() ? Verdict::passed : Verdict::needed_no_kernel, "", seen.kernels,
          known};
}

Finding Examiner::judge(const Case& example) {
  return example.has_reference ? judge_against(example, nullptr) : judge_without_reference(example);
}

Finding Examiner::judge_without_reference(const Case& example) {
  Case dense = example;
  for (Input& input : dense.inputs) {
    input = input.made_dense();
  }
  inspector_.set_mode({.fenced = true, .pattern = std::byte{0}});
  const Outcome standard = run_to_end(dense);
  if (const auto ended = verdict_without_result(example, standard, take_observations())) {
    return *ended;
  }
  Finding finding =
      judge_against(example, std::make_shared<Expectation>(example, subject_.oracle, standard));
  if (finding.verdict == Verdict::failed && finding.expectation != nullptr) {
    finding.detail +=
        " (it is compared with itself: on dense inputs, with zeros in its output and around its "
        "operands)";
  }
  return finding;
}

Finding Examiner::judge_against(const Case& example, std::shared_ptr<const Expectation> known) {
  Finding finding = attempt(example, {.fenced = true}, std::move(known));
  if (finding.verdict == Verdict::failed || finding.verdict == Verdict::needed_no_kernel) {
    return finding;
  }
  // Guards move the operands, so a kernel that minds their offsets may take only this run.
  const bool was_fenced = finding.verdict == Verdict::passed;
  finding = attempt(example, {}, finding.expectation);
  if (finding.verdict != Verdict::passed) {
    if (finding.verdict == Verdict::failed && was_fenced) {
      finding.detail += " (it passed when each kernel ran alone, on copies of its operands)";
    }
    return finding;
  }
  if (const auto hidden = shadowing(inspector_.device().table, example, finding.kernels)) {
    Finding other = attempt(example, {.fenced = true, .hidden = hidden}, finding.expectation);
    if (other.verdict == Verdict::failed) {
      other.detail += fmt::format(" (with the {} kernel hidden)", kernel_slots[*hidden].name);
      return other;
    }
    finding.kernels |= other.kernels;
  }
  return finding;
}

std::string Examiner::failure(const Case& example) {
  if (device_lost_ || (example.has_reference &&
                       run(example, subject_.oracle).error.has_value() != example.throws)) {
    return {};
  }
  const auto finding = tenon::attempt([&] { return judge(example); });
  return finding && finding.value().verdict == Verdict::failed ? finding.value().detail : "";
}

std::string Examiner::leak(const Case& example, bool thorough) {
  inspector_.set_mode({});
  const std::string found =
      find_leak(inspector_.device(), [&] { run_to_end(example); }, thorough ? 16 : 1);
  const std::string breach = inspector_.take().breach;
  return breach.empty() ? found : breach;
}

std::string Examiner::race(std::span<const Proven> cases) {
  inspector_.set_mode({.together = true});
  // Not a std::latch, which in g++ 12 loses wake-ups on a system without futexes.
  std::atomic<std::size_t> arrived = 0;
  // Each thread begins at another case, so that shared state gets different values.
  const auto work = [&](std::size_t first) -> std::string {
    for (++arrived; arrived < racing_threads;) {
      std::this_thread::yield();
    }
    for (std::size_t i = 0; i < cases.size(); ++i) {
      const Proven& proven = cases[(first + i) % cases.size()];
      const std::string wrong = proven.expectation->mismatch(run_to_end(*proven.example));
      if (!wrong.empty()) {
        return proven.example->describe() + ": " + wrong;
      }
    }
    return {};
  };
  std::vector<std::future<std::string>> threads;
  threads.reserve(racing_threads);
  for (std::size_t first = 0; first < racing_threads; ++first) {
    threads.push_back(std::async(std::launch::async, work, first));
  }
  std::string failure;
  for (std::future<std::string>& thread : threads) {
    const std::string wrong = thread.get();
    failure = failure.empty() ? wrong : failure;
  }
  const std::string breach = inspector_.take().breach;
  return breach.empty() ? failure : breach;
}

}  // namespace tenon::check
