// A connection to the machine's Vulkan drivers.
#pragma once

#include <tenon/plugin.h>

#include <vector>

#include "driver/api.hpp"

namespace tenon::vulkan {

class Instance {
 public:
  /// With `validating`, the validation layer runs with its synchronisation checks, and what it
  /// finds is logged there as errors. Throws TENON_UNAVAILABLE with the reason.
  explicit Instance(const tenon_open_args* validating = nullptr);
  ~Instance();
  Instance(const Instance&) = delete;
  Instance& operator=(const Instance&) = delete;

  /// Those that can compute: discrete cards first, and software last. Throws TENON_UNAVAILABLE if
  /// there is none.
  [[nodiscard]] std::vector<VkPhysicalDevice> devices() const;
  /// A family of queues that can compute; -1 if there is none.
  [[nodiscard]] int compute_family(VkPhysicalDevice device) const;

  Api api;

 private:
  VkInstance handle_ = VK_NULL_HANDLE;
  VkDebugUtilsMessengerEXT messenger_ = VK_NULL_HANDLE;
};

}  // namespace tenon::vulkan
