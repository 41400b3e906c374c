#include "driver/queue.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <tenon/plugin/guard.hpp>

namespace tenon::vulkan {
namespace {

/// Enough that submitting costs little, and few enough that the device starts early.
constexpr std::uint32_t commands_in_batch = 64;
constexpr std::uint32_t most_buffers = 16;
constexpr std::uint64_t staging_bytes = 8U << 20U;
constexpr std::uint64_t staging_alignment = 256;

constexpr VkPipelineStageFlags device_stages =
    VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
constexpr VkAccessFlags device_writes = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;
constexpr VkAccessFlags device_reads = VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT;

/// Holds what follows back until all earlier commands are done, and shows it their writes.
void record_barrier(const Api& api, VkCommandBuffer commands, VkPipelineStageFlags stages,
                    VkAccessFlags accesses) {
  const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, device_writes, accesses};
  api.vkCmdPipelineBarrier(commands, device_stages, stages, 0, 1, &barrier, 0, nullptr, 0, nullptr);
}

}  // namespace

Queue::Batch::Batch(const Context& context) : outbound(context, staging_bytes, Block::Use::upload) {
  const Api& api = context.api;
  const VkCommandPoolCreateInfo pool_info{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                          VK_COMMAND_POOL_CREATE_TRANSIENT_BIT, context.family};
  pool = {context, pool_info, api.vkCreateCommandPool, api.vkDestroyCommandPool,
          "making a command pool"};
  const VkCommandBufferAllocateInfo commands_info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                  nullptr, pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY,
                                                  1};
  check(api.vkAllocateCommandBuffers(context.device, &commands_info, &commands),
        "making a command buffer");
  const std::array sizes{
      VkDescriptorPoolSize{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, commands_in_batch * most_buffers},
      VkDescriptorPoolSize{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, commands_in_batch}};
  const VkDescriptorPoolCreateInfo descriptors_info{VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                                    nullptr,
                                                    0,
                                                    commands_in_batch,
                                                    2,
                                                    sizes.data()};
  descriptors = {context, descriptors_info, api.vkCreateDescriptorPool, api.vkDestroyDescriptorPool,
                 "making a descriptor pool"};
  fence = {context, VkFenceCreateInfo{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, api.vkCreateFence,
           api.vkDestroyFence, "making a fence"};
}

Queue::Queue(const Context& context, gpu::Device::Counts& counts)
    : context_(context), api_(context.api), counts_(counts) {
  for (auto& batch : batches_) {
    batch = std::make_unique<Batch>(context);
    ++counts_.system_allocations;
  }
}

Queue::~Queue() { api_.vkDeviceWaitIdle(context_.device); }

void Queue::require_alive() const {
  if (!loss_.empty()) {
    throw plugin::Failure(TENON_DEVICE_LOST, loss_);
  }
}

void Queue::require(VkResult result, const char* doing) {
  if (result != VK_SUCCESS) {
    loss_ = fmt::format("{} gave {}", doing, result_name(result));
    require_alive();
  }
}

Queue::Batch& Queue::recording(double work, std::uint64_t outbound_bytes) {
  require_alive();
  if (const Batch& open = *batches_[current_];
      open.is_recording && (open.command_count == commands_in_batch ||
                            open.work + work > context_.traits.limits.work_at_once ||
                            open.outbound_used + outbound_bytes > staging_bytes)) {
    submit();
  }
  Batch& batch = *batches_[current_];
  if (!batch.is_recording) {
    finish(batch);
    require(api_.vkResetCommandPool(context_.device, batch.pool, 0), "resetting a command pool");
    api_.vkResetDescriptorPool(context_.device, batch.descriptors, 0);
    const VkCommandBufferBeginInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                        VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    require(api_.vkBeginCommandBuffer(batch.commands, &info), "starting a batch");
    batch.is_recording = true;
    batch.command_count = 0;
    batch.work = 0;
    batch.outbound_used = 0;
  }
  ++batch.command_count;
  batch.work += work;
  return batch;
}

void Queue::submit() {
  Batch& batch = *batches_[current_];
  if (!batch.is_recording) {
    return;
  }
  record_barrier(api_, batch.commands, VK_PIPELINE_STAGE_HOST_BIT,
                 VK_ACCESS_HOST_READ_BIT | VK_ACCESS_HOST_WRITE_BIT);
  require(api_.vkEndCommandBuffer(batch.commands), "recording a batch");
  const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                          .commandBufferCount = 1,
                          .pCommandBuffers = &batch.commands};
  require(api_.vkQueueSubmit(context_.queue, 1, &info, batch.fence), "submitting work");
  ++counts_.submissions;
  batch.is_recording = false;
  batch.is_in_flight = true;
  current_ = (current_ + 1) % batches_.size();
}

void Queue::finish(Batch& batch) {
  if (!batch.is_in_flight) {
    return;
  }
  require(api_.vkWaitForFences(context_.device, 1, batch.fence.list(), VK_TRUE, UINT64_MAX),
          "waiting for work");
  require(api_.vkResetFences(context_.device, 1, batch.fence.list()), "resetting a fence");
  batch.is_in_flight = false;
  if (const std::span<std::byte> destination = std::exchange(batch.destination, {});
      !destination.empty()) {
    batch.inbound->invalidate();
    std::memcpy(destination.data(), batch.inbound->mapped(), destination.size());
  }
}

