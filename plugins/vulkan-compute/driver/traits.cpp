#include "driver/traits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "gpu/table.hpp"

namespace tenon::vulkan {
namespace {

/// About a fifth of a second on a slow integrated GPU, where a desktop's watchdog allows two.
constexpr double work_in_submission = 2e10;

struct Properties {
  Properties(const Api& api, VkPhysicalDevice physical) {
    api.vkGetPhysicalDeviceProperties2(physical, &head);
    head.pNext = &subgroups;
    subgroups.pNext = &allocations;
    allocations.pNext = head.properties.apiVersion >= VK_API_VERSION_1_2 ? &of_1_2 : nullptr;
    of_1_2.pNext = head.properties.apiVersion >= VK_API_VERSION_1_3 ? &of_1_3 : nullptr;
    api.vkGetPhysicalDeviceProperties2(physical, &head);
  }

  VkPhysicalDeviceProperties2 head{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
  VkPhysicalDeviceSubgroupProperties subgroups{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
  VkPhysicalDeviceMaintenance3Properties allocations{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES};
  VkPhysicalDeviceVulkan12Properties of_1_2{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES};
  VkPhysicalDeviceVulkan13Properties of_1_3{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES};
};

bool has_extension(const Api& api, VkPhysicalDevice physical, std::string_view name) {
  std::uint32_t count = 0;
  api.vkEnumerateDeviceExtensionProperties(physical, nullptr, &count, nullptr);
  std::vector<VkExtensionProperties> all(count);
  api.vkEnumerateDeviceExtensionProperties(physical, nullptr, &count, all.data());
  return std::ranges::any_of(all, [&](const auto& one) { return one.extensionName == name; });
}

/// 1 unless a pipeline can fix the size. Otherwise a driver may run narrower subgroups than it
/// says.
int subgroup_size(const Properties& properties, const Features& features, int group_size) {
  const VkPhysicalDeviceVulkan13Properties& control = properties.of_1_3;
  const std::uint32_t size = properties.subgroups.subgroupSize;
  const bool is_usable =
      features.of_1_3.subgroupSizeControl != 0 && features.of_1_3.computeFullSubgroups != 0 &&
      (control.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT) != 0 &&
      (properties.subgroups.supportedOperations & VK_SUBGROUP_FEATURE_SHUFFLE_BIT) != 0 &&
      size >= control.minSubgroupSize && size <= control.maxSubgroupSize &&
      std::uint64_t{size} * control.maxComputeWorkgroupSubgroups >= std::uint64_t(group_size);
  return is_usable ? static_cast<int>(size) : 1;
}

gpu::Limits limits_of(const Properties& properties, const Features& features) {
  const VkPhysicalDeviceLimits& given = properties.head.properties.limits;
  const bool has_addresses = features.of_1_2.bufferDeviceAddress != 0;
  gpu::Limits limits;
  limits.group_size =
      std::min(given.maxComputeWorkGroupInvocations, given.maxComputeWorkGroupSize[0]) >= 256 ? 256
                                                                                              : 128;
  limits.subgroup_size = subgroup_size(properties, features, limits.group_size);
  limits.shared_bytes = static_cast<int>(std::min(given.maxComputeSharedMemorySize, 49152U));
  limits.operands = static_cast<int>(std::min(given.maxPerStageDescriptorStorageBuffers, 16U));
  limits.groups = std::min(given.maxComputeWorkGroupCount[0], 1U << 23U);
  limits.alignment = std::max<std::int64_t>(given.minStorageBufferOffsetAlignment, 16);
  // SPIR-V takes an index into a buffer as signed.
  limits.binding_bytes = std::min(given.maxStorageBufferRange, 1U << 31U) / 256 * 256;
  std::uint64_t largest =
      std::min<std::uint64_t>(properties.allocations.maxMemoryAllocationSize, 1ULL << 40U);
  if (properties.of_1_3.maxBufferSize != 0) {
    largest = std::min(largest, properties.of_1_3.maxBufferSize);
  }
  limits.buffer_bytes = static_cast<std::int64_t>(largest / 256 * 256);
  if (!has_addresses) {
    limits.buffer_bytes = std::min(limits.buffer_bytes, limits.binding_bytes);
  }
  limits.work_at_once = work_in_submission;
  limits.has_float64 = features.head.features.shaderFloat64 != 0;
  limits.has_int64 = features.head.features.shaderInt64 != 0;
  limits.has_wide_indices = limits.has_int64 && has_addresses;
  return limits;
}

/// A mode that cannot be set for one width alone is asked for only if both have it. No kernel
/// computes in 16 bits, but where that width is tied to another, a shader has to name it too.
void read_float_controls(const VkPhysicalDeviceVulkan12Properties& given, Traits& traits) {
  const auto read = [&](bool FloatControls::* mode, VkShaderFloatControlsIndependence independence,
                        VkBool32 in_16, VkBool32 in_32, VkBool32 in_64) {
    const bool is_free = independence != VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE;
    traits.float32.*mode = in_32 != 0 && (is_free || in_64 != 0);
    traits.float64.*mode = in_64 != 0 && (is_free || in_32 != 0);
    traits.float16.*mode = in_16 != 0 && traits.float64.*mode &&
                           independence != VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL;
  };
  read(&FloatControls::keeps_specials, VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL, VK_FALSE,
       given.shaderSignedZeroInfNanPreserveFloat32, given.shaderSignedZeroInfNanPreserveFloat64);
  read(&FloatControls::keeps_denormals, given.denormBehaviorIndependence,
       given.shaderDenormPreserveFloat16, given.shaderDenormPreserveFloat32,
       given.shaderDenormPreserveFloat64);
  read(&FloatControls::rounds_to_nearest, given.roundingModeIndependence,
       given.shaderRoundingModeRTEFloat16, given.shaderRoundingModeRTEFloat32,
       given.shaderRoundingModeRTEFloat64);
}

std::string_view kind_name(VkPhysicalDeviceType type) {
  constexpr std::array<std::string_view, 5> names{"other", "integrated", "discrete", "virtual",
                                                  "software"};
  return names[static_cast<std::size_t>(type) < names.size() ? type : 0];
}

}  // namespace

Features::Features(std::uint32_t version) {
  head.pNext = &storage;
  storage.pNext = version >= VK_API_VERSION_1_2 ? &of_1_2 : nullptr;
  of_1_2.pNext = version >= VK_API_VERSION_1_3 ? &of_1_3 : nullptr;
}

Traits::Traits(const Api& api, VkPhysicalDevice physical) {
  const Properties properties(api, physical);
  const VkPhysicalDeviceProperties& basic = properties.head.properties;
  name = basic.deviceName;
  driver = fmt::format("{} {}", properties.of_1_2.driverName, properties.of_1_2.driverInfo);
  identity = fmt::format("{:x} {:x} {:x} ", basic.vendorID, basic.deviceID, basic.driverVersion);
  for (const std::uint8_t byte : basic.pipelineCacheUUID) {
    identity += fmt::format("{:02x}", byte);
  }
  type = basic.deviceType;
  version = basic.apiVersion;

  Features features(version);
  api.vkGetPhysicalDeviceFeatures2(physical, &features.head);
  limits = limits_of(properties, features);
  push_bytes = std::min(basic.limits.maxPushConstantsSize, 256U);
  allocation_count = basic.limits.maxMemoryAllocationCount;
  has_8_bit_storage = features.of_1_2.storageBuffer8BitAccess != 0;
  has_16_bit_storage = features.storage.storageBuffer16BitAccess != 0;
  has_addresses = features.of_1_2.bufferDeviceAddress != 0;
  has_budget = has_extension(api, physical, VK_EXT_MEMORY_BUDGET_EXTENSION_NAME);
  read_float_controls(properties.of_1_2, *this);

  VkPhysicalDeviceMemoryProperties2 heaps{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2};
  api.vkGetPhysicalDeviceMemoryProperties2(physical, &heaps);
  memory = heaps.memoryProperties;
  shares_memory = type != VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU &&
                  find_memory_type(*this, ~0U, shared_memory_flags) >= 0;
}

void Traits::mask_to_minimum() {
  version = VK_API_VERSION_1_1;
  limits = {.group_size = 128,
            .shared_bytes = 16384,
            .operands = 4,
            .groups = 65535,
            .alignment = 256,
            .binding_bytes = 1 << 27,
            .buffer_bytes = 1 << 27,
            .work_at_once = work_in_submission,
            .has_float64 = false,
            .has_int64 = false,
            .has_wide_indices = false};
  push_bytes = 128;
  allocation_count = 4096;
  has_8_bit_storage = has_16_bit_storage = has_addresses = has_budget = shares_memory = false;
  float16 = float32 = float64 = {};
}

void Traits::treat_all_as_large() {
  if (!limits.has_wide_indices) {
    throw plugin::Failure(TENON_BAD_PARAM, "wide: the device lacks 64-bit integers or addresses");
  }
  limits.binding_bytes = 0;
  limits.is_always_wide = true;
}

std::string Traits::describe() const {
  const std::uint32_t heap =
      memory.memoryTypes[find_memory_type(*this, ~0U, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT)]
          .heapIndex;
  return fmt::format(
      R"("name": {}, "driver": {}, "kind": "{}", "software": {}, "vulkan": "{}.{}",
         "memory_bytes": {}, "staging": {}, "subgroup_size": {})",
      gpu::json_string(name), gpu::json_string(driver), kind_name(type),
      type == VK_PHYSICAL_DEVICE_TYPE_CPU, VK_API_VERSION_MAJOR(version),
      VK_API_VERSION_MINOR(version), memory.memoryHeaps[heap].size, !shares_memory,
      limits.subgroup_size);
}

int find_memory_type(const Traits& traits, std::uint32_t allowed, VkMemoryPropertyFlags wanted) {
  for (std::uint32_t type = 0; type < traits.memory.memoryTypeCount; ++type) {
    const VkMemoryPropertyFlags flags = traits.memory.memoryTypes[type].propertyFlags;
    if ((allowed >> type & 1U) != 0 && (flags & wanted) == wanted) {
      return static_cast<int>(type);
    }
  }
  return -1;
}

}  // namespace tenon::vulkan
