#include "mpi/transport.hpp"

#include <algorithm>

namespace tenon::mpi {
namespace {

/// One chunk of a whole, and the piece of it that each rank has.
struct Window {
  std::int64_t start = 0;      ///< In the whole.
  std::int64_t own_start = 0;  ///< Of this rank's piece, in its part.
  int own_count = 0;
  std::vector<int> counts;
  std::vector<int> places;
};

void for_each_window(const Channel& channel, const Offsets& offsets,
                     const std::function<void(const Window&)>& move) {
  Window window{.counts = std::vector<int>(channel.size()),
                .places = std::vector<int>(channel.size())};
  for (; window.start < offsets.back(); window.start += channel.chunk_bytes()) {
    const auto place = [&](int rank) {
      return static_cast<int>(
          std::clamp<std::int64_t>(offsets[rank] - window.start, 0, channel.chunk_bytes()));
    };
    for (int rank = 0; rank < channel.size(); ++rank) {
      window.places[rank] = place(rank);
      window.counts[rank] = place(rank + 1) - place(rank);
    }
    const int own = channel.rank();
    window.own_count = window.counts[own];
    window.own_start = window.own_count == 0 ? 0 : window.start + place(own) - offsets[own];
    move(window);
  }
}

}  // namespace

void broadcast_bytes(const Channel& channel, std::byte* data, std::int64_t bytes, int root) {
  for (std::int64_t done = 0; done < bytes; done += channel.chunk_bytes()) {
    const auto count = static_cast<int>(std::min(bytes - done, channel.chunk_bytes()));
    MPI_Bcast(data + done, count, MPI_BYTE, root, channel.comm());
  }
}

void gather_bytes(const Channel& channel, const std::byte* part, std::byte* whole,
                  const Offsets& offsets, std::optional<int> root) {
  for_each_window(channel, offsets, [&](const Window& window) {
    const std::byte* source = part + window.own_start;
    std::byte* target = whole != nullptr ? whole + window.start : nullptr;
    if (root) {
      MPI_Gatherv(source, window.own_count, MPI_BYTE, target, window.counts.data(),
                  window.places.data(), MPI_BYTE, *root, channel.comm());
    } else {
      MPI_Allgatherv(source, window.own_count, MPI_BYTE, target, window.counts.data(),
                     window.places.data(), MPI_BYTE, channel.comm());
    }
  });
}

void scatter_bytes(const Channel& channel, const std::byte* whole, std::byte* part,
                   const Offsets& offsets, int root) {
  for_each_window(channel, offsets, [&](const Window& window) {
    MPI_Scatterv(whole != nullptr ? whole + window.start : nullptr, window.counts.data(),
                 window.places.data(), MPI_BYTE, part + window.own_start, window.own_count,
                 MPI_BYTE, root, channel.comm());
  });
}

}  // namespace tenon::mpi
