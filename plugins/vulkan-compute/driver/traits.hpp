// What the plugin uses of one physical device.
#pragma once

#include <string>

#include "driver/api.hpp"
#include "gpu/device.hpp"

namespace tenon::vulkan {

/// What a device promises of one width of float, if a shader asks.
struct FloatControls {
  bool keeps_specials = false;  ///< Signed zeros, infinities and NaN.
  bool keeps_denormals = false;
  bool rounds_to_nearest = false;
};

struct Traits {
  Traits(const Api& api, VkPhysicalDevice physical);

  /// Leaves only what every device of Vulkan 1.1 has.
  void mask_to_minimum();
  /// Makes every kernel take the form that it otherwise has only for the largest tensors.
  void treat_all_as_large();
  /// Members of the capabilities object.
  [[nodiscard]] std::string describe() const;

  std::string name;
  std::string driver;
  std::string identity;  ///< Differs wherever a pipeline cache would not serve.
  VkPhysicalDeviceType type;
  std::uint32_t version;
  VkPhysicalDeviceMemoryProperties memory;

  gpu::Limits limits;
  std::uint32_t push_bytes;
  std::uint32_t allocation_count;
  bool has_8_bit_storage = false;
  bool has_16_bit_storage = false;
  bool has_addresses = false;  ///< Shaders can reach memory without a descriptor and its range.
  bool has_budget = false;
  bool shares_memory = false;  ///< The host reads and writes the device's memory as its own.
  FloatControls float16;
  FloatControls float32;
  FloatControls float64;
};

/// The features of each version, chained as far as a device's goes.
struct Features {
  explicit Features(std::uint32_t version);
  Features(const Features&) = delete;
  Features& operator=(const Features&) = delete;

  VkPhysicalDeviceFeatures2 head{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  VkPhysicalDevice16BitStorageFeatures storage{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES};
  VkPhysicalDeviceVulkan12Features of_1_2{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
  VkPhysicalDeviceVulkan13Features of_1_3{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES};
};

/// A memory type among `allowed` with all of the flags `wanted`; -1 if there is none. Vulkan lists
/// the plainer and faster types first.
int find_memory_type(const Traits& traits, std::uint32_t allowed, VkMemoryPropertyFlags wanted);

inline constexpr VkMemoryPropertyFlags shared_memory_flags =
    VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
    VK_MEMORY_PROPERTY_HOST_COHERENT_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;

}  // namespace tenon::vulkan
