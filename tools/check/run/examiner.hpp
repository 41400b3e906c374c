// The verdict on one case.
#pragma once

#include <memory>
#include <span>

#include "cases/compare.hpp"
#include "contract/inspector.hpp"
#include "run/journal.hpp"
#include "run/subject.hpp"

namespace tenon::check {

struct Finding {
  Verdict verdict = Verdict::passed;
  std::string detail;  ///< Why it failed or fell back.
  core::SlotSet kernels;
  std::shared_ptr<const Expectation> expectation;
};

/// A case that has passed alone.
struct Proven {
  const Case* example;
  std::shared_ptr<const Expectation> expectation;
};

class Examiner {
 public:
  explicit Examiner(const Subject& subject) : subject_(subject) {}

  /// Runs it between guards, then plainly, then on any kernel that the first ones took the place
  /// of.
  Finding judge(const Case& example);
  /// How the plugin gets it wrong; empty if it does not, or if the case is not a valid call.
  std::string failure(const Case& example);
  /// Empty if there is none. Without `thorough`, the allocator's own caches may hide a small one.
  std::string leak(const Case& example, bool thorough);
  /// Runs the cases on several threads at once. Describes a failure; empty if there is none.
  std::string race(std::span<const Proven> cases);

  [[nodiscard]] bool device_is_lost() const { return device_lost_; }

 private:
  Finding judge_against(const Case& example, std::shared_ptr<const Expectation> known);
  /// The standard is then its own result from dense inputs, among zeros instead of the pattern.
  Finding judge_without_reference(const Case& example);
  Outcome run_to_end(const Case& example);
  Observations take_observations();
  Finding attempt(const Case& example, const Mode& mode, std::shared_ptr<const Expectation> known);

  const Subject& subject_;
  Inspector& inspector_ = Inspector::instance();
  std::atomic<bool> device_lost_ = false;
};

}  // namespace tenon::check
