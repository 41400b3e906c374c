// Cuts large products into tiles for the threads.
#include "linalg/gemm.hpp"

#include "linalg/product.hpp"

namespace tenon::cpu::linalg {
namespace {

/// The multiply-adds that are worth waking a thread for.
constexpr int64_t task_work = 1 << 19;

struct TileShape {
  int64_t rows;
  int64_t columns;
};

/// The length of equal pieces of at most about `limit`.
int64_t piece_length(int64_t size, int64_t limit, int64_t multiple) {
  return round_up(divide_up(size, divide_up(size, limit)), multiple);
}

/// In real multiply-adds. A skinny tile is bound by memory, and costs as much as a wider one.
int64_t tile_work(const Block& block, TileShape tile) {
  const int64_t rows = std::max<int64_t>(std::min(tile.rows, block.m.size), 8);
  const int64_t columns = std::max<int64_t>(std::min(tile.columns, block.n.size), 8);
  return rows * columns * std::min(block.k.size, task_work) * (is_complex(block.a_dtype) ? 4 : 1);
}

/// Each cut means that an operand is packed once more, so tiles are as large as `wanted` allows.
TileShape cut_into(const Block& block, TileShape limit, int64_t wanted) {
  TileShape tile{piece_length(block.m.size, limit.rows, 12),
                 piece_length(block.n.size, limit.columns, 64)};
  while (divide_up(block.m.size, tile.rows) * divide_up(block.n.size, tile.columns) < wanted &&
         tile_work(block, tile) >= 2 * task_work) {
    if (tile.columns > std::max<int64_t>(tile.rows, 64)) {
      tile.columns = round_up(tile.columns / 2, 64);
    } else if (tile.rows > 48) {
      tile.rows = round_up(tile.rows / 2, 12);
    } else {
      break;
    }
  }
  return tile;
}

TileShape tile_shape(const Block& block, int64_t matrices, int64_t threads) {
  // OpenBLAS's rounding depends on the cuts, so complex tiles may not depend on the thread count.
  if (is_complex(block.a_dtype)) {
    return cut_into(block, {256, block.m.size < 8 ? 2048 : 256}, divide_up(4, matrices));
  }
  return cut_into(block, {2048, packed_row_bytes / itemsize(block.a_dtype)},
                  divide_up(4 * (threads - 1), matrices));
}

template <class T>
Gemm<T> gemm_of(const Block& block) {
  return {{static_cast<const T*>(block.a), block.m.size, block.k.size, block.m.a, block.k.a},
          {static_cast<const T*>(block.b), block.k.size, block.n.size, block.k.b, block.n.b},
          {static_cast<T*>(block.c), block.m.size, block.n.size, block.m.c, 1}};
}

}  // namespace

void run_gemm(Device& device, const Product& product) {
  const Block& whole = product.block;
  const int64_t matrices = product.block_count() * whole.batch.size;
  const TileShape tile = tile_shape(whole, matrices, device.threads.count());
  const int64_t row_tiles = divide_up(whole.m.size, tile.rows);
  const int64_t tiles = row_tiles * divide_up(whole.n.size, tile.columns);
  const int64_t grain = divide_up(task_work, tile_work(whole, tile));
  device.threads.parallel_for(matrices * tiles, grain, [&](int64_t begin, int64_t end) {
    for (int64_t task = begin; task < end; ++task) {
      const int64_t matrix = task / tiles;
      Block block = product.block_at(matrix / whole.batch.size);
      block.advance(block.batch, matrix % whole.batch.size);
      block.narrow(block.m, task % row_tiles * tile.rows, tile.rows);
      block.narrow(block.n, task % tiles / row_tiles * tile.columns, tile.columns);
      visit_inexact(block.a_dtype, [&]<class T>() { gemm_tile(device, gemm_of<T>(block)); });
    }
  });
}

}  // namespace tenon::cpu::linalg
