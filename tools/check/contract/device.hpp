// A plugin's open device, driven through its table and not through a runtime.
#pragma once

#include <tenon/plugin.h>

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "plugins/capabilities.hpp"

namespace tenon::check {

using Bytes = std::vector<std::byte>;
/// An address on host memory, and otherwise the device's handle.
using Buffer = std::shared_ptr<void>;

/// Calls a slot. Throws PluginError unless it succeeds.
void require(std::string_view slot, const std::function<tenon_status(tenon_error*)>& call);

struct Device {
  tenon_plugin table{};
  const tenon_open_args* args = nullptr;  ///< Null if the plugin has no `open`.
  void* handle = nullptr;
  core::Declaration declared;

  [[nodiscard]] bool has_own_memory() const { return table.memory == TENON_MEMORY_OWN; }

  /// From the plugin's `empty`, or with `zeroed` from its `zeros`.
  [[nodiscard]] Buffer allocate(std::size_t bytes, bool zeroed = false) const;
  void write(void* buffer, std::size_t offset, std::span<const std::byte> source) const;
  void read(std::span<std::byte> target, void* buffer, std::size_t offset) const;
  void synchronize() const;
  /// 0 if the plugin does not say.
  [[nodiscard]] std::int64_t bytes_in_use() const;
};

/// A second opening of a device, with a queue of its own.
struct Peer : Device {
  explicit Peer(const Device& first);
  ~Peer();
  Peer(const Peer&) = delete;
  Peer& operator=(const Peer&) = delete;
};

}  // namespace tenon::check
