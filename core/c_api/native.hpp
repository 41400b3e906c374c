// Devices that share memory and queues with other libraries, by the extension "native".
#pragma once

#include <cstdint>
#include <tenon/tensor.hpp>

#include "routing/host.hpp"

namespace tenon::c_api {

class NativeDevice {
 public:
  /// Opens it. Throws PluginError unless it is available and has the whole extension.
  explicit NativeDevice(core::Device& device);
  /// By DLPack's numbers.
  static NativeDevice find(core::Host& host, std::int32_t type, std::int32_t index);
  /// Where `x` can be shared without leaving its device; null for the host.
  static core::Device* place_of(const Tensor& x);

  [[nodiscard]] core::Device& get() const { return device_; }
  [[nodiscard]] std::int32_t dlpack_type() const { return table_.dlpack_device_type; }
  [[nodiscard]] void* address(void* buffer) const;
  [[nodiscard]] void* queue() const;
  void hand_over(void* queue) const;
  void take_over(void* queue) const;

 private:
  core::Device& device_;
  const tenon_native_table& table_;
};

}  // namespace tenon::c_api
