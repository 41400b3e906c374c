// A timeline in the Trace Event Format, which Perfetto opens.
#pragma once

#include <chrono>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <tenon/config.hpp>

namespace tenon::core {

/// The file is whole after every event, since a runtime need never be destroyed.
class Trace {
 public:
  using Time = std::chrono::steady_clock::time_point;

  struct Argument {
    std::string_view name;
    std::string_view value;
    bool is_number = false;
  };

  /// Work on this thread that has just ended.
  struct Event {
    std::string_view category;
    std::string_view name;
    std::string_view backend;
    Time start;
    std::initializer_list<Argument> arguments = {};
  };

  /// Starts `config.trace_file` afresh, unless a living runtime writes to it. Throws ConfigError.
  explicit Trace(const Config& config);

  static Time now() { return std::chrono::steady_clock::now(); }
  /// Reads the clock only if there is a trace.
  static Time start(const Trace* trace) { return trace != nullptr ? now() : Time(); }

  void add(const Event& event) noexcept;

 private:
  class File;

  const Config& config_;
  std::shared_ptr<File> file_;
};

}  // namespace tenon::core
