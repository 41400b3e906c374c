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

/// Each cut means that an operand is packed once more, so tiles are as large as `wanted` allows.
TileShape tile_shape(const Block& block, TileShape tile, int64_t wanted) {
  const auto count = [&] {
    return divide_up(block.m.size, tile.rows) * divide_up(block.n.size, tile.columns);
  };
  const auto work = [&] {
    return std::min(tile.rows, block.m.size) * std::min(tile.columns, block.n.size) *
           std::min(block.k.size, 2 * task_work);
  };
  tile = {piece_length(block.m.size, tile.rows, 12), piece_length(block.n.size, tile.columns, 64)};
  while (count() < wanted && work() >= 2 * task_work) {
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
  // OpenBLAS's rounding depends on the cuts, so complex tiles may not depend on the thread count.
  const int64_t threads = device.threads.count();
  const int64_t complex_columns = whole.m.size < 8 ? 2048 : 384;
  const TileShape tile = is_complex(whole.a_dtype)
                             ? tile_shape(whole, {384, complex_columns}, divide_up(4, matrices))
                             : tile_shape(whole, {2048, 1024 / itemsize(whole.a_dtype)},
                                          divide_up(4 * (threads - 1), matrices));
  const int64_t row_tiles = divide_up(whole.m.size, tile.rows);
  const int64_t tiles = row_tiles * divide_up(whole.n.size, tile.columns);
  const int64_t tile_size =
      std::min(tile.rows, whole.m.size) * std::min(tile.columns, whole.n.size);
  const int64_t grain = std::max<int64_t>(1, task_work / whole.k.size / tile_size);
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
