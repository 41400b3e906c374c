// The runtime: one configuration, with its plugins, devices and counters.
#pragma once

#include <tenon/export.h>
#include <tenon/version.h>

#include <functional>
#include <memory>
#include <string_view>
#include <tenon/config.hpp>
#include <tenon/report.hpp>
#include <vector>

namespace tenon {

class Backend;

namespace core {
class Host;
struct Internal;
class Device;

/// What `use` has chosen on a thread.
struct Scope {
  Host* host = nullptr;
  Device* device = nullptr;
  bool binding = false;  ///< The device overrules what the operands are tied to, and ties results.
};
}  // namespace core

/// Of the library that is running, such as "1.0.0". version.h has that of the headers.
TENON_API const char* version() noexcept;

/// A shared handle. Runtimes with different configurations coexist, and any thread may call any.
/// A call runs in its tensors' runtime; mixing two in one call is a ValueError.
class TENON_API Runtime {
 public:
  /// Finds the plugins, and opens no device until one is needed. Throws ConfigError.
  explicit Runtime(Config config);
  /// From `Config::load()`.
  Runtime();

  [[nodiscard]] const Config& config() const;

  /// The backend that the configuration chooses.
  [[nodiscard]] Backend backend() const;
  /// By name, alias or device ("cuda:1"). Throws ConfigError for an unknown name, and PluginError
  /// if it is unavailable.
  [[nodiscard]] Backend backend(std::string_view name) const;

  /// Names another backend in the configuration's place, or "auto", for all threads and for the
  /// tensors that exist. `config()` and `params` stay as they were. Throws ConfigError.
  void select_backend(std::string_view name) const;
  /// The name in force: "auto", or as it was given.
  [[nodiscard]] std::string selected_backend() const;

  /// Every file in the plugin folders, and `reference`. This opens each device.
  [[nodiscard]] std::vector<PluginInfo> plugins() const;

  /// The ops that plugins have added, for `invoke`.
  [[nodiscard]] std::vector<std::string> named_ops() const;

  /// Loads the files that have come into the plugin folders, and tries rejected ones again. Calls
  /// from then on may use them. A plugin that has loaded stays as it is, even if its file is gone.
  void rescan() const;

  [[nodiscard]] Stats stats() const;
  void reset_stats() const;
  /// For a binding that is about to have another library do `op`. Counts that as a fallback, under
  /// `on_fallback`: so it may warn, or throw FallbackError.
  void report_fallback(std::string_view op, std::string_view library,
                       std::string_view reason) const;

  /// Calls `observer` after each kernel, on the thread that ran it; `{}` ends that. The observer
  /// may not call Tenon.
  void observe(std::function<void(const CallRecord&)> observer) const;

  /// Waits for the work queued on every open device. Deferred tensors stay deferred.
  void synchronize() const;
  /// Gives pooled memory back to the system.
  void empty_cache() const;

  friend bool operator==(const Runtime&, const Runtime&) = default;

 private:
  friend struct core::Internal;
  explicit Runtime(std::shared_ptr<core::Host> host) : host_(std::move(host)) {}

  std::shared_ptr<core::Host> host_;
};

/// The runtime of calls that have no tensor to take one from. Made at first need by `Runtime()`.
TENON_API Runtime default_runtime();
TENON_API void set_default_runtime(const Runtime& runtime);

/// A choice made by `use`. It holds on this thread until it is destroyed; end scopes innermost
/// first.
class TENON_API Use {
 public:
  ~Use();
  Use(const Use&) = delete;
  Use& operator=(const Use&) = delete;

 private:
  friend struct core::Internal;
  Use(Runtime runtime, const core::Scope& scope);

  Runtime runtime_;
  core::Scope outer_;
};

/// Makes new tensors in this runtime instead of the default one: `auto scope = use(runtime);`
[[nodiscard]] TENON_API Use use(const Runtime& runtime);
/// Sends the current runtime's calls to a backend, unless their tensors are tied to another. An
/// unknown name is a ConfigError; an unavailable backend falls back under `on_fallback`.
[[nodiscard]] TENON_API Use use(std::string_view backend);
/// Both at once.
[[nodiscard]] TENON_API Use use(const Backend& backend);

}  // namespace tenon
