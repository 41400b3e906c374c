// Device memory in stream order. All work is on one stream, so a released block can be handed out
// at once: its next use is queued behind its last.
#pragma once

#include <tenon/plugin.h>

#include <atomic>
#include <map>
#include <memory>

#include "driver/stream.hpp"

namespace tenon::cuda {

/// What the host holds as a buffer.
struct Block {
  CUdeviceptr address;
  std::uint64_t pooled_bytes;  ///< 0 for memory that was adopted.
  /// Another library has had the address, and may have work on it in streams of its own.
  std::atomic<bool> is_exposed{false};
};

inline Block& block_of(void* buffer) { return *static_cast<Block*>(buffer); }

/// A view's first element, as NVIDIA's libraries take it.
inline char* pointer_to(const tenon_view& view) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  return reinterpret_cast<char*>(block_of(view.buffer).address + view.byte_offset);
}

class Pool {
 public:
  /// `limit` is for the bytes in use and pooled together; 0 if there is none.
  Pool(const Stream& stream, std::uint64_t limit) : stream_(stream), limit_(limit) {}
  ~Pool() { free_idle(); }
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;

  /// Null if no idle block fits.
  Block* reuse(std::uint64_t bytes);
  /// A block from the driver. Throws TENON_OUT_OF_MEMORY.
  Block* grow(std::uint64_t bytes);
  void release(Block* block) noexcept;
  /// Waits for the stream, if there is anything to free.
  void free_idle() noexcept;

  void report(tenon_usage& usage) const;

 private:
  Block* hand_out(Block* block);

  const Stream& stream_;
  std::uint64_t limit_;
  std::multimap<std::uint64_t, std::unique_ptr<Block>> idle_;
  std::uint64_t idle_bytes_ = 0;
  std::uint64_t used_bytes_ = 0;
  std::uint64_t peak_bytes_ = 0;
};

}  // namespace tenon::cuda
