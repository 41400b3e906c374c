#include "run/examiner.hpp"

#include <fmt/core.h>

#include <future>
#include <latch>
#include <tenon/error.hpp>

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

Finding Examiner::attempt(const Case& example, const Mode& mode,
                          std::shared_ptr<const Expectation> known) {
  inspector_.set_mode(mode);
  const Outcome outcome = run_to_end(example);
  const Observations seen = inspector_.take();
  device_lost_ = device_lost_ || seen.device_lost;
  if (!seen.breach.empty()) {
    return {Verdict::failed, seen.breach};
  }
  if (outcome.fell_back) {
    return {Verdict::fell_back, fallback_reason(outcome.error.value_or(""))};
  }
  if (known == nullptr) {
    known = std::make_shared<Expectation>(example, subject_.oracle);
  }
  if (const std::string difference = known->mismatch(outcome); !difference.empty()) {
    return {Verdict::failed, difference};
  }
  return {seen.kernels.any() ? Verdict::passed : Verdict::needed_no_kernel, "", seen.kernels,
          known};
}

Finding Examiner::judge(const Case& example) {
  Finding finding = attempt(example, {.fenced = true}, nullptr);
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
  if (device_lost_ || run(example, subject_.oracle).error.has_value() != example.throws) {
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
  std::latch start(racing_threads);
  // Each thread begins at another case, so that shared state gets different values.
  const auto work = [&](std::size_t first) -> std::string {
    start.arrive_and_wait();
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
