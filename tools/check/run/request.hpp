// What to check.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tenon::check {

struct Shard {
  std::size_t number = 1;  ///< From 1 to `count`.
  std::size_t count = 1;
};

/// From "I/N", or all for an empty text. Nothing if it is malformed or out of range.
std::optional<Shard> parse_shard(std::string_view text);

/// An empty field selects everything.
struct Request {
  std::string target;               ///< A backend, a device or a file. Empty: the configured one.
  std::vector<std::string> params;  ///< Each is KEY=VALUE.
  std::vector<std::string> ops;
  std::vector<std::string> dtypes;
  std::string only_case;  ///< A batch's name, or that and a case's number: "sin/float32/4".
  std::string shard;      ///< "I/N": of the selected batches, every Nth from the Ith on.
  std::uint64_t seed = 0;
  int timeout = 60;  ///< In seconds, for one case.

  /// `only_case` without a number.
  [[nodiscard]] std::string only_batch() const {
    return only_case.substr(0, only_case.find('/', only_case.find('/') + 1));
  }
};

}  // namespace tenon::check
