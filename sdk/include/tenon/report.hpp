// What a runtime says about its plugins, and about what ran where.
#pragma once

#include <tenon/export.h>

#include <cstdint>
#include <map>
#include <string>
#include <tenon/dtype.hpp>
#include <tenon/shape.hpp>
#include <tenon/spare.hpp>
#include <vector>

namespace tenon {

/// BackendBase's capability keys. `json` is the whole object, with the defaults of plugin.h.
struct Capabilities {
  std::string device;
  bool optimized_contractions = false;
  bool supports_complex_view = true;
  bool real_imag_split = true;
  bool stack = true;
  bool to_device = true;
  bool software = false;
  std::vector<DType> dtypes;
  std::string json;
  Spare spare = {};
};

struct DeviceInfo {
  std::string name;
  Capabilities capabilities;
  Spare spare = {};
};

enum class PluginStatus {
  ready,
  unavailable,  ///< It loaded, but has no device that works here.
  rejected,     ///< The file is not a usable plugin.
};

constexpr const char* name(PluginStatus status) {
  if (status == PluginStatus::ready) {
    return "ready";
  }
  return status == PluginStatus::unavailable ? "unavailable" : "rejected";
}

struct PluginInfo {
  std::string name;
  std::string path;  ///< Empty for a linked table, and for the built-in `reference`.
  std::string description;
  int priority = 0;
  PluginStatus status = PluginStatus::ready;
  std::string reason;
  std::vector<DeviceInfo> devices;
  std::vector<std::string> named_ops;
  Spare spare = {};
};

/// One kernel call.
struct CallRecord {
  /// A backend that was ahead in the chain, and why it did not run the call.
  struct Passed {
    std::string backend;
    std::string reason;
  };

  /// The function that was called; for a fused program all of them, in order.
  std::vector<std::string> ops;
  std::string slot;  ///< The plugin's kernel that served it, such as "map".
  DType dtype = float64;
  Shape shape;  ///< The kernel's output's, in which a reduced axis has length 1.
  std::string backend;
  std::string device;
  std::string reason;  ///< The rule that chose the backend.
  std::vector<Passed> passed;
  bool fallback = false;
  Spare spare = {};
};

struct BackendStats {
  std::int64_t calls = 0;      ///< Kernel calls that ran here.
  std::int64_t fused_ops = 0;  ///< Ops that shared another's pass over memory.
  std::int64_t fallbacks = 0;  ///< Those of `calls` that ran here as a fallback.
  std::int64_t transfers = 0;  ///< Copies to or from this backend's own memory.
  std::int64_t transferred_bytes = 0;
  std::int64_t allocations = 0;  ///< Of tensors, other than tiny ones.
  std::int64_t allocated_bytes = 0;
  // As the plugin reports them, with its working memory. Resetting leaves these alone.
  std::int64_t bytes_in_use = 0;
  std::int64_t bytes_peak = 0;
  std::int64_t bytes_pooled = 0;
  std::int64_t system_allocations = 0;  ///< Those that its pool could not serve.
  std::int64_t dispatches = 0;          ///< Kernels that it has launched on its device.
  std::int64_t submissions = 0;         ///< Batches of work that it has handed to a driver.
  std::int64_t compilations = 0;        ///< Kernels that no cache had.
  /// `calls`, by the plugin's kernel that served them: "map", "fft", "eigh", ...
  std::map<std::string, std::int64_t> kernels;
  Spare spare = {};
};

struct FallbackStats {
  std::string op;
  std::string backend;  ///< Where it ran.
  std::string reason;
  std::int64_t count = 0;
  Spare spare = {};
};

struct Stats {
  /// Every loaded backend, by name.
  std::map<std::string, BackendStats> backends;
  std::vector<FallbackStats> fallbacks;
  Spare spare = {};
};

/// As JSON objects, whose keys are the names of the fields. The first is {"plugins": [...]}.
TENON_API std::string to_json(const std::vector<PluginInfo>& plugins);
TENON_API std::string to_json(const Stats& stats);

}  // namespace tenon
