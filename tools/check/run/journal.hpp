// What the process that runs a plugin tells the one that reports. Each step is announced before it
// starts, so that a crash can be laid at its door.
#pragma once

#include <chrono>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace tenon::check {

enum class Verdict { passed, failed, fell_back, needed_no_kernel };

/// The op, the dtype and the id are empty for a step such as loading.
struct Step {
  std::string op;
  std::string dtype;
  std::string id;  ///< For `--case`.
  std::string description;
};

/// With the fields that follow each.
enum class Event : char {
  subject = 's',    ///< name, device, path, number of batches, the kernels that it has
  batch = 'b',      ///< name
  step = '>',       ///< op, dtype, what `--case` would repeat it, description
  verdict = '=',    ///< verdict, detail, the kernels that ran
  failure = '!',    ///< detail, for a step that is not a case
  unchecked = 'u',  ///< what could not be checked, and why
  hung = 'h',       ///< seconds
  error = 'e',      ///< ErrorKind, message: the check cannot start
  finished = '.',   ///< whether every batch has run
};

/// Writes events to standard output. If none comes in time, it reports a hang and ends the process,
/// even once this is destroyed: a plugin may hang at exit.
class Journal {
 public:
  /// `patience` is for a step that runs an op. All else, such as starting a driver, gets a minute
  /// at least.
  explicit Journal(std::chrono::seconds patience);
  void begin(const Step& step);
  void write(Event event, std::initializer_list<std::string> fields);

 private:
  class Clock;
  std::chrono::seconds case_patience_;
  std::chrono::seconds other_patience_;
  std::shared_ptr<Clock> clock_;
};

/// A line of the worker's output.
struct Entry {
  explicit Entry(const std::string& line);

  std::string stray;  ///< What the plugin printed.
  Event event{};
  std::vector<std::string> fields;  ///< Empty if the line has no event.
};

}  // namespace tenon::check
