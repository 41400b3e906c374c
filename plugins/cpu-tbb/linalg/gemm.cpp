// Cuts large products into tiles for the threads.
#include "linalg/gemm.hpp"

#include "linalg/copy.hpp"
#include "linalg/product.hpp"

namespace tenon::cpu::linalg {
namespace {

/// The float32 multiply-adds that are worth waking a thread for.
constexpr int64_t task_work = 1 << 19;

/// The length of equal pieces of at most about `limit`.
int64_t piece_length(int64_t size, int64_t limit, int64_t multiple) {
  return round_up(divide_up(size, divide_up(size, limit)), multiple);
}

template <class T>
class Tiling {
 public:
  /// Each cut means that an operand is read once more, so tiles are as large as `wanted` allows.
  Tiling(const Gemm<T>& gemm, int64_t wanted)
      : m_(gemm.c.rows),
        n_(gemm.c.columns),
        k_(gemm.a.columns),
        rows_(piece_length(m_, 2048, 12)),
        columns_(piece_length(n_, packed_row_bytes / sizeof(T), panel)) {
    while (count() < wanted && work() >= 2 * task_work) {
      // Cutting the rows means packing b again, which only tall tiles repay.
      if (columns_ > panel && rows_ < 2 * columns_) {
        columns_ = round_up(columns_ / 2, panel);
      } else if (rows_ > 24) {
        rows_ = round_up(divide_up(rows_, 2), 12);
      } else {
        break;
      }
    }
  }

  [[nodiscard]] int64_t count() const { return divide_up(m_, rows_) * divide_up(n_, columns_); }
  [[nodiscard]] int64_t grain() const { return divide_up(task_work, work()); }

  void run(Device& device, const Gemm<T>& gemm, int64_t tile) const {
    const int64_t column_tiles = divide_up(n_, columns_);
    const int64_t column = tile % column_tiles * columns_;
    const int64_t top = tile / column_tiles * rows_;
    const int64_t row = std::max(top, column - gemm.reach);
    const int64_t rows = std::min(top + rows_, m_) - row;
    if (rows > 0) {
      gemm_tile(device,
                Gemm<T>{window(gemm.a, row, 0, rows, k_), window(gemm.b, 0, column, k_, columns_),
                        window(gemm.c, row, column, rows, columns_), gemm.update, gemm.conjugate_a,
                        gemm.conjugate_b, gemm.reach + row - column});
    }
  }

 private:
  static constexpr int64_t panel = panel_bytes / sizeof(T);

  /// A skinny tile is bound by memory, and costs as much as a wider one.
  [[nodiscard]] int64_t work() const {
    constexpr int64_t weight = sizeof(T) / (is_complex_v<T> ? 2 : 4);
    return std::max<int64_t>(std::min(rows_, m_), 8) * std::max(std::min(columns_, n_), panel / 4) *
           std::min(k_, task_work) * weight;
  }

  int64_t m_;
  int64_t n_;
  int64_t k_;
  int64_t rows_;
  int64_t columns_;
};

int64_t tiles_wanted(const Device& device) { return 4 * (device.threads.count() - int64_t{1}); }

template <class T>
Gemm<T> gemm_of(const Product& product, int64_t matrix) {
  Block block = product.block_at(matrix / product.block.batch.size);
  block.advance(block.batch, matrix % block.batch.size);
  return {{static_cast<const T*>(block.a), block.m.size, block.k.size, block.m.a, block.k.a},
          {static_cast<const T*>(block.b), block.k.size, block.n.size, block.k.b, block.n.b},
          {static_cast<T*>(block.c), block.m.size, block.n.size, block.m.c, 1}};
}

/// Whether b is a's transpose, and the result large enough that half of it is worth skipping.
bool is_symmetric(const Product& product) {
  const Block& block = product.block;
  const auto is_common = [](const Axis& axis) { return axis.a == axis.b; };
  return block.a == block.b && block.m.size == block.n.size && block.m.a == block.n.b &&
         is_common(block.k) && is_common(block.batch) &&
         std::ranges::all_of(product.outer_axes(), is_common) && block.k.size >= 64 &&
         block.n.size >= 2 * panel_bytes / itemsize(block.a_dtype);
}

/// Fills the upper triangles from the lower ones, which have the bits that a full product gives.
template <class T>
void mirror(Threads& threads, const Product& product, int64_t matrices) {
  constexpr int64_t band = 32;
  const int64_t n = product.block.n.size;
  const int64_t bands = divide_up(n, band);
  threads.parallel_for(matrices * bands, divide_up(2048, n), [&](int64_t begin, int64_t end) {
    for (int64_t task = begin; task < end; ++task) {
      const int64_t first = task % bands * band;
      const Matrix<T> c = window(gemm_of<T>(product, task / bands).c, first, first, n, n);
      for (int64_t column = 1; column < std::min(band, c.columns); ++column) {
        for (int64_t row = 0; row < column; ++row) {
          c(row, column) = transposed(c)(row, column);
        }
      }
      if (c.rows > band) {
        copy_matrix(transposed(window(read_only(c), band, 0, n, band)),
                    window(c, 0, band, band, n));
      }
    }
  });
}

template <class T>
void run_stack(Device& device, const Product& product) {
  const int64_t matrices = product.block_count() * product.block.batch.size;
  const bool symmetric = is_symmetric(product);
  const Tiling<T> tiling(gemm_of<T>(product, 0),
                         divide_up(tiles_wanted(device) * (symmetric ? 2 : 1), matrices));
  const int64_t tiles = tiling.count();
  device.threads.parallel_for(matrices * tiles, tiling.grain(), [&](int64_t begin, int64_t end) {
    for (int64_t task = begin; task < end; ++task) {
      Gemm<T> gemm = gemm_of<T>(product, task / tiles);
      gemm.reach = symmetric ? 0 : gemm.reach;
      tiling.run(device, gemm, task % tiles);
    }
  });
  if (symmetric) {
    mirror<T>(device.threads, product, matrices);
  }
}

}  // namespace

template <class T>
void run_gemm(Device& device, const Gemm<T>& gemm) {
  const Tiling<T> tiling(gemm, tiles_wanted(device));
  device.threads.parallel_for(tiling.count(), tiling.grain(), [&](int64_t begin, int64_t end) {
    for (int64_t tile = begin; tile < end; ++tile) {
      tiling.run(device, gemm, tile);
    }
  });
}

template void run_gemm(Device&, const Gemm<float>&);
template void run_gemm(Device&, const Gemm<double>&);
template void run_gemm(Device&, const Gemm<std::complex<float>>&);
template void run_gemm(Device&, const Gemm<std::complex<double>>&);

void run_gemm(Device& device, const Product& product) {
  visit_inexact(product.block.a_dtype, [&]<class T>() { run_stack<T>(device, product); });
}

}  // namespace tenon::cpu::linalg
