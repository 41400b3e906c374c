// Moving host memory between ranks that have agreed. MPI counts in 32 bits, so it goes in chunks.
#pragma once

#include <cstddef>
#include <optional>
#include <tenon/mpi.hpp>
#include <vector>

#include "mpi/channel.hpp"

namespace tenon::mpi {

/// Rank r has the bytes of a whole from element r of this to element r + 1.
using Offsets = std::vector<std::int64_t>;

void broadcast_bytes(const Channel& channel, std::byte* data, std::int64_t bytes, int root);
/// Without a root, every rank gets the whole. `whole` is null on a rank that has none.
void gather_bytes(const Channel& channel, const std::byte* part, std::byte* whole,
                  const Offsets& offsets, std::optional<int> root);
void scatter_bytes(const Channel& channel, const std::byte* whole, std::byte* part,
                   const Offsets& offsets, int root);

/// In place. The dtype is no 16-bit float, and the op is not the mean.
void reduce_elements(const Channel& channel, void* data, std::int64_t count, DType dtype, Op op);

}  // namespace tenon::mpi
