#include "run/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <sstream>
#include <tenon/error.hpp>

#include "run/system.hpp"

namespace tenon::check {
namespace {

/// One line that changes on a terminal, and elsewhere a line for each tenth of the work.
class Progress {
 public:
  void start(int batches) { total_ = batches; }

  void advance(const std::string& batch, const Tally& so_far) {
    const bool is_new_tenth = done_ == 0 || done_ * 10 / total_ != (done_ - 1) * 10 / total_;
    ++done_;
    if (is_terminal_ || is_new_tenth) {
      clear();
      fmt::print(stderr, "[{}/{}] {}; {} passed, {} failed{}", done_, total_, batch, so_far.passed,
                 so_far.failed, is_terminal_ ? "" : "\n");
    }
  }

  void clear() const { fmt::print(stderr, "{}", is_terminal_ ? "\r\x1b[K" : ""); }

 private:
  bool is_terminal_ = errors_go_to_terminal();
  int total_ = 1;
  int done_ = 0;
};

class Listener {
 public:
  void hear(const Entry& entry) {
    if (!entry.stray.empty()) {
      progress_.clear();
      fmt::print(stderr, "{}\n", entry.stray);
    }
    if (!entry.fields.empty()) {
      take(entry.event, entry.fields);
    }
  }

  Report finish(const std::string& ending) {
    progress_.clear();
    if (error_) {
      throw Error(*error_);
    }
    if (!hang_.empty()) {
      stop("it hung for " + hang_ + " s");
    } else if (!has_finished_ || !ending.empty()) {
      stop("it " + (ending.empty() ? "exited" : ending));
    }
    return report_;
  }

 private:
  void take(Event event, const std::vector<std::string>& fields) {
    switch (event) {
      case Event::subject:
        report_.backend = fields.at(0);
        report_.device = fields.at(1);
        report_.path = fields.at(2);
        progress_.start(std::stoi(fields.at(3)));
        count_kernels(fields.at(4), 0);
        break;
      case Event::batch:
        progress_.advance(fields.at(0), report_.total);
        break;
      case Event::step:
        step_ = {fields.at(0), fields.at(1), fields.at(2), fields.at(3)};
        break;
      case Event::verdict:
        judge(static_cast<Verdict>(std::stoi(fields.at(0))), fields.at(1), fields.at(2));
        break;
      case Event::failure:
        fail(fields.at(0));
        break;
      case Event::unchecked:
        report_.unchecked.push_back(fields.at(0));
        break;
      case Event::hung:
        hang_ = fields.at(0);
        break;
      case Event::error:
        error_.emplace(static_cast<ErrorKind>(std::stoi(fields.at(0))), fields.at(1));
        break;
      case Event::finished:
        has_finished_ = true;
        report_.is_complete = fields.at(0) == "all";
        break;
    }
  }

  void judge(Verdict verdict, const std::string& detail, const std::string& kernels) {
    switch (verdict) {
      case Verdict::passed:
        count(&Tally::passed);
        count_kernels(kernels, 1);
        break;
      case Verdict::failed:
        fail(detail);
        break;
      case Verdict::fell_back:
        count(&Tally::fell_back);
        ++report_.fallbacks[detail];
        break;
      case Verdict::needed_no_kernel:
        count(&Tally::needed_no_kernel);
        break;
    }
  }

  /// Returns the count for the present op and dtype.
  int count(int Tally::* kind) {
    ++(report_.total.*kind);
    if (step_.op.empty()) {
      return 1;
    }
    if (std::ranges::count(report_.ops, step_.op) == 0) {
      report_.ops.push_back(step_.op);
    }
    return ++(report_.cells[{step_.op, step_.dtype}].*kind);
  }

  void count_kernels(const std::string& names, int cases) {
    std::istringstream words(names);
    for (std::string kernel; words >> kernel;) {
      report_.kernels[kernel] += cases;
    }
  }

  void fail(const std::string& reason) {
    if (count(&Tally::failed) == 1) {
      report_.failures.push_back({step_, reason});
    }
  }

  /// This failure leads the list, as it hides whatever would have come after it.
  void stop(const std::string& reason) {
    count(&Tally::failed);
    report_.failures.insert(report_.failures.begin(), {step_, reason});
    report_.is_complete = false;
  }

  Report report_;
  Progress progress_;
  Step step_{.description = "starting"};
  std::optional<Error> error_;
  std::string hang_;
  bool has_finished_ = false;
};

}  // namespace

Report supervise(const std::vector<std::string>& command) {
  Listener listener;
  const std::string ending =
      run_program(command, [&](const std::string& line) { listener.hear(Entry(line)); });
  return listener.finish(ending);
}

}  // namespace tenon::check
