#include "map/kernels/strided.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "support/transpose.hpp"

namespace tenon::cpu::map {
namespace {

/// One axis of a transfer.
struct Run {
  explicit Run(const Transfer::Axis& axis)
      : size(axis.size), to(axis.strides[0]), from(axis.strides[1]) {}

  std::int64_t size;
  std::int64_t to;
  std::int64_t from;
};

/// An innermost loop shorter than this costs more to start than to run.
constexpr std::int64_t short_run = 8;

/// Takes the innermost axis off the transfer or, if that is short, the longest.
Run take_line(Transfer& transfer) {
  if (transfer[transfer.rank() - 1].size < short_run) {
    const auto longest = std::ranges::max_element(transfer, {}, &Transfer::Axis::size);
    std::iter_swap(longest, transfer.end() - 1);
  }
  return Run(transfer.pop());
}

/// Takes two axes off the transfer: the rows, then the columns that the innermost loop walks.
std::pair<Run, Run> take_plane(Transfer& transfer) {
  const Run columns(transfer.pop());
  if (columns.size >= short_run || transfer.rank() == 0) {
    return {Run(transfer.pop()), columns};
  }
  std::iter_swap(std::ranges::max_element(transfer, {}, &Transfer::Axis::size), transfer.end() - 1);
  return {columns, Run(transfer.pop())};
}

/// Rows of a transposed source are copied this many at a time.
constexpr std::int64_t band = 4;

/// Moves elements of `size` bytes, whatever their type and alignment.
template <std::int64_t size>
struct Mover {
  static void fill(std::byte* target, const std::byte* source, std::int64_t count) {
    constexpr std::int64_t group = 16 / size;
    std::array<std::byte, 16> pattern;
#pragma GCC unroll 16
    for (std::int64_t i = 0; i < group; ++i) {
      std::memcpy(&pattern[i * size], source, size);
    }
    std::int64_t i = 0;
#pragma GCC unroll 4
    for (; i + group <= count; i += group) {
      std::memcpy(target + (i * size), pattern.data(), pattern.size());
    }
    for (; i < count; ++i) {
      std::memcpy(target + (i * size), pattern.data(), size);
    }
  }

  /// Halves the stores that the parts of complex numbers need. Returns how many it has moved.
  static std::int64_t gather_pairs(std::byte* target, const std::byte* source, Run line) {
    std::int64_t i = 0;
    if constexpr (size == 8) {
      using Pair [[gnu::vector_size(16)]] = std::uint64_t;
      const auto word = [&](std::int64_t index) {
        std::uint64_t bits = 0;
        std::memcpy(&bits, source + (index * line.from * size), size);
        return bits;
      };
      const std::int64_t paired = line.to == 1 ? line.size - 1 : 0;
#pragma GCC unroll 2
      for (; i < paired; i += 2) {
        const Pair pair{word(i), word(i + 1)};
        std::memcpy(target + (i * size), &pair, sizeof pair);
      }
    }
    return i;
  }

  static void copy_line(std::byte* target, const std::byte* source, Run line,
                        const VectorMoves& moves) {
    if (line.to == 1 && line.from == 1) {
      std::memmove(target, source, line.size * size);
      return;
    }
    if (line.to == 1 && line.size * size >= 64 && moves.gather != nullptr) {
      const std::int64_t done = moves.gather(target, source, line.from, line.size);
      if (done == line.size) {
        return;
      }
      target += done * size;
      source += done * line.from * size;
      line.size -= done;
    }
    if (line.to == 1 && line.from == 0) {
      fill(target, source, line.size);
    } else {
#pragma GCC unroll 4
      for (std::int64_t i = gather_pairs(target, source, line); i < line.size; ++i) {
        std::memmove(target + (i * line.to * size), source + (i * line.from * size), size);
      }
    }
  }

  static void copy_band(std::byte* target, const std::byte* source, Run rows, Run columns) {
    std::int64_t column = 0;
    if constexpr (size == 4 || size == 8) {
      constexpr std::int64_t side = 16 / size;
      for (; rows.from == 1 && columns.to == 1 && column + side <= columns.size; column += side) {
#pragma GCC unroll 2
        for (std::int64_t row = 0; row < band; row += side) {
          transpose_square<size>(target + (((row * rows.to) + column) * size), rows.to * size,
                                 source + ((row + (column * columns.from)) * size),
                                 columns.from * size);
        }
      }
    }
    for (; column < columns.size; ++column) {
#pragma GCC unroll 4
      for (std::int64_t row = 0; row < band; ++row) {
        std::memmove(target + (((row * rows.to) + (column * columns.to)) * size),
                     source + (((row * rows.from) + (column * columns.from)) * size), size);
      }
    }
  }

