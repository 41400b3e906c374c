// Copies to and from the host, through a ring of pinned memory. The driver would make the caller
// wait for a copy from any other.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "driver/stream.hpp"

namespace tenon::cuda {

class Staging {
 public:
  /// The stream is drained before this ends.
  explicit Staging(const Stream& stream) : stream_(stream) {}

  /// Waits only when the whole ring is still on its way.
  void upload(CUdeviceptr target, const std::byte* source, std::uint64_t bytes);
  void download(std::byte* target, CUdeviceptr source, std::uint64_t bytes);

 private:
  struct Chunk {
    [[nodiscard]] std::byte* data();
    /// Until the copies before `last_use` are done.
    void wait();

    Owned<void*, &Driver::cuMemFreeHost> memory;
    Event last_use;
  };

  const Stream& stream_;
  std::array<Chunk, 16> chunks_;
  std::size_t current_ = 0;
  std::uint64_t filled_ = 0;  ///< Of the current chunk, which many small uploads share.
};

}  // namespace tenon::cuda
