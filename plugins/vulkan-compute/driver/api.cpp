#include "driver/api.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <tenon/plugin/guard.hpp>

namespace tenon::vulkan {

void Api::load(VkInstance instance) {
  const PFN_vkGetInstanceProcAddr find = loader();
#define TENON_VULKAN_LOAD(name) name = reinterpret_cast<PFN_##name>(find(instance, #name));
  TENON_VULKAN_FUNCTIONS(TENON_VULKAN_LOAD)
#undef TENON_VULKAN_LOAD
}

PFN_vkGetInstanceProcAddr loader() {
  // Like the plugin itself, it is never unloaded.
  static const auto entry = [] {
    void* library = dlopen("libvulkan.so.1", RTLD_NOW | RTLD_LOCAL);
    void* found = library != nullptr ? dlsym(library, "vkGetInstanceProcAddr") : nullptr;
    if (found == nullptr) {
      throw plugin::Failure(TENON_UNAVAILABLE, fmt::format("no Vulkan loader: {}", dlerror()));
    }
    return reinterpret_cast<PFN_vkGetInstanceProcAddr>(found);
  }();
  return entry;
}

std::string result_name(VkResult result) {
  switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:
      return "VK_ERROR_OUT_OF_HOST_MEMORY";
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
      return "VK_ERROR_OUT_OF_DEVICE_MEMORY";
    case VK_ERROR_INITIALIZATION_FAILED:
      return "VK_ERROR_INITIALIZATION_FAILED";
    case VK_ERROR_DEVICE_LOST:
      return "VK_ERROR_DEVICE_LOST";
    case VK_ERROR_TOO_MANY_OBJECTS:
      return "VK_ERROR_TOO_MANY_OBJECTS";
    default:
      return fmt::format("VkResult {}", static_cast<int>(result));
  }
}

bool is_out_of_memory(VkResult result) {
  return result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY ||
         result == VK_ERROR_TOO_MANY_OBJECTS || result == VK_ERROR_MEMORY_MAP_FAILED;
}

void check(VkResult result, std::string_view doing) {
  if (result >= VK_SUCCESS) {
    return;
  }
  const tenon_status otherwise = result == VK_ERROR_DEVICE_LOST ? TENON_DEVICE_LOST : TENON_FAILED;
  throw plugin::Failure(is_out_of_memory(result) ? TENON_OUT_OF_MEMORY : otherwise,
                        fmt::format("{} gave {}", doing, result_name(result)));
}

}  // namespace tenon::vulkan
