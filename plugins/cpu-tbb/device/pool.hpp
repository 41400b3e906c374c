// The device's allocator. Reusing blocks saves the page faults, which cost more than most kernels.
#pragma once

#include <tenon/plugin.h>

#include <array>
#include <cstddef>
#include <cstdint>

namespace tenon::cpu {

class Pool {
 public:
  /// `limit` bounds the bytes in use and pooled together; 0 is no limit.
  explicit Pool(std::uint64_t limit);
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
  /// The header of a pooled block.
  struct Block {
    Block* next;
    std::uint64_t size;
  };

  /// The pooled blocks of one size, the most recently released first.
  struct Shelf {
    Block* first = nullptr;
    std::uint64_t last_use = 0;
  };

  Block* take(Shelf& shelf) noexcept;
  void shrink_to(std::uint64_t bytes) noexcept;

  std::uint64_t limit_;
  std::uint64_t physical_memory_;
  std::uint64_t in_use_ = 0;
  std::uint64_t peak_ = 0;
  std::uint64_t pooled_ = 0;
  std::uint64_t system_allocations_ = 0;
  std::uint64_t clock_ = 0;
  std::array<Shelf, 512> shelves_{};
};

/// Uninitialised working memory from the pool, so that a warm loop never reaches the heap.
template <class T>
class Scratch {
 public:
  Scratch(Pool& pool, std::int64_t count)
      : pool_(pool),
        bytes_(bytes_for(static_cast<std::uint64_t>(count > 0 ? count : 1))),
        data_(static_cast<T*>(pool.allocate(bytes_))) {}
  ~Scratch() { pool_.release(data_, bytes_); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  [[nodiscard]] T* data() const { return data_; }
  T& operator[](std::int64_t i) const { return data_[i]; }

 private:
  /// Saturates, so that the pool refuses a size that overflows.
  static std::uint64_t bytes_for(std::uint64_t count) {
    return count <= UINT64_MAX / sizeof(T) ? count * sizeof(T) : UINT64_MAX;
  }

  Pool& pool_;
  std::uint64_t bytes_;
  T* data_;
};

}  // namespace tenon::cpu
