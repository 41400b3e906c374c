// The keys under `params` that every backend has.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace tenon::core {

struct CommonParams {
  std::optional<int> device;  ///< From 1, "cuda:1" or the like; "cpu" and "cuda" name no index.
  int threads = 1;            ///< If unset, the cores that affinity and CPU quota allow.
  std::uint64_t memory_limit = 0;  ///< From "4GiB" or the like. 0 if unset.
};

/// Throws ConfigError.
CommonParams read_common_params(const std::map<std::string, std::string>& params);

}  // namespace tenon::core
