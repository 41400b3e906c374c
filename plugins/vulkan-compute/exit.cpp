#include "exit.hpp"

#include <unistd.h>

#include <mutex>
#include <set>
#include <tenon/plugin/guard.hpp>

namespace tenon::vulkan {
namespace {

struct OpenDevices {
  std::mutex mutex;
  std::set<gpu::Device*> all;
};

OpenDevices& open_devices() {
  static auto* const devices = new OpenDevices;  // A device may be closed during the exit.
  return *devices;
}

struct ExitWatch {
  ~ExitWatch() {
    // Another thread's end, or a forked child's, is not the end of these devices.
    if (getpid() != process || gettid() != process) {
      return;
    }
    const std::lock_guard lock(open_devices().mutex);
    for (gpu::Device* device : open_devices().all) {
      tenon_error unheard{sizeof unheard};
      plugin::guard(&unheard, [&] {
        const gpu::Session session(*device);
        device->synchronize();
      });
    }
  }

  pid_t process = getpid();
};

}  // namespace

void watch_for_exit() noexcept { thread_local const ExitWatch watch; }

void list_for_exit(gpu::Device& device) {
  const std::lock_guard lock(open_devices().mutex);
  open_devices().all.insert(&device);
}

void strike_from_exit(gpu::Device& device) noexcept {
  const std::lock_guard lock(open_devices().mutex);
  open_devices().all.erase(&device);
}

}  // namespace tenon::vulkan