  static void copy_plane(std::byte* target, const std::byte* source, Run rows, Run columns,
                         const VectorMoves& moves) {
    if (moves.transpose != nullptr && rows.from == 1 && columns.to == 1 && columns.from != 0 &&
        std::min(rows.size, columns.size) >= moves.side) {
      moves.transpose(target, rows.to * size, source, columns.from * size, rows.size, columns.size);
      return;
    }
    const bool transposed = rows.from != 0 && std::abs(rows.from) < std::abs(columns.from);
    const std::int64_t banded = transposed ? rows.size - (rows.size % band) : 0;
    // A few columns at a time, so that their cache lines last from one band to the next.
    constexpr std::int64_t width = std::max<std::int64_t>(64 / size, 8);
    for (std::int64_t column = 0; banded > 0 && column < columns.size; column += width) {
      Run few = columns;
      few.size = std::min(width, columns.size - column);
      for (std::int64_t row = 0; row < banded; row += band) {
        copy_band(target + (((row * rows.to) + (column * columns.to)) * size),
                  source + (((row * rows.from) + (column * columns.from)) * size), rows, few);
      }
    }
    for (std::int64_t row = banded; row < rows.size; ++row) {
      copy_line(target + (row * rows.to * size), source + (row * rows.from * size), columns, moves);
    }
  }
};

template <class Visitor>
void with_mover(std::int64_t itemsize, const Visitor& visitor) {
  switch (itemsize) {
    case 1:
      return visitor(Mover<1>{});
    case 2:
      return visitor(Mover<2>{});
    case 4:
      return visitor(Mover<4>{});
    case 8:
      return visitor(Mover<8>{});
    default:
      return visitor(Mover<16>{});
  }
}

/// Copies rows of fewer than `2 * piece` bytes, each as one or two pieces. Strides are in bytes.
template <std::int64_t piece>
void copy_short_rows(std::byte* target, const std::byte* source, Run rows, std::int64_t bytes) {
  if constexpr (piece > 2) {
    if (bytes < piece) {
      return copy_short_rows<piece / 2>(target, source, rows, bytes);
    }
  }
  const auto move = [&](std::int64_t row, std::int64_t start) {
    std::array<std::byte, piece> held;
    std::memcpy(held.data(), source + (row * rows.from) + start, piece);
    std::memcpy(target + (row * rows.to) + start, held.data(), piece);
  };
#pragma GCC unroll 2
  for (std::int64_t row = 0; row < rows.size; ++row) {
    move(row, 0);
    if (bytes != piece) {
      move(row, bytes - piece);
    }
  }
}

/// Copies a transfer whose rows are short and contiguous in one pass, where going by columns would
/// take one for each. False for any other.
bool copy_if_short_rows(Transfer& transfer, std::byte* target, const std::byte* source,
                        std::int64_t itemsize) {
  constexpr std::int64_t largest_piece = 64;
  if (transfer.rank() < 2) {
    return false;
  }
  const Run columns(transfer[transfer.rank() - 1]);
  const std::int64_t bytes = columns.size * itemsize;
  if (columns.to != 1 || columns.from != 1 || bytes >= 2 * largest_piece) {
    return false;
  }
  transfer.pop();
  Run rows = take_line(transfer);
  rows.to *= itemsize;
  rows.from *= itemsize;
  transfer.for_each([&](const Transfer::Offsets& offsets) {
    copy_short_rows<largest_piece>(target + (offsets[0] * itemsize),
                                   source + (offsets[1] * itemsize), rows, bytes);
  });
  return true;
}

}  // namespace

void copy(Transfer& transfer, void* target, const void* source, std::int64_t itemsize,
          const VectorMoves& moves) {
  transfer.coalesce();
  if (copy_if_short_rows(transfer, static_cast<std::byte*>(target),
                         static_cast<const std::byte*>(source), itemsize)) {
    return;
  }
  const std::pair<Run, Run> plane = take_plane(transfer);
  with_mover(itemsize, [&](auto mover) {
    transfer.for_each([&](const Transfer::Offsets& offsets) {
      mover.copy_plane(static_cast<std::byte*>(target) + (offsets[0] * itemsize),
                       static_cast<const std::byte*>(source) + (offsets[1] * itemsize), plane.first,
                       plane.second, moves);
    });
  });
}

void write_offsets(Transfer& transfer, std::int64_t* target, std::int64_t first) {
  transfer.coalesce();
  const Run line(transfer.pop());
  transfer.for_each([&](const Transfer::Offsets& offsets) {
    std::int64_t* out = target + offsets[0];
    const std::int64_t start = first + offsets[1];
#pragma GCC unroll 4
    for (std::int64_t i = 0; i < line.size; ++i) {
      out[i * line.to] = start + (i * line.from);
    }
  });
}

void fill(void* target, const void* element, std::int64_t count, std::int64_t itemsize) {
  with_mover(itemsize, [&](auto mover) {
    mover.fill(static_cast<std::byte*>(target), static_cast<const std::byte*>(element), count);
  });
}

void pad(void* target, std::int64_t padded_count, const void* source, std::int64_t count,
         std::int64_t itemsize) {
  fill(target, source, padded_count, itemsize);
  std::memcpy(target, source, count * itemsize);
}

void copy_bytes(void* target, const void* source, std::int64_t bytes) {
  std::memcpy(target, source, bytes);
}

}  // namespace tenon::cpu::map
