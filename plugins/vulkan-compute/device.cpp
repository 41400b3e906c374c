#include "device.hpp"

#include <fmt/core.h>

#include <tenon/plugin/guard.hpp>

#include "exit.hpp"
#include "gpu/slots/program.hpp"
#include "gpu/table.hpp"
#include "pipeline/pipeline.hpp"

namespace tenon::vulkan {
namespace {

VkPhysicalDevice pick(const Instance& instance, std::size_t index) {
  const std::vector<VkPhysicalDevice> all = instance.devices();
  if (index >= all.size()) {
    throw plugin::Failure(TENON_UNAVAILABLE, fmt::format("there is no device {}", index));
  }
  return all[index];
}

const Range& range_of(void* buffer) { return *static_cast<const Range*>(buffer); }

}  // namespace

Device::Engine::Engine(Device& device)
    : context(device.instance_, device.physical_, device.traits_),
      pool(context, device.args().memory_limit),
      queue(context, device.counts) {}

Device::Device(const tenon_open_args& args)
    : gpu::Device(args),
      instance_(gpu::read_switch(args, "validate") ? &args : nullptr),
      physical_(pick(instance_, args.device_index)),
      traits_(instance_.api, physical_) {
  if (gpu::read_switch(args, "minimal")) {
    traits_.mask_to_minimum();
  }
  if (gpu::read_switch(args, "wide")) {
    traits_.treat_all_as_large();
  }
  if (gpu::read_switch(args, "staging")) {
    traits_.shares_memory = false;
  }
  limits_ = traits_.limits;
  capabilities_ = gpu::describe(limits_, traits_.describe());
  list_for_exit(*this);
}

void Device::enter() { watch_for_exit(); }

Device::~Device() {
  strike_from_exit(*this);
  if (engine_ != nullptr) {
    instance_.api.vkDeviceWaitIdle(engine_->context.device);
  }
  forget_tables();
  forget_kernels();
}

void Device::start() {
  engine_ = std::make_unique<Engine>(*this);
  if (gpu::read_switch(args(), "allow_flush_denormals")) {
    return;
  }
  if (!traits_.float32.keeps_denormals) {
    warn_of_flushing(float32);
  }
  if (limits_.has_float64 && !traits_.float64.keeps_denormals) {
    warn_of_flushing(float64);
  }
}

Range* Device::grow_pool(std::uint64_t bytes, bool frugal) {
  engine_->pool.grow(bytes, frugal);
  ++counts.system_allocations;
  return engine_->pool.take(bytes);
}

void* Device::allocate(std::uint64_t bytes) {
  if (engine_ == nullptr) {
    start();
  }
  engine_->queue.require_alive();
  if (Range* range = engine_->pool.take(bytes)) {
    return range;
  }
  if (engine_->pool.is_wasteful()) {
    empty_pools();
  }
  try {
    return grow_pool(bytes, false);
  } catch (const plugin::Failure& failure) {
    if (failure.status() != TENON_OUT_OF_MEMORY) {
      throw;
    }
  }
  forget_tables();
  empty_pools();
  Range* range = engine_->pool.take(bytes, true);
  return range != nullptr ? range : grow_pool(bytes, true);
}

void Device::release(void* buffer) noexcept { engine_->pool.release(static_cast<Range*>(buffer)); }

void Device::upload(void* buffer, std::uint64_t offset, const void* source, std::uint64_t bytes) {
  engine_->queue.upload(range_of(buffer).part(offset, bytes),
                        static_cast<const std::byte*>(source));
}

void Device::download(void* target, void* buffer, std::uint64_t offset, std::uint64_t bytes) {
  engine_->queue.download(static_cast<std::byte*>(target), range_of(buffer).part(offset, bytes));
}

void Device::synchronize() {
  if (engine_ != nullptr) {
    engine_->queue.wait();
  }
}

void Device::empty_pools() {
  if (engine_ != nullptr) {
    engine_->queue.wait();
    engine_->pool.free_empty_blocks();
  }
}

void Device::report_memory(tenon_usage& usage) {
  if (engine_ != nullptr) {
    engine_->pool.report(usage);
  }
}

/// Few drivers promise to keep denormals, and some keep them all the same.
void Device::warn_of_flushing(DType dtype) {
  const std::uint64_t smallest = 1;
  const gpu::Scratch value(*this, dtype, {1}, &smallest);
  gpu::Program twice(static_cast<tenon_view>(value));
  twice.apply(TENON_OP_ADD, dtype, 0, 0);
  gpu::run_map(*this, twice, value);
  std::uint64_t bits = 0;
  download(&bits, value.buffer, 0, itemsize(dtype));
  if (bits != 2) {
    const std::string text = fmt::format(
        "{} flushes {} denormals to zero; set params.allow_flush_denormals to accept that",
        traits_.name, name(dtype));
    args().log(args().host, TENON_LOG_WARNING, text.c_str());
  }
}

std::unique_ptr<gpu::Kernel> Device::build(const gpu::Launch& launch) {
  return std::make_unique<Pipeline>(engine_->context, launch, disk_cache_);
}

void Device::dispatch(gpu::Kernel& kernel, const gpu::Launch& launch, std::int64_t groups,
                      double work) {
  const auto& pipeline = static_cast<const Pipeline&>(kernel);
  const Interface& interface = pipeline.interface;
  std::array<Access, 16> accesses;
  std::size_t count = 0;
  std::vector<std::uint32_t> with_addresses =
      interface.by_address ? launch.words() : std::vector<std::uint32_t>();
  for (const gpu::Operand& operand : launch.operands()) {
    // Narrow elements may be reached through the words that hold them.
    const Range range = range_of(operand.buffer).part(operand.start, round_up(operand.bytes, 4));
    accesses.at(count++) = {range, operand.writes};
    if (interface.by_address) {
      const VkDeviceAddress address = range.block->address() + range.offset;
      with_addresses.push_back(static_cast<std::uint32_t>(address));
      with_addresses.push_back(static_cast<std::uint32_t>(address >> 32U));
    }
  }
  engine_->queue.dispatch({.pipeline = pipeline.handle,
                           .layout = pipeline.layout,
                           .set_layout = pipeline.set_layout,
                           .accesses = {accesses.data(), count},
                           .binds_accesses = !interface.by_address,
                           .pushes_words = interface.pushes_words,
                           .words = interface.by_address ? with_addresses : launch.words(),
                           .groups = static_cast<std::uint32_t>(groups),
                           .work = work});
}

}  // namespace tenon::vulkan
