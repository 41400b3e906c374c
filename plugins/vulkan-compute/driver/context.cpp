#include "driver/context.hpp"

namespace tenon::vulkan {

Context::Context(const Instance& instance, VkPhysicalDevice physical_device,
                 const Traits& device_traits)
    : api(instance.api),
      traits(device_traits),
      physical(physical_device),
      family(instance.compute_family(physical_device)) {
  Features features(traits.version);
  features.head.features.shaderFloat64 = traits.limits.has_float64;
  features.head.features.shaderInt64 = traits.limits.has_int64;
  features.storage.storageBuffer16BitAccess = traits.has_16_bit_storage;
  features.of_1_2.storageBuffer8BitAccess = traits.has_8_bit_storage;
  features.of_1_2.bufferDeviceAddress = traits.has_addresses;
  features.of_1_3.subgroupSizeControl = traits.limits.subgroup_size > 1;
  features.of_1_3.computeFullSubgroups = traits.limits.subgroup_size > 1;

  const float priority = 0.5;
  const VkDeviceQueueCreateInfo queue_info{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueFamilyIndex = family,
                                           .queueCount = 1,
                                           .pQueuePriorities = &priority};
  const char* budget = VK_EXT_MEMORY_BUDGET_EXTENSION_NAME;
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = &features.head,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue_info,
                                .enabledExtensionCount = traits.has_budget ? 1U : 0U,
                                .ppEnabledExtensionNames = &budget};
  check(api.vkCreateDevice(physical, &info, nullptr, &device), "starting the device");
  api.vkGetDeviceQueue(device, family, 0, &queue);
}

}  // namespace tenon::vulkan
