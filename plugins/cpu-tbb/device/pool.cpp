#include "device/pool.hpp"

#include <algorithm>
#include <bit>
#include <mutex>
#include <new>
#include <string>
#include <tenon/plugin/guard.hpp>

#include "device/fork_safe_mutex.hpp"
#include "device/system.hpp"

namespace tenon::cpu {
namespace {

/// No more than this stays pooled, nor more than a sixteenth of the machine's memory.
constexpr std::uint64_t max_pooled = 1U << 30U;

struct SizeClass {
  std::size_t shelf;
  std::uint64_t size;
};

/// Eight sizes from each power of two to the next, all of them multiples of the alignment.
SizeClass size_class(std::uint64_t bytes) {
  const std::uint64_t last_unit = (std::max<std::uint64_t>(bytes, 1) - 1) / block_alignment;
  const std::uint64_t shift = std::max<std::uint64_t>(std::bit_width(last_unit), 4) - 4;
  const std::uint64_t leading = last_unit >> shift;
  return {(8 * shift) + leading, ((leading + 1) << shift) * block_alignment};
}

/// A mapped block has its header on a page behind it, so that pooling it touches no huge page.
std::uint64_t header_offset(std::uint64_t size) { return size >= mapped_size ? size : 0; }

std::uint64_t with_header(std::uint64_t size) {
  constexpr std::uint64_t largest_page = 64U << 10U;
  return size >= mapped_size ? size + largest_page : size;
}

void* block_of(void* header, std::uint64_t size) {
  return header != nullptr ? static_cast<std::byte*>(header) - header_offset(size) : nullptr;
}

[[noreturn]] void refuse(std::uint64_t bytes, const std::string& why) {
  throw plugin::Failure(TENON_OUT_OF_MEMORY,
                        "cannot allocate " + std::to_string(bytes) + " bytes: " + why);
}

}  // namespace

Pool::Pool(std::uint64_t limit) : limit_(limit), physical_memory_(physical_memory()) {
  fork_safe_mutex();  // The fork handlers are in place before any thread needs them.
}

void* Pool::allocate(std::uint64_t bytes) {
  // The system may grant such a size, and kill the process once it is used.
  if (bytes > physical_memory_ && (limit_ == 0 || limit_ > physical_memory_)) {
    refuse(bytes, "this machine has " + std::to_string(physical_memory_) + " bytes of memory");
  }
  const auto [shelf, size] = size_class(std::min(bytes, physical_memory_));
  const std::scoped_lock lock(fork_safe_mutex());
  if (limit_ != 0 && std::max(bytes, size) > limit_ - in_use_) {
    shrink_to(0);
    refuse(bytes, "memory_limit is " + std::to_string(limit_) + " bytes, of which " +
                      std::to_string(in_use_) + " are in use");
  }
  void* block = block_of(take(shelves_[shelf]), size);
  if (block == nullptr) {
    if (limit_ != 0) {
      shrink_to(limit_ - in_use_ - size);
    }
    block = system_allocate(with_header(size));
    if (block == nullptr) {
      shrink_to(0);
      block = system_allocate(with_header(size));
    }
    if (block == nullptr) {
      refuse(bytes, "the system is out of memory");
    }
    ++system_allocations_;
  }
  in_use_ += size;
  peak_ = std::max(peak_, in_use_);
  return block;
}

void Pool::release(void* block, std::uint64_t bytes) noexcept {
  const auto [shelf, size] = size_class(bytes);
  const std::uint64_t bound = std::min(max_pooled, physical_memory_ / 16);
  std::unique_lock lock(fork_safe_mutex());
  in_use_ -= size;
  if (size > bound) {
    lock.unlock();
    system_free(block, with_header(size));
    return;
  }
  shrink_to(bound - size);
  void* header = static_cast<std::byte*>(block) + header_offset(size);
  shelves_[shelf] = {new (header) Block{shelves_[shelf].first, size}, ++clock_};
  pooled_ += size;
}

void Pool::trim() noexcept {
  const std::scoped_lock lock(fork_safe_mutex());
  shrink_to(0);
}

void Pool::report(tenon_usage& usage) {
  const std::scoped_lock lock(fork_safe_mutex());
  usage.bytes_in_use = in_use_;
  usage.bytes_peak = peak_;
  usage.bytes_pooled = pooled_;
  usage.system_allocations = system_allocations_;
}

Pool::Block* Pool::take(Shelf& shelf) noexcept {
  Block* block = shelf.first;
  if (block != nullptr) {
    shelf.first = block->next;
    pooled_ -= block->size;
  }
  return block;
}

/// Frees the sizes that have gone unused the longest.
void Pool::shrink_to(std::uint64_t bytes) noexcept {
  while (pooled_ > bytes) {
    Shelf& stalest = *std::ranges::min_element(shelves_, {}, [](const Shelf& shelf) {
      return shelf.first != nullptr ? shelf.last_use : UINT64_MAX;
    });
    while (pooled_ > bytes && stalest.first != nullptr) {
      Block* header = take(stalest);
      system_free(block_of(header, header->size), with_header(header->size));
    }
  }
}

}  // namespace tenon::cpu
