// One opened Vulkan device.
#pragma once

#include <memory>
#include <string>
#include <tenon/dtype.hpp>

#include "driver/pool.hpp"
#include "driver/queue.hpp"
#include "gpu/device.hpp"

namespace tenon::vulkan {

class Device final : public gpu::Device {
 public:
  explicit Device(const tenon_open_args& args);
  ~Device() override;

  [[nodiscard]] const std::string& capabilities() const override { return capabilities_; }

  void* allocate(std::uint64_t bytes) override;
  void release(void* buffer) noexcept override;
  void upload(void* buffer, std::uint64_t offset, const void* source, std::uint64_t bytes) override;
  void download(void* target, void* buffer, std::uint64_t offset, std::uint64_t bytes) override;
  void synchronize() override;
  void empty_pools() override;
  void report_memory(tenon_usage& usage) override;
  void dispatch(gpu::Kernel& kernel, const gpu::Launch& launch, std::int64_t groups,
                double work) override;

 private:
  /// The queue ends first, and waits for the work that uses the pool.
  struct Engine {
    explicit Engine(Device& device);

    Context context;
    Pool pool;
    Queue queue;
  };

  std::unique_ptr<gpu::Kernel> build(const gpu::Launch& launch) override;
  void enter() override;
  void start();
  Range* grow_pool(std::uint64_t bytes, bool frugal);
  void warn_of_flushing(DType dtype);

  Instance instance_;
  VkPhysicalDevice physical_;
  Traits traits_;
  std::string capabilities_;
  /// Made with the first buffer, since `auto` opens a device merely to learn what it is.
  std::unique_ptr<Engine> engine_;
};

}  // namespace tenon::vulkan
