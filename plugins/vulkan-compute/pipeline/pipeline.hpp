// A kernel as Vulkan runs it.
#pragma once

#include "driver/context.hpp"
#include "gpu/device.hpp"
#include "pipeline/shader.hpp"
#include "pipeline/spirv.hpp"

namespace tenon::vulkan {

class Pipeline : public gpu::Kernel {
 public:
  /// Its SPIR-V and the driver's own code come from `cache` where they can, and go there otherwise.
  Pipeline(const Context& context, const gpu::Launch& launch, gpu::DiskCache& cache);

  Interface interface;
  Owned<VkDescriptorSetLayout> set_layout;
  Owned<VkPipelineLayout> layout;
  Owned<VkPipeline> handle;

 private:
  void make_layout(const Context& context);
  void make_handle(const Context& context, const Spirv& code, std::uint32_t subgroup_size,
                   VkPipelineCache cache);
};

}  // namespace tenon::vulkan
