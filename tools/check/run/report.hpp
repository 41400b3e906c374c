// The process that watches the worker, and what it learns.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "run/journal.hpp"

namespace tenon::check {

struct Tally {
  int passed = 0;
  int failed = 0;
  int fell_back = 0;
  int needed_no_kernel = 0;
};

struct Failure {
  Step step;
  std::string reason;
};

struct Report {
  std::string backend;
  std::string device;
  std::string path;
  std::vector<std::string> ops;                                ///< In the order of the run.
  std::map<std::pair<std::string, std::string>, Tally> cells;  ///< By op and dtype.
  Tally total;
  std::map<std::string, int> kernels;    ///< Each that it has, and the passed cases that ran it.
  std::map<std::string, int> fallbacks;  ///< Cases, by the host's reason.
  std::vector<Failure> failures;         ///< The smallest for each op and dtype.
  std::vector<std::string> unchecked;    ///< Slots that could not be tried, with the reasons.
  bool is_complete = false;              ///< No crash or the like cut the run short.

  [[nodiscard]] bool is_success() const {
    return is_complete && failures.empty() && total.passed > 0;
  }
};

/// Runs the command of a worker, with its progress on standard error. Throws the Error that kept it
/// from starting.
Report supervise(const std::vector<std::string>& command);

}  // namespace tenon::check
