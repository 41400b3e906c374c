// A runtime, made current, whose messages and kernel calls are kept for a test to look at.
#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "support/support.hpp"

namespace tenon::test {

using Strings = std::vector<std::string>;
using Doubles = std::vector<double>;

class Watched {
 public:
  /// `doubles` names folders of tests/doubles to search beside the real plugins.
  explicit Watched(const std::string& yaml = "", const Strings& doubles = {})
      : runtime(configure(yaml, doubles)), scope_(use(runtime)) {
    runtime.observe([this](const CallRecord& call) { calls.push_back(call); });
  }
  ~Watched() { runtime.observe({}); }
  Watched(const Watched&) = delete;
  Watched& operator=(const Watched&) = delete;

  /// "backend slot" for each call since this was last asked.
  Strings ran() {
    Strings all;
    for (const CallRecord& call : std::exchange(calls, {})) {
      all.push_back(call.backend + " " + call.slot);
    }
    return all;
  }

  [[nodiscard]] BackendStats stats(const std::string& backend) const {
    return runtime.stats().backends.at(backend);
  }
  [[nodiscard]] std::int64_t logged(const std::string& message) const {
    return std::ranges::count(*debug, message);
  }

  std::shared_ptr<Strings> warnings = std::make_shared<Strings>();
  std::shared_ptr<Strings> debug = std::make_shared<Strings>();
  std::vector<CallRecord> calls;
  Runtime runtime;

 private:
  Config configure(const std::string& yaml, const Strings& doubles) {
    Config config = Config::parse(yaml);
    config.probe = false;
    for (const std::string& name : doubles) {
      config.plugin_paths.push_back(TENON_BUILD_DIR "/tests/doubles/" + name);
    }
    config.log = [loud = warnings, quiet = debug](LogLevel level, std::string_view message) {
      (level >= LogLevel::warning ? loud : quiet)->emplace_back(message);
    };
    return config;
  }

  Use scope_;
};

/// 0, 1, 2, ... as float64, made without a kernel.
inline Tensor counting(const Shape& shape) {
  std::int64_t count = 1;
  for (const std::int64_t length : shape) {
    count *= length;
  }
  Doubles values(count);
  std::ranges::generate(values, [next = 0.0]() mutable { return next++; });
  return from_vec(values, shape);
}

/// Changes an element through the tensor's own memory.
inline void poke(const Tensor& x, std::int64_t offset, double value) {
  const HostAccess loan = x.access();
  loan.data<double>()[offset] = value;
}

inline Doubles values(const Tensor& x) { return x.to_vec<double>(); }

}  // namespace tenon::test
