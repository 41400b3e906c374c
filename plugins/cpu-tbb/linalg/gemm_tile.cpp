// A block of b is packed to stay in the L2 cache, and strips of a pass over it.
#include <cstdlib>

#include "linalg/copy.hpp"
#include "linalg/gemm.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/gemm_tile.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "linalg/tile-inl.hpp"
#include "linalg/transpose-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::linalg::HWY_NAMESPACE {
namespace {

template <class T>
class Packed {
 public:
  static void run(Pool& pool, const Gemm<T>& gemm) {
    const int64_t k = gemm.a.columns;
    const int64_t depth = divide_up(k, divide_up(k, max_depth));
    if constexpr (!is_complex_v<T>) {
      if (suits_flipping(gemm)) {
        run_flipped<vectors>(pool, gemm, depth);
        return;
      }
    }
    const int64_t columns = std::min(round_up(gemm.c.columns, width), max_columns);
    const Scratch<T> panels(pool, depth * columns);
    for (int64_t column = 0; column < gemm.c.columns; column += columns) {
      for (int64_t step = 0; step < k; step += depth) {
        const bool continues = step > 0 && gemm.update == Update::assign;
        pack_b(window(gemm.b, step, column, depth, columns), gemm.conjugate_b, panels.data());
        sweep(window(gemm.a, 0, step, gemm.a.rows, depth), panels.data(),
              window(gemm.c, 0, column, gemm.c.rows, columns),
              {continues ? Update::add : gemm.update, gemm.conjugate_a ? Real{-1} : Real{1}},
              gemm.reach - column);
      }
    }
  }

 private:
  using Real = Part<T>;
  using D = hn::ScalableTag<Real>;
  static constexpr int64_t parts = is_complex_v<T> ? 2 : 1;
  static constexpr int64_t lanes = lane_count<D>;
  static constexpr int64_t line = 64 / sizeof(T);
  // The tile fills 12 of 16 registers, or 24 of 32.
  static constexpr int height = 6 / parts;
  static constexpr int vectors = has_32_registers ? 4 : 2;
  static constexpr int64_t width = vectors * lanes / parts;
  static constexpr int64_t max_depth = 256;
  /// The rows of a transposed a that are packed together, to use whole cache lines.
  static constexpr int64_t max_band = 3 * line;
  static constexpr int64_t max_columns = packed_row_bytes / sizeof(T);

  /// How sums reach c, as Tile::write takes it.
  struct Writing {
    Update update;
    Real turn;
  };

  /// Few rows times a transposed b, as in a layer of a network, do not repay transposing b: a
  /// and c together are smaller.
  static bool suits_flipping(const Gemm<T>& gemm) {
    constexpr int64_t cached_size = (512 << 10) / sizeof(T);
    return gemm.update == Update::assign && gemm.b.row_stride == 1 && gemm.c.rows <= width &&
           std::min(gemm.b.rows, gemm.b.columns) >= std::max<int64_t>(2 * gemm.c.rows, 8) &&
           gemm.a.columns <= cached_size / round_up(gemm.c.rows, lanes);
  }

  /// Computes the transpose of c, so that a is packed and b is read in place. Each element is the
  /// same sum in the same order.
  template <int tile_vectors>
  static void run_flipped(Pool& pool, const Gemm<T>& gemm, int64_t depth) {
    constexpr int64_t padded = tile_vectors * lanes;
    constexpr int rows = tile_vectors == 1 ? 8 : height;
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
    const auto strip = [&](int64_t row) { return std::min(row, b.rows - rows); };
    for (int64_t row = 0; row < b.rows; row += rows) {
      for (int64_t step = 0; step < b.columns; step += depth) {
        multiply_flipped<rows, tile_vectors>(
            window(b, strip(row), step, rows, depth), &b(strip(row + rows), step), &panel(step, 0),
            &sums(strip(row), 0), step == 0 ? Update::assign : Update::add);
      }
    }
    copy_matrix(read_only(transposed(sums)), gemm.c);
  }

  /// Fetches the strip at `next` on its way.
  template <int rows, int tile_vectors>
  static HWY_NOINLINE void multiply_flipped(Matrix<const T> strip, const T* next, const T* panel,
                                            T* sums, Update update) {
    const RowOffsets<rows> offsets(strip.row_stride);
    Tile<T, D, rows, tile_vectors> tile;
    for (int64_t first = 0; first < strip.columns; first += line) {
#pragma GCC unroll 8
      for (const int64_t offset : offsets.at) {
        hwy::Prefetch(next + offset + first);
      }
      const int64_t end = std::min(first + line, strip.columns);
      for (int64_t step = first; step < end; ++step) {
        tile.add(strip.data + step, offsets, panel + (step * tile_vectors * lanes));
      }
    }
    tile.write(sums, RowOffsets<rows>(tile_vectors * lanes), update);
  }

