// Values from their text. Each throws a ConfigError that says what was expected, but not where.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <tenon/error.hpp>

#include "support/text.hpp"

namespace tenon::core {

/// Indexed by FallbackPolicy.
inline constexpr std::array<std::string_view, 3> policy_names{"allow", "warn", "error"};

bool read_bool(std::string_view text);

/// Takes 10000, 10_000 and 1e4.
std::int64_t read_integer(std::string_view text, std::int64_t least,
                          std::int64_t most = std::numeric_limits<std::int64_t>::max());

/// Takes 4096, 512MB and 1.5 GiB.
std::uint64_t read_bytes(std::string_view text);

/// Runs `read`, and puts the origin and the key before the message of its ConfigError.
template <class Read>
void located(const std::string& origin, const std::string& key, const Read& read) {
  try {
    read();
  } catch (const ConfigError& error) {
    throw ConfigError(origin + ": " + printable(key, 200) + ": " + error.what());
  }
}

}  // namespace tenon::core
