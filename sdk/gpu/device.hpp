// What the shared kernels need of a GPU: memory, a compiler and one in-order queue.
#pragma once

#include <tenon/plugin.h>

#include <cstdint>
#include <limits>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "gpu/compile/disk_cache.hpp"

namespace tenon::gpu {

class Launch;
class Scratch;

constexpr std::int64_t divide_up(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }

struct Limits {
  static constexpr std::int64_t none = std::numeric_limits<std::int64_t>::max();

  int group_size = 256;   ///< Threads in every group: 128 or 256.
  int subgroup_size = 1;  ///< Neighbouring threads that can shuffle; a power of two.
  int shared_bytes = 32768;
  int operands = 16;     ///< Of one kernel; at least 4.
  int vector_bytes = 0;  ///< The width of a load that pays for contiguous operands; 0 if none does.
  std::int64_t groups = 65535;  ///< In one dispatch.
  std::int64_t alignment = 16;  ///< Of an operand's start within its buffer; at least 16.
  std::int64_t binding_bytes = none;
  std::int64_t buffer_bytes = none;
  double work_at_once = 1e300;  ///< In one dispatch, by the measure of cost.hpp.
  bool has_float64 = true;
  bool has_int64 = true;
  bool has_wide_indices = true;
  bool is_always_wide = false;  ///< For testing: small tensors are counted in 64 bits too.
};

/// A compiled kernel, which a backend derives from.
struct Kernel {
  virtual ~Kernel() = default;
};

/// Errors are thrown as plugin::Failure. A call comes only inside a `Session`, one at a time.
class Device {
 public:
  explicit Device(const tenon_open_args& args);
  /// A backend first calls `forget_kernels` and `forget_tables`, while it can still free them.
  virtual ~Device() = default;
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  [[nodiscard]] const tenon_open_args& args() const { return args_; }
  [[nodiscard]] const Limits& limits() const { return limits_; }
  [[nodiscard]] virtual const std::string& capabilities() const = 0;

  /// Where memory is short, this first calls `forget_tables` and empties the pools.
  virtual void* allocate(std::uint64_t bytes) = 0;
  /// Work that is already queued may still use the buffer.
  virtual void release(void* buffer) noexcept = 0;
  /// As the slots `array` and `to_host`.
  virtual void upload(void* buffer, std::uint64_t offset, const void* source,
                      std::uint64_t bytes) = 0;
  virtual void download(void* target, void* buffer, std::uint64_t offset, std::uint64_t bytes) = 0;
  virtual void synchronize() = 0;
  virtual void empty_pools() = 0;
  /// The bytes in use, at peak and pooled.
  virtual void report_memory(tenon_usage& usage) = 0;

  /// By how many bytes a view's first element lies past a multiple of `bytes`, at most 16.
  [[nodiscard]] std::int64_t misalignment(const tenon_view& view, std::int64_t bytes) const {
    return (misalignment_of(view.buffer) + view.byte_offset) % bytes;
  }
  /// The same for a buffer's start and 16 bytes. Only adopted memory need not be aligned.
  [[nodiscard]] virtual std::int64_t misalignment_of(void* /*buffer*/) const { return 0; }

  /// Queues `groups` groups with the launch's present words.
  virtual void dispatch(Kernel& kernel, const Launch& launch, std::int64_t groups, double work) = 0;
  Kernel& kernel_for(const std::string& key, const Launch& launch);

  /// Constants on the device, such as an FFT's roots. The most recently used are kept.
  [[nodiscard]] std::shared_ptr<const Scratch> find_table(const std::string& key);
  void keep_table(const std::string& key, std::shared_ptr<const Scratch> table);
  void forget_tables() { tables_.clear(); }

  /// Whether this is a forked child of the process that opened the device. No driver works there.
  [[nodiscard]] bool is_inherited() const;
  /// False in such a child, and once the process is exiting: a driver ends before any static object
  /// that is older than it, and may crash if it is called then.
  [[nodiscard]] bool can_close() const;

  struct Counts {
    std::uint64_t system_allocations = 0;
    std::uint64_t dispatches = 0;
    std::uint64_t submissions = 0;
    std::uint64_t compilations = 0;
  } counts;

 protected:
  friend class Session;

  /// Compiles `write_source(launch, ...)`, or takes it from `disk_cache_`.
  virtual std::unique_ptr<Kernel> build(const Launch& launch) = 0;
  /// Around each session. If `enter` throws, `leave` is not called.
  virtual void enter() {}
  virtual void leave() noexcept {}
  void forget_kernels() { kernels_.clear(); }

  Limits limits_;
  DiskCache disk_cache_;

 private:
  const tenon_open_args& args_;
  std::mutex mutex_;
  unsigned forks_at_opening_;
  std::unordered_map<std::string, std::unique_ptr<Kernel>> kernels_;
  std::list<std::pair<std::string, std::shared_ptr<const Scratch>>> tables_;
};

/// One thread's turn at a device.
class Session {
 public:
  /// Throws TENON_DEVICE_LOST in a forked child.
  explicit Session(Device& device);
  ~Session() { device_.leave(); }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

 private:
  Device& device_;
  std::unique_lock<std::mutex> lock_;
};

}  // namespace tenon::gpu
