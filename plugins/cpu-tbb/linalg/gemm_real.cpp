// A block of b is packed to stay in the L2 cache, and strips of a pass over it from the L1 cache.
#include "linalg/copy.hpp"
#include "linalg/gemm.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/gemm_real.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "linalg/number-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::linalg::HWY_NAMESPACE {
namespace {

template <class T>
class Packed {
 public:
  static void run(Pool& pool, const Gemm<T>& gemm) {
    const int64_t k = gemm.a.columns;
    const int64_t depth = divide_up(k, divide_up(k, max_depth));
    if (suits_flipping(gemm)) {
      run_flipped<vectors>(pool, gemm, depth);
      return;
    }
    const int64_t columns = std::min(round_up(gemm.c.columns, width), max_columns);
    const Scratch<T> panels(pool, depth * columns);
    for (int64_t column = 0; column < gemm.c.columns; column += columns) {
      for (int64_t step = 0; step < k; step += depth) {
        const bool continues = step > 0 && gemm.update == Update::assign;
        pack_b(window(gemm.b, step, column, depth, columns), panels.data());
        sweep(window(gemm.a, 0, step, gemm.a.rows, depth), panels.data(),
              window(gemm.c, 0, column, gemm.c.rows, columns),
              continues ? Update::add : gemm.update, gemm.lower_only ? -column : columns);
      }
    }
  }

 private:
  using D = hn::ScalableTag<T>;
  static constexpr int64_t lanes = lane_count<D>;
  static constexpr int64_t line = 64 / sizeof(T);
  // The tile fills 12 of 16 registers, or 24 of 32.
  static constexpr int height = 6;
  static constexpr int vectors = (HWY_TARGET == HWY_AVX3 || HWY_ARCH_ARM_A64) ? 4 : 2;
  static constexpr int64_t width = vectors * lanes;
  static constexpr int64_t max_depth = 256;
  static constexpr int64_t max_band = 4 * height;
  static constexpr int64_t max_columns = packed_row_bytes / sizeof(T);

  /// Few rows times a transposed b, as in a layer of a network, do not repay transposing b: a
  /// and c together are smaller.
  static bool suits_flipping(const Gemm<T>& gemm) {
    constexpr int64_t cached_size = (512 << 10) / sizeof(T);
    return gemm.update == Update::assign && gemm.b.row_stride == 1 && gemm.c.rows <= width &&
           std::min(gemm.b.rows, gemm.b.columns) >= std::max<int64_t>(2 * gemm.c.rows, height) &&
           gemm.a.columns <= cached_size / round_up(gemm.c.rows, lanes);
  }

  /// Computes the transpose of c, so that a is packed and b is read in place. Each element is the
  /// same sum in the same order.
  template <int tile_vectors>
  static void run_flipped(Pool& pool, const Gemm<T>& gemm, int64_t depth) {
    constexpr int64_t padded = tile_vectors * lanes;
    if constexpr (tile_vectors > 1) {
      if (gemm.c.rows <= padded - lanes) {
        run_flipped<tile_vectors - 1>(pool, gemm, depth);
        return;
      }
    }
    const Matrix<const T> b = transposed(gemm.b);
    const Scratch<T> memory(pool, (b.columns + b.rows) * padded);
    const Matrix<T> panel = row_major(memory.data(), b.columns, padded);
    const Matrix<T> sums{panel.data + (b.columns * padded), b.rows, gemm.c.rows, padded, 1};
    for (int64_t step = 0; step < b.columns; ++step) {
      hn::Store(hn::Zero(D{}), D{}, &panel(step, padded - lanes));
    }
    copy_matrix(transposed(gemm.a), panel);
    // The last strip overlaps the one before it.
    const auto strip = [&](int64_t row) { return std::min(row, b.rows - height); };
    for (int64_t row = 0; row < b.rows; row += height) {
      for (int64_t step = 0; step < b.columns; step += depth) {
        multiply_flipped<tile_vectors>(
            window(b, strip(row), step, height, depth), &b(strip(row + height), step),
            &panel(step, 0), &sums(strip(row), 0), step == 0 ? Update::assign : Update::add);
      }
    }
    copy_matrix(read_only(transposed(sums)), gemm.c);
  }

  /// Fetches the strip at `next` on its way.
  template <int tile_vectors>
  static HWY_NOINLINE void multiply_flipped(Matrix<const T> strip, const T* next, const T* panel,
                                            T* sums, Update update) {
    Tile<T, D, height, tile_vectors> tile;
    for (int64_t first = 0; first < strip.columns; first += line) {
#pragma GCC unroll 8
      for (int row = 0; row < height; ++row) {
        hwy::Prefetch(next + (row * strip.row_stride) + first);
      }
      const int64_t end = std::min(first + line, strip.columns);
      for (int64_t step = first; step < end; ++step) {
        tile.add(strip.data + step, strip.row_stride, panel + (step * tile_vectors * lanes));
      }
    }
    tile.write(sums, tile_vectors * lanes, update);
  }

