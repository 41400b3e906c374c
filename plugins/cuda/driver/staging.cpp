#include "driver/staging.hpp"

#include <algorithm>
#include <cstring>

namespace tenon::cuda {
namespace {

constexpr std::uint64_t chunk_bytes = 2U << 20U;
constexpr std::uint64_t alignment = 256;

}  // namespace

std::byte* Staging::Chunk::data() {
  if (memory == nullptr) {
    void* pinned = nullptr;
    check(driver().cuMemHostAlloc(&pinned, chunk_bytes, 0), "pinning host memory");
    memory.reset(pinned);
  }
  return static_cast<std::byte*>(memory.get());
}

void Staging::Chunk::wait() {
  if (last_use != nullptr) {
    check_work(driver().cuEventSynchronize(last_use.get()));
    last_use.reset();
  }
}

void Staging::upload(CUdeviceptr target, const std::byte* source, std::uint64_t bytes) {
  for (std::uint64_t done = 0; done < bytes;) {
    if (filled_ == chunk_bytes) {
      chunks_[current_].last_use = stream_.mark();
      current_ = (current_ + 1) % chunks_.size();
      filled_ = 0;
    }
    chunks_[current_].wait();
    const std::uint64_t count = std::min(bytes - done, chunk_bytes - filled_);
    std::byte* staged = chunks_[current_].data() + filled_;
    std::memcpy(staged, source + done, count);
    check(driver().cuMemcpyHtoDAsync(target + done, staged, count, stream_.get()),
          "copying to the device");
    filled_ += (count + alignment - 1) / alignment * alignment;
    done += count;
  }
}

/// The device fills one chunk while the host empties another. Uploads that still need those two
/// are ahead in the stream.
void Staging::download(std::byte* target, CUdeviceptr source, std::uint64_t bytes) try {
  const auto chunk_at = [&](std::uint64_t first) -> Chunk& {
    return chunks_[first / chunk_bytes % 2];
  };
  const auto request = [&](std::uint64_t first) {
    check(driver().cuMemcpyDtoHAsync(chunk_at(first).data(), source + first,
                                     std::min(chunk_bytes, bytes - first), stream_.get()),
          "copying to the host");
    chunk_at(first).last_use = stream_.mark();
  };
  request(0);
  for (std::uint64_t first = 0; first < bytes; first += chunk_bytes) {
    if (first + chunk_bytes < bytes) {
      request(first + chunk_bytes);
    }
    chunk_at(first).wait();
    std::memcpy(target + first, chunk_at(first).data(), std::min(chunk_bytes, bytes - first));
  }
  current_ = 0;
  filled_ = 0;
} catch (...) {
  stream_.drain();  // A copy that is still queued would overwrite a later upload.
  throw;
}

}  // namespace tenon::cuda