void Queue::wait() {
  require_alive();
  submit();
  for (std::size_t age = 0; age < batches_.size(); ++age) {
    finish(*batches_[(current_ + age) % batches_.size()]);
  }
}

bool Queue::is_idle() const {
  return std::ranges::none_of(
      batches_, [](const auto& batch) { return batch->is_recording || batch->is_in_flight; });
}

void Queue::order(const Batch& batch, std::span<const Access> accesses) {
  if (hazards_.add(accesses)) {
    record_barrier(api_, batch.commands, device_stages, device_reads | device_writes);
  }
}

Range Queue::stage(Batch& batch, const void* source, std::uint64_t bytes) {
  const Range range{&batch.outbound, batch.outbound_used, bytes};
  std::memcpy(range.mapped(), source, bytes);
  batch.outbound_used += round_up(bytes, staging_alignment);
  return range;
}

VkDescriptorSet Queue::describe(Batch& batch, const Dispatch& dispatch) {
  const VkDescriptorSetAllocateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                         batch.descriptors, 1, &dispatch.set_layout};
  VkDescriptorSet set = VK_NULL_HANDLE;
  require(api_.vkAllocateDescriptorSets(context_.device, &info, &set), "making a descriptor set");
  std::array<VkDescriptorBufferInfo, most_buffers + 1> buffers;
  std::array<VkWriteDescriptorSet, most_buffers + 1> writes;
  std::uint32_t count = 0;
  const auto bind = [&](const Range& range, VkDescriptorType type) {
    buffers[count] = {range.block->buffer(), range.offset, range.bytes};
    writes[count] = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                     .dstSet = set,
                     .dstBinding = count,
                     .descriptorCount = 1,
                     .descriptorType = type,
                     .pBufferInfo = &buffers[count]};
    ++count;
  };
  for (const Access& access : dispatch.binds_accesses ? dispatch.accesses : std::span<Access>()) {
    bind(access.range, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
  }
  if (!dispatch.pushes_words) {
    Range words = stage(batch, dispatch.words.data(), dispatch.words.size_bytes());
    words.bytes = round_up(words.bytes, 16);
    bind(words, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER);
  }
  api_.vkUpdateDescriptorSets(context_.device, count, writes.data(), 0, nullptr);
  return set;
}

void Queue::dispatch(const Dispatch& dispatch) {
  const auto bytes = static_cast<std::uint32_t>(dispatch.words.size_bytes());
  Batch& batch = recording(dispatch.work, dispatch.pushes_words ? 0 : bytes);
  if (dispatch.set_layout != VK_NULL_HANDLE) {
    VkDescriptorSet set = describe(batch, dispatch);
    api_.vkCmdBindDescriptorSets(batch.commands, VK_PIPELINE_BIND_POINT_COMPUTE, dispatch.layout, 0,
                                 1, &set, 0, nullptr);
  }
  order(batch, dispatch.accesses);
  api_.vkCmdBindPipeline(batch.commands, VK_PIPELINE_BIND_POINT_COMPUTE, dispatch.pipeline);
  if (dispatch.pushes_words) {
    api_.vkCmdPushConstants(batch.commands, dispatch.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, bytes,
                            dispatch.words.data());
  }
  api_.vkCmdDispatch(batch.commands, dispatch.groups, 1, 1);
}

void Queue::copy(const Batch& batch, const Range& target, const Range& source) const {
  const VkBufferCopy region{source.offset, target.offset, source.bytes};
  api_.vkCmdCopyBuffer(batch.commands, source.block->buffer(), target.block->buffer(), 1, &region);
}

void Queue::upload(const Range& target, const std::byte* source) {
  require_alive();
  // Queued work may still use the range's last tenant. Waiting for it beats a second long copy.
  if (target.block->mapped() != nullptr && (is_idle() || target.bytes >= staging_bytes)) {
    wait();
    std::memcpy(target.mapped(), source, target.bytes);
    return;
  }
  for (std::uint64_t done = 0; done < target.bytes; done += staging_bytes) {
    const Access part{target.part(done, std::min(staging_bytes, target.bytes - done)), true};
    Batch& batch = recording(0, part.range.bytes);
    order(batch, {&part, 1});
    copy(batch, part.range, stage(batch, source + done, part.range.bytes));
  }
}

void Queue::download(std::byte* target, const Range& source) {
  if (source.block->mapped() != nullptr) {
    wait();
    std::memcpy(target, source.mapped(), source.bytes);
    return;
  }
  try {
    for (std::uint64_t done = 0; done < source.bytes; done += staging_bytes) {
      const Access part{source.part(done, std::min(staging_bytes, source.bytes - done)), false};
      Batch& batch = recording(0, 0);
      if (batch.inbound == nullptr) {
        batch.inbound = std::make_unique<Block>(context_, staging_bytes, Block::Use::download);
        ++counts_.system_allocations;
      }
      const std::array accesses{part, Access{{batch.inbound.get(), 0, part.range.bytes}, true}};
      order(batch, accesses);
      copy(batch, accesses[1].range, part.range);
      batch.destination = {target + done, part.range.bytes};
      submit();
    }
    wait();
  } catch (...) {
    // The caller's memory is about to go.
    for (auto& batch : batches_) {
      batch->destination = {};
    }
    throw;
  }
}

}  // namespace tenon::vulkan
