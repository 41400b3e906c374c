#include "run/worker.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <tenon/error.hpp>

#include "cases/shrink.hpp"
#include "contract/memory.hpp"
#include "contract/sharing.hpp"
#include "run/examiner.hpp"
#include "run/plan.hpp"
#include "run/unknown_names.hpp"

namespace tenon::check {
namespace {

constexpr std::size_t most_in_race = 6;

std::string names_of(const core::SlotSet& slots) {
  std::string text;
  for (std::size_t slot = 0; slot < slots.size(); ++slot) {
    if (slots[slot]) {
      text.append(text.empty() ? "" : " ").append(kernel_slots[slot].name);
    }
  }
  return text;
}

/// From the smallest to the largest.
std::vector<Proven> spread(const std::vector<Proven>& cases) {
  const std::size_t count = std::min(cases.size(), most_in_race);
  std::vector<Proven> some;
  for (std::size_t i = 1; i <= count; ++i) {
    some.push_back(cases[(i * cases.size() / count) - 1]);
  }
  return some;
}

bool may_flush(const Config& config) {
  const auto found = config.params.find("allow_flush_denormals");
  std::string word = found != config.params.end() ? found->second : "";
  std::ranges::transform(word, word.begin(), [](unsigned char c) { return std::tolower(c); });
  return word == "true" || word == "yes" || word == "on";
}

class Worker {
 public:
  Worker(const Request& request, const Subject& subject, Journal& journal)
      : request_(request), subject_(subject), journal_(journal), examiner_(subject) {}

  /// Returns whether it came to the end.
  bool run() {
    const std::vector<Batch> plan = plan_for(request_, device_);
    core::SlotSet kernels;
    for (std::size_t slot = 0; slot < kernels.size(); ++slot) {
      kernels[slot] = device_.table.*kernel_slots[slot].kernel != nullptr;
    }
    journal_.write(Event::subject, {subject_.name, device_.declared.summary.device, subject_.path,
                                    std::to_string(plan.size()), names_of(kernels)});
    for (const std::string& name : unknown_names(device_.declared.summary.json)) {
      journal_.write(Event::unchecked, {name + " in the capabilities, which is an unknown name"});
    }
    const auto share = [&] {
      for (const std::string& what : check_sharing(device_)) {
        journal_.write(Event::unchecked, {what});
      }
    };
    return has_kept_contract() &&
           run_step("allocating and copying memory", [&] { check_memory(device_); }) &&
           run_step("sharing memory and ordering queues", share) &&
           std::ranges::all_of(plan, [&](const Batch& batch) { return run(batch); });
  }

 private:
  /// How one op has fared in a batch.
  struct Record {
    std::vector<Proven> passed;
    bool has_failed = false;
  };

  /// Reports a breach since the last look, such as a logged error, as the present step's.
  bool has_kept_contract() {
    const std::string breach = Inspector::instance().take().breach;
    if (!breach.empty()) {
      journal_.write(Event::failure, {breach});
    }
    return breach.empty();
  }

  bool run_step(const std::string& description, const std::function<void()>& check) {
    journal_.begin({.description = description});
    if (const auto checked = attempt(check); !checked) {
      Inspector::instance().note_breach(checked.error().what());
    }
    return has_kept_contract();
  }

  bool run(const Batch& batch) {
    journal_.write(Event::batch, {batch.name});
    std::vector<Case> cases = batch.cases();
    if (may_flush(subject_.runtime.config())) {
      std::ranges::for_each(cases, &Case::allow_flushing);
    }
    const bool only_one = request_.only_case != request_.only_batch();
    std::map<std::string, Record> records;
    for (std::size_t number = 0; number < cases.size(); ++number) {
      const std::string id = batch.name + "/" + std::to_string(number);
      const Case& example = cases[number];
      if (std::ranges::count(batch.ops, example.op()) > 0 &&
          (!only_one || id == request_.only_case)) {
        examine(example, batch.dtype, id, records[example.op()]);
      }
      if (examiner_.device_is_lost()) {
        return false;
      }
    }
    for (const auto& [op, record] : records) {
      if (!only_one && !record.has_failed && !record.passed.empty()) {
        journal_.begin(
            {op, std::string(name(batch.dtype)), batch.name, op + " on several threads at once"});
        if (const std::string wrong = examiner_.race(spread(record.passed)); !wrong.empty()) {
          journal_.write(Event::failure, {wrong});
        }
      }
    }
    return true;
  }

  void examine(const Case& example, DType dtype, const std::string& id, Record& record) {
    const auto announce = [&](const Case& next) {
      journal_.begin({example.op(), std::string(name(dtype)), id, next.describe()});
    };
    announce(example);
    Finding finding = examiner_.judge(example);
    if (finding.verdict == Verdict::failed && !record.has_failed) {
      const Case smallest = shrink(example, [&](const Case& candidate) {
        announce(candidate);
        const std::string wrong = examiner_.failure(candidate);
        finding.detail = wrong.empty() ? finding.detail : wrong;
        return !wrong.empty();
      });
      announce(smallest);
    } else if (finding.verdict == Verdict::passed && !record.has_failed) {
      finding.detail = examiner_.leak(example, record.passed.empty());
      finding.verdict = finding.detail.empty() ? Verdict::passed : Verdict::failed;
      record.passed.push_back({&example, finding.expectation});
    }
    record.has_failed = record.has_failed || finding.verdict == Verdict::failed;
    journal_.write(Event::verdict, {std::to_string(static_cast<int>(finding.verdict)),
                                    finding.detail, names_of(finding.kernels)});
  }

  const Request& request_;
  const Subject& subject_;
  Journal& journal_;
  Examiner examiner_;
  const Device& device_ = Inspector::instance().device();
};

}  // namespace

void work(const Request& request, const Config& config) {
  Journal journal{std::chrono::seconds(request.timeout)};
  bool is_complete = false;
  try {
    journal.begin({.description = "finding the plugin by name, which opens every installed one"});
    const Location location = find_subject(request, config);
    journal.begin({.description = "loading and opening the plugin"});
    const Subject subject = open_subject(location, request, config);
    is_complete = Worker(request, subject, journal).run();
    journal.begin({.description = "closing the plugin"});
  } catch (const Error& error) {
    journal.write(Event::error, {std::to_string(static_cast<int>(error.kind())), error.what()});
  }
  if (const std::string breach = Inspector::instance().take().breach; !breach.empty()) {
    journal.write(Event::failure, {breach});
  }
  journal.write(Event::finished, {is_complete ? "all" : "some"});
}

}  // namespace tenon::check
