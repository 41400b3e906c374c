// The device's work, recorded in batches. A few are in flight while the next is recorded.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "driver/hazards.hpp"
#include "gpu/device.hpp"

namespace tenon::vulkan {

/// One dispatch. Its words go in push constants, or else in a uniform buffer after the others.
struct Dispatch {
  VkPipeline pipeline;
  VkPipelineLayout layout;
  VkDescriptorSetLayout set_layout;  ///< Null if it binds nothing.
  std::span<const Access> accesses;
  bool binds_accesses;
  bool pushes_words;
  std::span<const std::uint32_t> words;
  std::uint32_t groups;
  double work;
};

/// Once work may have gone missing, every function throws TENON_DEVICE_LOST.
class Queue {
 public:
  Queue(const Context& context, gpu::Device::Counts& counts);
  ~Queue();
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;

  void dispatch(const Dispatch& dispatch);
  /// `source` may change as soon as this returns.
  void upload(const Range& target, const std::byte* source);
  /// Complete on return.
  void download(std::byte* target, const Range& source);
  void wait();
  void require_alive() const;

 private:
  struct Batch {
    explicit Batch(const Context& context);

    Owned<VkCommandPool> pool;
    VkCommandBuffer commands = VK_NULL_HANDLE;
    Owned<VkDescriptorPool> descriptors;
    Owned<VkFence> fence;
    Block outbound;
    std::unique_ptr<Block> inbound;  ///< Made at the first download.

    bool is_recording = false;
    bool is_in_flight = false;
    std::uint32_t command_count = 0;
    double work = 0;
    std::uint64_t outbound_used = 0;
    std::span<std::byte> destination;  ///< Where `inbound` goes once the batch is done.
  };

  /// The batch that is being recorded, with room for one more command of that size.
  Batch& recording(double work, std::uint64_t outbound_bytes);
  Range stage(Batch& batch, const void* source, std::uint64_t bytes);
  VkDescriptorSet describe(Batch& batch, const Dispatch& dispatch);
  void order(const Batch& batch, std::span<const Access> accesses);
  void copy(const Batch& batch, const Range& target, const Range& source) const;
  void submit();
  void finish(Batch& batch);
  [[nodiscard]] bool is_idle() const;
  /// For a call whose failure takes recorded work with it, or could leave an update half done.
  void require(VkResult result, const char* doing);

  const Context& context_;
  const Api& api_;
  gpu::Device::Counts& counts_;
  std::array<std::unique_ptr<Batch>, 3> batches_;
  std::size_t current_ = 0;
  Hazards hazards_;
  std::string loss_;
};

}  // namespace tenon::vulkan
