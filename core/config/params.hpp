// The keys under `params` that every backend has.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace tenon::core {

inline constexpr std::array<std::string_view, 5> common_params{
    "device", "threads", "memory_limit", "allow_tf32", "allow_flush_denormals"};

/// Those of QPhase's own backends. They are accepted and change nothing.
inline constexpr std::array<std::string_view, 5> qphase_params{
    "float_dtype", "optimize_einsum", "enable_cache", "fast_math", "enable_grad"};

/// "cuda:1", "cuda" or "1", taken apart.
struct DeviceName {
  std::string prefix;  ///< In lower case. May be empty.
  std::optional<int> index;
};

/// Throws ConfigError.
DeviceName read_device(std::string_view text);

struct CommonParams {
  std::optional<int> device;  ///< From 1, "cuda:1" or the like; "cpu" and "cuda" name no index.
  int threads = 1;            ///< If unset, the cores that affinity and CPU quota allow.
  std::uint64_t memory_limit = 0;  ///< From "4GiB" or the like. 0 if unset.
  std::uint32_t flags = 0;         ///< TENON_ALLOW_*
};

/// Throws a ConfigError that does not name the key, if it is one of those and its value is wrong.
void check_common_param(std::string_view key, std::string_view text);

/// Throws ConfigError.
CommonParams read_common_params(const std::map<std::string, std::string>& params);

}  // namespace tenon::core
