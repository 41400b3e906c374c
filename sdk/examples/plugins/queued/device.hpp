// One opened device. Unless memory or the queue is full, only `download` and `synchronize` wait.
#pragma once

#include <tenon/plugin.h>

#include "memory.hpp"
#include "queue.hpp"

namespace queued {

class OwnedCall;

class Device {
 public:
  explicit Device(const tenon_open_args& args);

  SharedBuffer allocate(std::uint64_t size);
  [[nodiscard]] std::uint64_t bytes_in_use() const { return *meter_; }

  void upload(const SharedBuffer& target, std::uint64_t offset, const void* source,
              std::uint64_t size);
  void download(void* target, const Buffer& source, std::uint64_t offset, std::uint64_t size);
  void copy_from(Device& peer, const SharedBuffer& target, const SharedBuffer& source);

  /// Queues a call of `map` or `matmul`.
  void launch(const tenon_call& call);
  /// Throws the first failure since it was last called.
  void synchronize();

  Queue& queue() { return queue_; }

 private:
  void execute(const OwnedCall& call);

  const tenon_open_args& args_;
  std::int64_t fail_at_;
  std::shared_ptr<Meter> meter_ = std::make_shared<Meter>(0);
  std::mutex allocating_;

  // Only jobs touch these two.
  std::int64_t kernel_count_ = 0;
  std::exception_ptr first_failure_;

  Queue queue_;  ///< The last member, so that it drains while the others still exist.
};

}  // namespace queued
