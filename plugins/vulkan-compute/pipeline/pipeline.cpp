#include "pipeline/pipeline.hpp"

#include <cstring>
#include <tenon/plugin/guard.hpp>
#include <vector>

namespace tenon::vulkan {
namespace {

/// One entry of the disk cache: the number of words of SPIR-V, those, and a pipeline cache's data.
struct Entry {
  Spirv code;
  std::string driver_data;

  static Entry read(std::string_view bytes) {
    std::uint32_t count = 0;
    std::memcpy(&count, bytes.data(), sizeof count);
    Entry entry{Spirv(count), std::string(bytes.substr((count + 1) * sizeof count))};
    std::memcpy(entry.code.data(), bytes.data() + sizeof count, count * sizeof count);
    return entry;
  }

  [[nodiscard]] std::string written() const {
    const auto count = static_cast<std::uint32_t>(code.size());
    return std::string(reinterpret_cast<const char*>(&count), sizeof count)
        .append(reinterpret_cast<const char*>(code.data()), count * sizeof count)
        .append(driver_data);
  }
};

std::string data_of(const Context& context, VkPipelineCache cache) {
  std::size_t size = 0;
  context.api.vkGetPipelineCacheData(context.device, cache, &size, nullptr);
  std::string data(size, '\0');
  const VkResult result =
      context.api.vkGetPipelineCacheData(context.device, cache, &size, data.data());
  return result == VK_SUCCESS ? data : "";
}

Spirv compile_or_show(const std::string& source, const Context& context,
                      const gpu::Device& device) {
  try {
    return compile(source, context.traits);
  } catch (const plugin::Failure&) {
    device.args().log(device.args().host, TENON_LOG_DEBUG, source.c_str());
    throw;
  }
}

}  // namespace

Pipeline::Pipeline(const Context& context, const gpu::Launch& launch, gpu::DiskCache& cache)
    : interface(launch, context.traits) {
  const Api& api = context.api;
  const std::string source = write_shader(launch, context.traits);
  const std::string key = compiler_identity(context.traits) + context.traits.identity + source;
  const std::optional<std::string> kept = cache.load(key);
  Entry entry =
      kept ? Entry::read(*kept) : Entry{compile_or_show(source, context, launch.device())};
  launch.device().counts.compilations += kept ? 0 : 1;

  // A pipeline cache for each kernel spares processes from merging theirs.
  const VkPipelineCacheCreateInfo info{VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO, nullptr, 0,
                                       entry.driver_data.size(), entry.driver_data.data()};
  const Owned<VkPipelineCache> driver_cache(context, info, api.vkCreatePipelineCache,
                                            api.vkDestroyPipelineCache, "making a pipeline cache");
  make_layout(context);
  make_handle(context, entry.code, launch.subgroup_size(), driver_cache);
  if (!kept) {
    entry.driver_data = data_of(context, driver_cache);
    cache.store(key, entry.written());
  }
}

void Pipeline::make_layout(const Context& context) {
  const Api& api = context.api;
  std::vector<VkDescriptorSetLayoutBinding> bindings;
  for (std::uint32_t n = 0; n < interface.buffer_count + (interface.pushes_words ? 0 : 1); ++n) {
    const VkDescriptorType type = n < interface.buffer_count ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
                                                             : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    bindings.push_back({n, type, 1, VK_SHADER_STAGE_COMPUTE_BIT});
  }
  if (!bindings.empty()) {
    const VkDescriptorSetLayoutCreateInfo info{
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0,
        static_cast<std::uint32_t>(bindings.size()), bindings.data()};
    set_layout = {context, info, api.vkCreateDescriptorSetLayout, api.vkDestroyDescriptorSetLayout,
                  "making a descriptor layout"};
  }
  const VkPushConstantRange words{VK_SHADER_STAGE_COMPUTE_BIT, 0, 4 * interface.word_count};
  const VkPipelineLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                        .setLayoutCount = bindings.empty() ? 0U : 1U,
                                        .pSetLayouts = set_layout.list(),
                                        .pushConstantRangeCount = interface.pushes_words ? 1U : 0U,
                                        .pPushConstantRanges = &words};
  layout = {context, info, api.vkCreatePipelineLayout, api.vkDestroyPipelineLayout,
            "making a pipeline layout"};
}

void Pipeline::make_handle(const Context& context, const Spirv& code, std::uint32_t subgroup_size,
                           VkPipelineCache cache) {
  const Api& api = context.api;
  const VkShaderModuleCreateInfo module_info{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr,
                                             0, 4 * code.size(), code.data()};
  const Owned<VkShaderModule> shader(context, module_info, api.vkCreateShaderModule,
                                     api.vkDestroyShaderModule, "loading a shader");
  VkPipelineShaderStageCreateInfo stage{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
      .stage = VK_SHADER_STAGE_COMPUTE_BIT,
      .module = shader,
      .pName = "main"};
  const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo fixed_size{
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, nullptr,
      subgroup_size};
  if (subgroup_size > 1) {
    stage.pNext = &fixed_size;
    stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
  }
  const VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .stage = stage, .layout = layout};
  VkPipeline made = VK_NULL_HANDLE;
  check(api.vkCreateComputePipelines(context.device, cache, 1, &info, nullptr, &made),
        "making a pipeline");
  handle = {context, made, api.vkDestroyPipeline};
}

}  // namespace tenon::vulkan