  /// Into panels of `width` columns, each row-major and padded with zeros.
  static void pack_b(Matrix<const T> b, T* panels) {
    const int64_t whole = b.column_stride == 1 ? b.columns - (b.columns % width) : 0;
    for (int64_t row = 0; row < b.rows; ++row) {
      for (int64_t column = 0; column < whole; column += width) {
        hwy::CopyBytes<width * sizeof(T)>(&b(row, column),
                                          panels + (column * b.rows) + (row * width));
      }
    }
    for (int64_t column = whole; column < b.columns; column += width) {
      const Matrix<T> panel = row_major(panels + (column * b.rows), b.rows, width);
      if (column + width > b.columns) {
        std::fill_n(panel.data, b.rows * width, T{});
      }
      copy_matrix(window(b, 0, column, b.rows, width), panel);
    }
  }

  /// Into rows that lie `max_depth` apart, so that the kernel's offsets are constants.
  static void pack_a(Matrix<const T> a, T* strips) {
    std::fill(strips + (a.rows * max_depth), strips + (round_up(a.rows, height) * max_depth), T{});
    copy_matrix(a, row_major(strips, a.rows, max_depth));
  }

  /// In row r, only the columns up to r + `reach` are needed.
  static void sweep(Matrix<const T> a, const T* panels, Matrix<T> c, Update update, int64_t reach) {
    alignas(64) T strips[max_band * max_depth];
    // A transposed a is packed several strips at a time, to use whole cache lines.
    const int64_t band = a.column_stride == 1 ? height : max_band;
    const int64_t depth = a.columns;
    // Each tile fetches its share of a later strip.
    const int64_t slice = round_up(divide_up(depth, divide_up(c.columns, width)), line);
    for (int64_t row = 0; row < c.rows; row += height) {
      if (row % band == 0) {
        pack_a(window(a, row, 0, band, depth), strips);
      }
      const T* strip = strips + (row % band * max_depth);
      const int64_t end = std::min(c.columns, row + height + reach);
      for (int64_t column = 0, ahead = 0; column < end; column += width, ahead += slice) {
        if (row + band < c.rows && ahead < depth) {
          prefetch(window(a, row + band, ahead, height, slice));
        }
        const T* panel = panels + (column * depth);
        if (row + height <= c.rows && column + width <= c.columns) {
          multiply<vectors>(strip, panel, depth, &c(row, column), c.row_stride, update);
        } else {
          multiply_edge(strip, panel, depth, window(c, row, column, height, width), update);
        }
      }
    }
  }

  static HWY_INLINE void prefetch(Matrix<const T> a) {
    if (a.column_stride != 1) {
      for (int64_t column = 0; column < a.columns; ++column) {
        hwy::Prefetch(&a(a.rows - 1, column));
      }
      return;
    }
    for (int64_t row = 0; row < a.rows; ++row) {
      for (int64_t column = 0; column < a.columns; column += line) {
        hwy::Prefetch(&a(row, column));
      }
    }
  }

  template <int tile_vectors>
  static HWY_NOINLINE void multiply(const T* strip, const T* panel, int64_t depth, T* c,
                                    int64_t c_stride, Update update) {
    constexpr int64_t last = (tile_vectors * lanes) - 1;
#pragma GCC unroll 8
    for (int row = 0; row < height; ++row) {
      for (int64_t column = 0; column < last; column += line) {
        hwy::Prefetch(c + (row * c_stride) + column);
      }
      hwy::Prefetch(c + (row * c_stride) + last);
    }
    Tile<T, D, height, tile_vectors> tile;
#pragma GCC unroll 4
    for (int64_t step = 0; step < depth; ++step) {
      tile.add(strip + step, max_depth, panel + (step * width));
    }
    tile.write(c, c_stride, update);
  }

  /// By way of a whole tile on the stack.
  static void multiply_edge(const T* strip, const T* panel, int64_t depth, Matrix<T> c,
                            Update update) {
    alignas(64) T sums[height * width];
    if (c.columns <= lanes) {
      multiply<1>(strip, panel, depth, sums, width, Update::assign);
    } else {
      multiply<vectors>(strip, panel, depth, sums, width, Update::assign);
    }
    const T sign = update == Update::subtract ? -1 : 1;
    for (int64_t row = 0; row < c.rows; ++row) {
      for (int64_t column = 0; column < c.columns; ++column) {
        const T sum = sums[(row * width) + column];
        c(row, column) = update == Update::assign ? sum : c(row, column) + (sign * sum);
      }
    }
  }
};

void gemm_float32(Pool& pool, const Gemm<float>& gemm) { Packed<float>::run(pool, gemm); }
void gemm_float64(Pool& pool, const Gemm<double>& gemm) { Packed<double>::run(pool, gemm); }

}  // namespace
}  // namespace tenon::cpu::linalg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::cpu::linalg {

HWY_EXPORT(gemm_float32);
HWY_EXPORT(gemm_float64);

void gemm_tile(Device& device, const Gemm<float>& gemm) {
  TENON_FOR_ISA(gemm_float32, device.isa)(device.pool, gemm);
}

void gemm_tile(Device& device, const Gemm<double>& gemm) {
  TENON_FOR_ISA(gemm_float64, device.isa)(device.pool, gemm);
}

}  // namespace tenon::cpu::linalg
#endif
