// A logical device, and owners for the objects that belong to it.
#pragma once

#include <utility>

#include "driver/instance.hpp"
#include "driver/traits.hpp"

namespace tenon::vulkan {

class Context {
 public:
  /// Enables the features that `device_traits` has, and no others.
  Context(const Instance& instance, VkPhysicalDevice physical_device, const Traits& device_traits);
  ~Context() { api.vkDestroyDevice(device, nullptr); }
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  const Api& api;
  const Traits& traits;
  VkPhysicalDevice physical;
  std::uint32_t family;
  VkDevice device = VK_NULL_HANDLE;
  VkQueue queue = VK_NULL_HANDLE;
};

template <class Handle>
class Owned {
 public:
  using Destroy = void (*)(VkDevice, Handle, const VkAllocationCallbacks*);

  Owned() = default;
  Owned(const Context& context, Handle handle, Destroy destroy)
      : device_(context.device), handle_(handle), destroy_(destroy) {}

  /// From one of Vulkan's `vkCreate` functions. Throws if it fails.
  template <class Info, class Create>
  Owned(const Context& context, const Info& info, Create create, Destroy destroy, const char* doing)
      : device_(context.device), destroy_(destroy) {
    check(create(device_, &info, nullptr, &handle_), doing);
  }

  Owned(Owned&& other) noexcept { *this = std::move(other); }
  Owned& operator=(Owned&& other) noexcept {
    std::swap(device_, other.device_);
    std::swap(handle_, other.handle_);
    std::swap(destroy_, other.destroy_);
    return *this;
  }
  ~Owned() {
    if (handle_ != VK_NULL_HANDLE) {
      destroy_(device_, handle_, nullptr);
    }
  }

  operator Handle() const { return handle_; }
  /// For the functions that take a list.
  [[nodiscard]] const Handle* list() const { return &handle_; }

 private:
  VkDevice device_ = VK_NULL_HANDLE;
  Handle handle_ = VK_NULL_HANDLE;
  Destroy destroy_ = nullptr;
};

}  // namespace tenon::vulkan