  /// Into panels of `width` columns, each row-major and padded with zeros.
  static void pack_b(Matrix<const T> b, bool conjugate, T* panels) {
    const int64_t whole = b.column_stride == 1 ? b.columns - (b.columns % width) : 0;
    for (int64_t row = 0; row < b.rows; ++row) {
      for (int64_t column = 0; column < whole; column += width) {
        const auto* from = reinterpret_cast<const Real*>(&b(row, column));
        auto* to = reinterpret_cast<Real*>(panels + (column * b.rows) + (row * width));
#pragma GCC unroll 4
        for (int vector = 0; vector < vectors; ++vector) {
          hn::Store(hn::LoadU(D{}, from + (vector * lanes)), D{}, to + (vector * lanes));
        }
      }
    }
    for (int64_t column = whole; column < b.columns; column += width) {
      const Matrix<T> panel = row_major(panels + (column * b.rows), b.rows, width);
      if (column + width > b.columns) {
        std::fill_n(reinterpret_cast<Real*>(panel.data), b.rows * width * parts, 0);
      }
      const Matrix<const T> source = window(b, 0, column, b.rows, width);
      const int64_t done = b.row_stride == 1 ? transpose_columns(source, panel) : 0;
      if (done < source.columns) {
        copy_matrix(window(source, 0, done, b.rows, width), window(panel, 0, done, b.rows, width));
      }
    }
    if (is_complex_v<T> && conjugate) {
      negate_odd(reinterpret_cast<Real*>(panels), b.rows * round_up(b.columns, width) * parts);
    }
  }

  static void negate_odd(Real* values, int64_t count) {
    for (int64_t index = lanes == 1 ? 1 : 0; index < count; index += std::max<int64_t>(lanes, 2)) {
      const auto x = hn::Load(D{}, values + index);
      hn::Store(lanes == 1 ? hn::Neg(x) : hn::OddEven(hn::Neg(x), x), D{}, values + index);
    }
  }

  /// Into strips of `height` rows, each column-major.
  static void pack_a(Matrix<const T> a, T* strips) {
    const int64_t whole = a.row_stride == 1 ? a.rows - (a.rows % height) : 0;
    for (int64_t step = 0; step < a.columns; ++step) {
      T* to = strips + (step * height);
      for (int64_t row = 0; row < whole; row += height) {
        hwy::CopyBytes<height * sizeof(T)>(&a(row, step),
                                           reinterpret_cast<Real*>(to + (row * a.columns)));
      }
      for (int64_t row = whole; row < a.rows; ++row) {
        to[((row - (row % height)) * a.columns) + (row % height)] = a(row, step);
      }
    }
  }

  /// In row r, only the columns up to r + `reach` are needed.
  static void sweep(Matrix<const T> a, const T* panels, Matrix<T> c, Writing writing,
                    int64_t reach) {
    alignas(64) Real memory[max_band * max_depth * parts];
    T* const strips = reinterpret_cast<T*>(memory);
    const bool in_place = std::abs(a.column_stride) <= 4 * line;
    const int64_t band = in_place ? height : max_band;
    const int64_t depth = a.columns;
    // Each tile fetches its share of a later strip.
    const int64_t slice = round_up(divide_up(depth, divide_up(c.columns, width)), line);
    for (int64_t row = 0; row < c.rows; row += height) {
      Matrix<const T> strip = window(a, row, 0, height, depth);
      if (!in_place) {
        if (row % max_band == 0) {
          pack_a(window(a, row, 0, max_band, depth), strips);
        }
        strip = {strips + (row % max_band * depth), strip.rows, depth, 1, height};
      }
      const int64_t end = std::min(c.columns, row + height + reach);
      for (int64_t column = 0, ahead = 0; column < end; column += width, ahead += slice) {
        if (row + band < c.rows && ahead < depth) {
          prefetch(window(a, row + band, ahead, height, slice));
        }
        multiply_any<vectors>(strip, reinterpret_cast<const Real*>(panels + (column * depth)),
                              {reinterpret_cast<Real*>(&c(row, column)), strip.rows,
                               std::min(width, end - column) * parts, c.row_stride * parts, 1},
                              writing);
      }
    }
  }

  static HWY_INLINE void prefetch(Matrix<const T> a) {
    if (a.column_stride == 1) {
      for (int64_t row = 0; row < a.rows; ++row) {
        for (int64_t column = 0; column < a.columns; column += line) {
          hwy::Prefetch(&a(row, column));
        }
      }
    } else if (a.row_stride == 1) {
      for (int64_t column = 0; column < a.columns; ++column) {
        hwy::Prefetch(&a(a.rows - 1, column));
      }
    }
  }

