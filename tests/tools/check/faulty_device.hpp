// The faulty plugin's device. With OWN_MEMORY its queue runs only when the host waits for it.
#pragma once

#include <tenon/plugin.h>

#include <atomic>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace faulty {

inline constexpr bool own_memory = OWN_MEMORY;

struct Device {
  const tenon_open_args* args;
  std::string fault;
  std::recursive_mutex mutex;
  std::list<std::function<void()>> queue;
  std::list<std::vector<char>> forgotten;
  std::list<void*> adopted;
  std::atomic<std::uint64_t> bytes_in_use = 0;
  std::atomic<int> questions = 0;
  std::atomic<double> shared_total = 0;

  void submit(std::function<void()> work, bool first = false) {
    if (!own_memory) {
      work();
      return;
    }
    const std::lock_guard lock(mutex);
    queue.insert(first ? queue.begin() : queue.end(), std::move(work));
  }

  void drain(const bool& is_enough = false) {
    const std::lock_guard lock(mutex);
    while (!queue.empty() && !is_enough) {
      const std::function<void()> work = std::move(queue.front());
      queue.pop_front();
      work();
    }
  }

  /// An event: a job that runs the queue up to its present end.
  std::function<void()> record() {
    const auto is_reached = std::make_shared<bool>(false);
    submit([=] { *is_reached = true; });
    return [=, this] { drain(*is_reached); };
  }

  /// Whether the buffer was adopted.
  bool disown(void* buffer) {
    const std::lock_guard lock(mutex);
    return adopted.remove(buffer) > 0;
  }
};

inline Device& device_of(void* device) { return *static_cast<Device*>(device); }

/// All but the kernels, `open` and `close`.
void add_memory_slots(tenon_plugin& table);

}  // namespace faulty
