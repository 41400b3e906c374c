// A child process whose standard output is a pipe.
#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "platform/windows/system.hpp"

namespace tenon::platform {

/// The words, quoted so that a program's C library splits them again.
std::string command_line(const std::vector<std::string>& words);

/// The child, and any that it starts, end with this object or with this process.
class Child {
 public:
  enum class Errors { discarded, shown };

  /// `words[0]` is the program's file. Throws std::system_error.
  Child(const std::vector<std::string>& words, Errors errors);

  /// Waits for some output. Empty once there can be no more.
  [[nodiscard]] std::string read() const;
  /// Whether `read` has something without waiting.
  [[nodiscard]] bool has_output() const;

  [[nodiscard]] bool ends_within(std::chrono::milliseconds limit) const;
  void kill() const;
  /// Waits for the end.
  [[nodiscard]] DWORD status() const;

 private:
  Handle output_;
  Handle job_;
  Handle process_;
};

/// Such as "exited with status 3" or "crashed (access violation)".
std::string ending_of(DWORD status);

}  // namespace tenon::platform