  /// With as few vectors as cover c. If the last is not full, by way of a tile on the stack.
  template <int tile_vectors>
  static HWY_INLINE void multiply_any(const Matrix<const T>& strip, const Real* panel,
                                      Matrix<Real> c, Writing writing) {
    constexpr int64_t padded = tile_vectors * lanes;
    if constexpr (padded - lanes >= parts) {
      if (c.columns <= padded - lanes) {
        multiply_any<tile_vectors - 1>(strip, panel, c, writing);
        return;
      }
    }
    if (c.columns == padded) {
      multiply<tile_vectors>(strip, panel, c.data, c.row_stride, writing);
      return;
    }
    alignas(64) Real sums[height * padded];
    multiply<tile_vectors>(strip, panel, sums, padded, {Update::assign, writing.turn});
    for (int64_t row = 0; row < c.rows; ++row) {
      write_row<D>(sums + (row * padded), &c(row, 0), c.columns, writing.update);
    }
  }

  /// In ever narrower vectors.
  template <class Tag>
  static void write_row(const Real* sums, Real* c, int64_t count, Update update) {
    constexpr int64_t step = lane_count<Tag>;
    const auto sign = hn::Set(Tag{}, update == Update::subtract ? -1 : 1);
    for (; count >= step; count -= step, sums += step, c += step) {
      const auto sum = hn::LoadU(Tag{}, sums);
      hn::StoreU(update == Update::assign ? sum : hn::MulAdd(sign, sum, hn::LoadU(Tag{}, c)), Tag{},
                 c);
    }
    if constexpr (step > 1) {
      write_row<hn::Half<Tag>>(sums, c, count, update);
    }
  }

  template <int tile_vectors>
  static HWY_NOINLINE void multiply(const Matrix<const T>& strip, const Real* panel, Real* c,
                                    int64_t c_stride, Writing writing) {
    constexpr int64_t last = (tile_vectors * lanes) - 1;
    const RowOffsets<height> c_rows(c_stride, strip.rows);
#pragma GCC unroll 8
    for (const int64_t offset : c_rows.at) {
#pragma GCC unroll 4
      for (int64_t column = 0; column < last; column += line * parts) {
        hwy::Prefetch(c + offset + column);
      }
      hwy::Prefetch(c + offset + last);
    }
    const RowOffsets<height> a_rows(strip.row_stride, strip.rows);
    Tile<T, D, height, tile_vectors> tile;
#pragma GCC unroll 2
    for (int64_t step = 0; step < strip.columns; ++step) {
      tile.add(&strip(0, step), a_rows, panel + (step * vectors * lanes));
    }
    tile.write(c, c_rows, writing.update, writing.turn);
  }
};

void gemm_float32(Pool& pool, const Gemm<float>& gemm) { Packed<float>::run(pool, gemm); }
void gemm_float64(Pool& pool, const Gemm<double>& gemm) { Packed<double>::run(pool, gemm); }

void gemm_complex64(Pool& pool, const Gemm<std::complex<float>>& gemm) {
  Packed<std::complex<float>>::run(pool, gemm);
}

void gemm_complex128(Pool& pool, const Gemm<std::complex<double>>& gemm) {
  Packed<std::complex<double>>::run(pool, gemm);
}

}  // namespace
}  // namespace tenon::cpu::linalg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::cpu::linalg {
namespace {

template <class T>
void allow_interrupt(const Device& device, const Gemm<T>& gemm) {
  if (gemm.c.rows * gemm.c.columns * gemm.a.columns >= 1 << 18) {
    device.threads.allow_interrupt();
  }
}

}  // namespace

HWY_EXPORT(gemm_float32);
HWY_EXPORT(gemm_float64);
HWY_EXPORT(gemm_complex64);
HWY_EXPORT(gemm_complex128);

void gemm_tile(Device& device, const Gemm<float>& gemm) {
  allow_interrupt(device, gemm);
  TENON_FOR_ISA(gemm_float32, device.isa)(device.pool, gemm);
}

void gemm_tile(Device& device, const Gemm<double>& gemm) {
  allow_interrupt(device, gemm);
  TENON_FOR_ISA(gemm_float64, device.isa)(device.pool, gemm);
}

void gemm_tile(Device& device, const Gemm<std::complex<float>>& gemm) {
  allow_interrupt(device, gemm);
  TENON_FOR_ISA(gemm_complex64, device.isa)(device.pool, gemm);
}

void gemm_tile(Device& device, const Gemm<std::complex<double>>& gemm) {
  allow_interrupt(device, gemm);
  TENON_FOR_ISA(gemm_complex128, device.isa)(device.pool, gemm);
}

}  // namespace tenon::cpu::linalg
#endif
