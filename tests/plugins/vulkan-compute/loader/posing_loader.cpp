#include "posing_loader.hpp"

#include <dlfcn.h>
#include <vulkan/vulkan_core.h>

#include <algorithm>
#include <cstring>
#include <map>

namespace posing {

Pose& pose() {
  static Pose state;
  return state;
}

namespace {

std::map<std::string, PFN_vkVoidFunction> real_functions;
std::map<VkDeviceMemory, std::uint64_t> allocations;

#define REAL(name) reinterpret_cast<PFN_##name>(real_functions.at(#name))

void require(bool holds, const char* what) {
  if (pose().is_minimal && !holds) {
    pose().breaches.emplace_back(what);
  }
}

template <class Struct>
Struct* find_in_chain(void* chain, VkStructureType type) {
  auto* next = static_cast<VkBaseOutStructure*>(chain);
  while (next != nullptr && next->sType != type) {
    next = next->pNext;
  }
  return reinterpret_cast<Struct*>(next);
}

void get_properties(VkPhysicalDevice device, VkPhysicalDeviceProperties2* found) {
  REAL(vkGetPhysicalDeviceProperties2)(device, found);
  if (pose().is_discrete) {
    found->properties.deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
  }
  auto* of_1_2 = find_in_chain<VkPhysicalDeviceVulkan12Properties>(
      found, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES);
  if (of_1_2 != nullptr && pose().ties_float_widths) {
    of_1_2->roundingModeIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY;
  }
  if (pose().is_minimal) {
    found->properties.apiVersion = VK_API_VERSION_1_1;
    VkPhysicalDeviceLimits& limits = found->properties.limits;
    limits.maxComputeWorkGroupCount[0] = 65535;
    limits.maxComputeWorkGroupInvocations = limits.maxComputeWorkGroupSize[0] = 128;
    limits.maxComputeSharedMemorySize = 16384;
    limits.maxStorageBufferRange = 1U << 27U;
    limits.maxPushConstantsSize = 128;
    limits.maxPerStageDescriptorStorageBuffers = 4;
    limits.minStorageBufferOffsetAlignment = limits.minUniformBufferOffsetAlignment = 256;
  }
}

void get_features(VkPhysicalDevice device, VkPhysicalDeviceFeatures2* found) {
  if (!pose().is_minimal) {
    REAL(vkGetPhysicalDeviceFeatures2)(device, found);
  }
}

void get_memory(VkPhysicalDevice device, VkPhysicalDeviceMemoryProperties2* found) {
  REAL(vkGetPhysicalDeviceMemoryProperties2)(device, found);
  if (pose().heap != 0) {
    found->memoryProperties.memoryHeaps[0].size = pose().heap;
  }
  if (auto* budget = find_in_chain<VkPhysicalDeviceMemoryBudgetPropertiesEXT>(
          found, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT)) {
    budget->heapBudget[0] = pose().budget;
    budget->heapUsage[0] = pose().allocated;
  }
}

VkResult list_extensions(VkPhysicalDevice /*device*/, const char* /*layer*/, std::uint32_t* count,
                         VkExtensionProperties* found) {
  *count = pose().budget != 0 ? 1 : 0;
  if (*count != 0 && found != nullptr) {
    *found = {VK_EXT_MEMORY_BUDGET_EXTENSION_NAME, 1};
  }
  return VK_SUCCESS;
}

VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo* given,
                       const VkAllocationCallbacks* allocator, VkDevice* device) {
  VkDeviceCreateInfo info = *given;
  info.enabledExtensionCount = 0;
  return REAL(vkCreateDevice)(physical, &info, allocator, device);
}

VkResult allocate(VkDevice device, const VkMemoryAllocateInfo* info,
                  const VkAllocationCallbacks* allocator, VkDeviceMemory* memory) {
  if (pose().allocated + info->allocationSize > pose().capacity) {
    ++pose().refused_allocations;
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  }
  const VkResult result = REAL(vkAllocateMemory)(device, info, allocator, memory);
  pose().allocated += allocations[*memory] = info->allocationSize;
  pose().most_allocated = std::max(pose().most_allocated, pose().allocated);
  return result;
}

void free_memory(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks* allocator) {
  pose().allocated -= allocations.extract(memory).mapped();
  REAL(vkFreeMemory)(device, memory, allocator);
}

VkResult submit(VkQueue queue, std::uint32_t count, const VkSubmitInfo* info, VkFence fence) {
  ++pose().submissions;
  return pose().is_lost ? VK_ERROR_DEVICE_LOST : REAL(vkQueueSubmit)(queue, count, info, fence);
}

void dispatch(VkCommandBuffer commands, std::uint32_t x, std::uint32_t y, std::uint32_t z) {
  ++pose().dispatches;
  require(x <= 65535, "too many groups");
  pose().group_counts.push_back(x);
  if (!pose().drops_dispatches) {
    REAL(vkCmdDispatch)(commands, x, y, z);
  }
}

VkResult begin(VkCommandBuffer commands, const VkCommandBufferBeginInfo* info) {
  return pose().batches_until_full-- == 0 ? VK_ERROR_OUT_OF_DEVICE_MEMORY
                                          : REAL(vkBeginCommandBuffer)(commands, info);
}

VkResult create_shader(VkDevice device, const VkShaderModuleCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkShaderModule* shader) {
  pose().shaders.emplace_back(info->pCode, info->pCode + (info->codeSize / 4));
  return REAL(vkCreateShaderModule)(device, info, allocator, shader);
}

void barrier(VkCommandBuffer commands, VkPipelineStageFlags from, VkPipelineStageFlags to,
             VkDependencyFlags flags, std::uint32_t count, const VkMemoryBarrier* barriers,
             std::uint32_t /*none*/, const VkBufferMemoryBarrier* /*none*/, std::uint32_t /*none*/,
             const VkImageMemoryBarrier* /*none*/) {
  pose().barriers += to == VK_PIPELINE_STAGE_HOST_BIT ? 0 : 1;
  if (!pose().drops_barriers) {
    REAL(vkCmdPipelineBarrier)(commands, from, to, flags, count, barriers, 0, nullptr, 0, nullptr);
  }
}

void push(VkCommandBuffer commands, VkPipelineLayout layout, VkShaderStageFlags stages,
          std::uint32_t offset, std::uint32_t size, const void* values) {
  require(offset + size <= 128, "too many push constants");
  REAL(vkCmdPushConstants)(commands, layout, stages, offset, size, values);
}

void update(VkDevice device, std::uint32_t count, const VkWriteDescriptorSet* writes,
            std::uint32_t /*none*/, const VkCopyDescriptorSet* /*none*/) {
  int storage_buffers = 0;
  for (std::uint32_t n = 0; n < count; ++n) {
    const bool is_storage = writes[n].descriptorType == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    storage_buffers += is_storage ? 1 : 0;
    require(writes[n].pBufferInfo->offset % 256 == 0, "an unaligned buffer");
    require(writes[n].pBufferInfo->range <= (is_storage ? 1U << 27U : 16384U), "too long a buffer");
  }
  require(storage_buffers <= 4, "too many buffers");
  REAL(vkUpdateDescriptorSets)(device, count, writes, 0, nullptr);
}

}  // namespace
}  // namespace posing

