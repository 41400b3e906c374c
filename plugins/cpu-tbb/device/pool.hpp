// The device's allocator. Reusing blocks saves the page faults, which cost more than most kernels.
#pragma once

#include <tenon/plugin.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <vector>

namespace tenon::cpu {

class Pool {
 public:
  /// `limit` bounds the bytes in use and pooled together; 0 is no limit.
  explicit Pool(std::uint64_t limit) : limit_(limit) {}
  ~Pool() { trim(); }
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;

  /// Aligned to 64 bytes. Throws plugin::Failure with TENON_OUT_OF_MEMORY.
  void* allocate(std::uint64_t bytes);
  /// `bytes` is what `allocate` was given.
  void release(void* block, std::uint64_t bytes) noexcept;
  /// Frees every pooled block.
  void trim() noexcept;
  void report(tenon_usage& usage);

 private:
  std::uint64_t limit_;
};

/// Uninitialised working memory from the pool, so that a warm loop never reaches the heap.
template <class T>
class Scratch {
 public:
  Scratch(Pool& pool, std::int64_t count)
      : pool_(pool),
        bytes_(static_cast<std::uint64_t>(count > 0 ? count : 1) * sizeof(T)),
        data_(static_cast<T*>(pool.allocate(bytes_))) {}
  ~Scratch() { pool_.release(data_, bytes_); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  [[nodiscard]] T* data() const { return data_; }
  T& operator[](std::int64_t i) const { return data_[i]; }

 private:
  Pool& pool_;
  std::uint64_t bytes_;
  T* data_;
};

}  // namespace tenon::cpu
