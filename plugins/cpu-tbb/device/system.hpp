// What the plugin needs of the operating system.
#pragma once

#include <cstdint>

namespace tenon::cpu {

inline constexpr std::uint64_t block_alignment = 64;
/// From this size on, a block is a mapping of its own, so that freeing it frees the memory.
inline constexpr std::uint64_t mapped_size = 1U << 20U;

std::uint64_t physical_memory();

/// `size` is a multiple of the alignment. Null on failure.
void* system_allocate(std::uint64_t size);
void system_free(void* block, std::uint64_t size);
/// Gives the pages of a mapped block back, so that it reads as zeros. False if that failed.
bool system_clear(void* block, std::uint64_t size);

/// Has these called around every fork, on a system that forks. Any may be null.
void on_fork(void (*before)(), void (*in_parent)(), void (*in_child)());

}  // namespace tenon::cpu
