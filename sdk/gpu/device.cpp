#include "gpu/device.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <tenon/plugin/guard.hpp>

#include "gpu/launch.hpp"
#include "gpu/scratch.hpp"

namespace tenon::gpu {
namespace {

/// A program that meets ever new expressions or lengths must not grow without bound.
constexpr std::size_t most_kernels = 1024;
constexpr std::size_t most_tables = 64;
constexpr std::int64_t most_table_bytes = 128 << 20;

/// How many forks lie between the process that first asked and this one.
unsigned fork_count() {
  static std::atomic<unsigned> count{0};
  [[maybe_unused]] static const int once = pthread_atfork(nullptr, nullptr, [] { ++count; });
  return count;
}

std::atomic<bool>& is_exiting() {
  static std::atomic<bool> flag{false};
  return flag;
}

}  // namespace

Device::Device(const tenon_open_args& args)
    : disk_cache_(args.cache_dir), args_(args), forks_at_opening_(fork_count()) {
  // Once for each device, so that it runs before the destructor of whatever will own this one.
  (void)std::atexit([] { is_exiting() = true; });
}

bool Device::is_inherited() const { return fork_count() != forks_at_opening_; }

bool Device::can_close() const { return !is_inherited() && !is_exiting(); }

Kernel& Device::kernel_for(const std::string& key, const Launch& launch) {
  if (const auto found = kernels_.find(key); found != kernels_.end()) {
    return *found->second;
  }
  if (kernels_.size() >= most_kernels) {
    synchronize();
    forget_kernels();
  }
  const auto start = std::chrono::steady_clock::now();
  Kernel& kernel = *kernels_.emplace(key, build(launch)).first->second;
  if (TENON_HAS(tenon_open_args, &args_, trace)) {
    const std::chrono::nanoseconds spent = std::chrono::steady_clock::now() - start;
    args_.trace(args_.host, "compile", launch.files().back(), spent.count());
  }
  return kernel;
}

std::shared_ptr<const Scratch> Device::find_table(const std::string& key) {
  const auto found =
      std::ranges::find_if(tables_, [&](const auto& row) { return row.first == key; });
  if (found == tables_.end()) {
    return nullptr;
  }
  tables_.splice(tables_.begin(), tables_, found);
  return found->second;
}

void Device::keep_table(const std::string& key, std::shared_ptr<const Scratch> table) {
  // One transform uses a few, which stay however large they are.
  constexpr std::size_t fewest_tables = 8;
  tables_.emplace_front(key, std::move(table));
  std::int64_t bytes = 0;
  std::size_t count = 0;
  tables_.remove_if([&](const auto& row) {
    bytes += row.second->bytes();
    return ++count > most_tables || (count > fewest_tables && bytes > most_table_bytes);
  });
}

Session::Session(Device& device) : device_(device) {
  if (device.is_inherited()) {
    throw plugin::Failure(TENON_DEVICE_LOST,
                          "the device was opened before this process was forked; spawn it instead");
  }
  lock_ = std::unique_lock(device.mutex_);
  device.enter();
}

}  // namespace tenon::gpu
