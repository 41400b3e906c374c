// Vulkan's functions, from a loader that is opened at first need, and its results as errors.
#pragma once

#include <vulkan/vulkan_core.h>

#include <string>
#include <string_view>

// clang-format off
#define TENON_VULKAN_FUNCTIONS(X) \
  X(vkDestroyInstance) X(vkEnumeratePhysicalDevices) X(vkEnumerateDeviceExtensionProperties) \
  X(vkGetPhysicalDeviceProperties2) X(vkGetPhysicalDeviceFeatures2) \
  X(vkGetPhysicalDeviceMemoryProperties2) X(vkGetPhysicalDeviceQueueFamilyProperties) \
  X(vkCreateDebugUtilsMessengerEXT) X(vkDestroyDebugUtilsMessengerEXT) \
  X(vkCreateDevice) X(vkDestroyDevice) X(vkGetDeviceQueue) X(vkDeviceWaitIdle) X(vkQueueSubmit) \
  X(vkCreateBuffer) X(vkDestroyBuffer) X(vkGetBufferMemoryRequirements) X(vkBindBufferMemory) \
  X(vkGetBufferDeviceAddress) X(vkAllocateMemory) X(vkFreeMemory) X(vkMapMemory) \
  X(vkInvalidateMappedMemoryRanges) \
  X(vkCreateFence) X(vkDestroyFence) X(vkResetFences) X(vkWaitForFences) \
  X(vkCreateCommandPool) X(vkDestroyCommandPool) X(vkResetCommandPool) \
  X(vkAllocateCommandBuffers) X(vkBeginCommandBuffer) X(vkEndCommandBuffer) \
  X(vkCreateDescriptorPool) X(vkDestroyDescriptorPool) X(vkResetDescriptorPool) \
  X(vkAllocateDescriptorSets) X(vkUpdateDescriptorSets) \
  X(vkCreateDescriptorSetLayout) X(vkDestroyDescriptorSetLayout) \
  X(vkCreatePipelineLayout) X(vkDestroyPipelineLayout) \
  X(vkCreateShaderModule) X(vkDestroyShaderModule) \
  X(vkCreatePipelineCache) X(vkDestroyPipelineCache) X(vkGetPipelineCacheData) \
  X(vkCreateComputePipelines) X(vkDestroyPipeline) \
  X(vkCmdBindPipeline) X(vkCmdBindDescriptorSets) X(vkCmdPushConstants) X(vkCmdDispatch) \
  X(vkCmdCopyBuffer) X(vkCmdPipelineBarrier)
// clang-format on

namespace tenon::vulkan {

struct Api {
#define TENON_VULKAN_MEMBER(name) PFN_##name name = nullptr;
  TENON_VULKAN_FUNCTIONS(TENON_VULKAN_MEMBER)
#undef TENON_VULKAN_MEMBER

  /// Those that the instance lacks stay null.
  void load(VkInstance instance);
};

/// The loader's entry point. Throws TENON_UNAVAILABLE if there is no loader.
PFN_vkGetInstanceProcAddr loader();

std::string result_name(VkResult result);
bool is_out_of_memory(VkResult result);

/// Throws the Failure that belongs to an error.
void check(VkResult result, std::string_view doing);

}  // namespace tenon::vulkan
