#include "driver/block.hpp"

#include <fmt/core.h>

#include <tenon/plugin/guard.hpp>

namespace tenon::vulkan {
namespace {

VkBufferUsageFlags usage_of(const Traits& traits, Block::Use use) {
  if (use == Block::Use::tensors) {
    return VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
           VK_BUFFER_USAGE_TRANSFER_DST_BIT |
           (traits.has_addresses ? VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT : 0);
  }
  return use == Block::Use::upload
             ? VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT
             : VK_BUFFER_USAGE_TRANSFER_DST_BIT;
}

/// The specification promises every buffer a device-local type and a coherent one.
std::uint32_t type_for(const Traits& traits, std::uint32_t allowed, Block::Use use) {
  constexpr VkMemoryPropertyFlags visible = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
  VkMemoryPropertyFlags enough = visible | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  VkMemoryPropertyFlags best = enough;
  if (use == Block::Use::tensors) {
    enough = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    best = traits.shares_memory ? shared_memory_flags : enough;
  } else if (use == Block::Use::download) {
    best = visible | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  }
  const int type = find_memory_type(traits, allowed, best);
  return type >= 0 ? type : find_memory_type(traits, allowed, enough);
}

/// Beyond its budget a driver may still agree, and then page the device's memory out.
void check_budget(const Context& context, std::uint32_t heap, std::uint64_t bytes) {
  if (!context.traits.has_budget) {
    return;
  }
  VkPhysicalDeviceMemoryBudgetPropertiesEXT budget{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
  VkPhysicalDeviceMemoryProperties2 properties{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2, &budget};
  context.api.vkGetPhysicalDeviceMemoryProperties2(context.physical, &properties);
  if (budget.heapUsage[heap] + bytes > budget.heapBudget[heap]) {
    throw plugin::Failure(TENON_OUT_OF_MEMORY,
                          fmt::format("the driver's budget is {} bytes, and {} are in use",
                                      budget.heapBudget[heap], budget.heapUsage[heap]));
  }
}

}  // namespace

Block::Block(const Context& context, std::uint64_t bytes, Use use)
    : context_(context), size_(bytes) {
  const Api& api = context.api;
  const Traits& traits = context.traits;
  const VkBufferCreateInfo buffer_info{
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = bytes, .usage = usage_of(traits, use)};
  buffer_ = {context, buffer_info, api.vkCreateBuffer, api.vkDestroyBuffer, "making a buffer"};
  VkMemoryRequirements needs;
  api.vkGetBufferMemoryRequirements(context.device, buffer_, &needs);
  const std::uint32_t type = type_for(traits, needs.memoryTypeBits, use);
  if (use == Use::tensors) {
    check_budget(context, traits.memory.memoryTypes[type].heapIndex, needs.size);
  }

  const bool has_address = use == Use::tensors && traits.has_addresses;
  const VkMemoryAllocateFlagsInfo flags{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                        .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  const VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                  has_address ? &flags : nullptr, needs.size, type};
  memory_ = {context, info, api.vkAllocateMemory, api.vkFreeMemory, "allocating memory"};
  check(api.vkBindBufferMemory(context.device, buffer_, memory_, 0), "binding memory");
  if (has_address) {
    const VkBufferDeviceAddressInfo which{VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr,
                                          buffer_};
    address_ = api.vkGetBufferDeviceAddress(context.device, &which);
  }
  const VkMemoryPropertyFlags has = traits.memory.memoryTypes[type].propertyFlags;
  if (use != Use::tensors || (traits.shares_memory && (~has & shared_memory_flags) == 0)) {
    void* start = nullptr;
    check(api.vkMapMemory(context.device, memory_, 0, VK_WHOLE_SIZE, 0, &start), "mapping memory");
    mapped_ = static_cast<std::byte*>(start);
  }
}

void Block::invalidate() const {
  const VkMappedMemoryRange all{VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE, nullptr, memory_, 0,
                                VK_WHOLE_SIZE};
  check(context_.api.vkInvalidateMappedMemoryRanges(context_.device, 1, &all), "reading memory");
}

}  // namespace tenon::vulkan