extern "C" __attribute__((visibility("default"))) PFN_vkVoidFunction
vkGetInstanceProcAddr(VkInstance instance, const char* name) {  // NOLINT(*-identifier-naming)
  using namespace posing;
#define OWN(name, function) \
  {#name, reinterpret_cast<PFN_vkVoidFunction>(static_cast<PFN_##name>(function))}
  static const std::map<std::string, PFN_vkVoidFunction> own{
      OWN(vkGetPhysicalDeviceProperties2, get_properties),
      OWN(vkGetPhysicalDeviceFeatures2, get_features),
      OWN(vkGetPhysicalDeviceMemoryProperties2, get_memory),
      OWN(vkEnumerateDeviceExtensionProperties, list_extensions),
      OWN(vkCreateDevice, create_device),
      OWN(vkAllocateMemory, allocate),
      OWN(vkFreeMemory, free_memory),
      OWN(vkQueueSubmit, submit),
      OWN(vkCmdDispatch, dispatch),
      OWN(vkBeginCommandBuffer, begin),
      OWN(vkCreateShaderModule, create_shader),
      OWN(vkCmdPipelineBarrier, barrier),
      OWN(vkCmdPushConstants, push),
      OWN(vkUpdateDescriptorSets, update)};
  static const auto find_real = reinterpret_cast<PFN_vkGetInstanceProcAddr>(
      dlsym(dlopen(REAL_LOADER, RTLD_NOW | RTLD_LOCAL), "vkGetInstanceProcAddr"));
  const PFN_vkVoidFunction real = real_functions[name] = find_real(instance, name);
  return own.contains(name) ? own.at(name) : real;
}
