// Direct products with vectors along the result's rows.
#include "linalg/direct.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/rows.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "linalg/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::linalg::HWY_NAMESPACE {
namespace {

/// b is read as real. A and C are the elements of a and c, as Tile takes them.
template <class A, class C, bool elementwise = false>
class Rows {
 public:
  static void run(const Block& block) { with_lanes<Widest>(block); }

  /// For a complex b, whose parts are read as twice as many columns.
  static void run_on_parts(const Block& block) {
    Block parts = block;
    parts.n.size *= 2;
    for (Axis* axis : {&parts.batch, &parts.m, &parts.k}) {
      axis->b *= 2;
      axis->c *= 2;
    }
    run(parts);
  }

 private:
  using Real = Part<A>;
  using Place = Operands<A, Real, C>;
  using Widest = hn::ScalableTag<Real>;
  /// Whether a row may fill just a part of a vector. If not, two narrower ones overlap.
  static constexpr bool masks = HWY_TARGET == HWY_AVX3 && !is_complex_v<C>;
  static constexpr int height = is_complex_v<A> ? 2 : 4;
  static constexpr int tall = 6;

  template <int rows>
  struct Strip {
    HWY_INLINE Strip(const Axis& m, int64_t count) : a(m.a, count), c(m.c, count) {}
    RowOffsets<rows> a;
    RowOffsets<rows> c;
  };

  explicit Rows(const Block& block) : m_(block.m), k_(block.k), columns_(block.n.size) {}

  /// Finds the vector for rows that may be narrower than the widest.
  template <class D>
  static void with_lanes(const Block& block) {
    constexpr int64_t lanes = lane_count<D>;
    if constexpr (masks) {
      if (block.n.size >= lanes && lanes == lane_count<Widest>) {
        all_entries<Widest, false>(block);
      } else if (lanes * sizeof(Real) == 16 || 2 * block.n.size > lanes) {
        all_entries<D, true>(block);
      } else if constexpr (lanes * sizeof(Real) > 16) {
        with_lanes<hn::Half<D>>(block);
      }
    } else if (lanes <= (std::is_same_v<A, C> ? 1 : 2) || block.n.size >= lanes) {
      all_entries<D, false>(block);
    } else if constexpr (lanes > (std::is_same_v<A, C> ? 1 : 2)) {
      with_lanes<hn::Half<D>>(block);
    }
  }

  template <class D, bool partial>
  static void all_entries(const Block& block) {
    // A wide b is streamed a few rows at a time. Short runs also keep the rounding error small.
    const int64_t depth = block.n.size * sizeof(Real) > 512 ? 16 : 128;
    Rows rows{block};
    for (int64_t entry = 0; entry < block.batch.size; ++entry) {
      const Place matrix = Place::of(block).at(block.batch, entry);
      for (int64_t first = 0; first < block.k.size; first += depth) {
        rows.k_.size = std::min(depth, block.k.size - first);
        rows.update_ = first == 0 ? Update::assign : Update::add;
        rows.template all_rows<D, partial>(matrix.at(block.k, first));
      }
    }
  }

  template <class D, bool partial>
  HWY_INLINE void all_rows(Place matrix) const {
    if constexpr (partial && !is_complex_v<A> && !elementwise) {
      // Loads are the limit here, and a second strip would be half empty.
      if (m_.size > height && m_.size <= tall) {
        strip<D, partial>(matrix, Strip<tall>(m_, m_.size));
        return;
      }
    }
    int64_t row = 0;
    for (Strip<height> rows(m_, height); row + 1 < m_.size; row += height) {
      if (height > 2 && HWY_UNLIKELY(row + height > m_.size)) {
        rows = {m_, m_.size - row};
      }
      strip<D, partial>(matrix.at(m_, row), rows);
    }
    if (row < m_.size) {
      strip<D, partial>(matrix.at(m_, row), Strip<1>(m_, 1));
    }
  }

  template <class D, bool partial, int count>
  HWY_INLINE void strip(Place place, const Strip<count>& rows) const {
    if constexpr (partial) {
      tile<D, 1, true>(place, rows, columns_);
    } else {
      whole_vectors<D>(place, rows);
    }
  }

  /// Never leaves less than a vector's width, so that the last two vectors can overlap to fit.
  template <class D, int count>
  HWY_INLINE void whole_vectors(Place place, const Strip<count>& rows) const {
    constexpr int64_t lanes = lane_count<D>;
    constexpr Axis n{0, elementwise ? 1 : 0, 1, 1};
    int64_t left = columns_;
    if constexpr (count == 1 && lanes == lane_count<Widest>) {
      for (; left >= 5 * lanes; left -= 4 * lanes) {
        tile<D, 4>(place.at(n, columns_ - left), rows, lanes);
      }
    }
    // A vector that is narrower than the widest fits less than twice.
    constexpr bool is_narrow = lanes < lane_count<Widest>;
    do {
      if (left == lanes || (!is_narrow && left / lanes == 2 && left % lanes != 0)) {
        tile<D, 1>(place.at(n, columns_ - left), rows, lanes);
        left -= lanes;
      } else if constexpr (!is_narrow || lanes > 1) {
        const int64_t step = std::min(lanes, left - lanes);
        tile<D, 2>(place.at(n, columns_ - left), rows, step);
        left -= lanes + step;
      }
    } while (!is_narrow && left > 0);
  }

  template <class D, int vectors, bool partial = false, int count>
  HWY_INLINE void tile(Place place, const Strip<count>& rows, int64_t step) const {
    using Sums = Tile<A, D, count, vectors, partial>;
    Sums sums(step);
    const auto add = [&](auto& to, int64_t term) HWY_ATTR __attribute__((always_inline)) {
      to.template add<elementwise>(place.a + (term * k_.a), rows.a, place.b + (term * k_.b));
    };
    int64_t term = 0;
    // So few sums would each wait for their last addition, so the terms go to several in turn.
    constexpr int turns = count == 1 && vectors <= 2 ? 4 : (vectors == 1 ? 2 : 1);
    if (turns > 1 && !is_complex_v<C> && !elementwise && k_.size >= 8) {
      Sums others[]{Sums(step), Sums(step), Sums(step)};
      for (; term + turns <= k_.size; term += turns) {
        add(sums, term);
#pragma GCC unroll 3
        for (int turn = 1; turn < turns; ++turn) {
          add(others[turn - 1], term + turn);
        }
      }
#pragma GCC unroll 3
      for (int turn = 1; turn < turns; ++turn) {
        sums.add(others[turn - 1]);
      }
    }
    for (; term < k_.size; ++term) {
      if constexpr (vectors == 4) {
        // One row of a uses each element of b once, from more streams than hardware follows.
#pragma GCC unroll 4
        for (int64_t byte = 0; byte < vectors * lane_count<D> * int64_t{sizeof(Real)}; byte += 64) {
          hwy::Prefetch(reinterpret_cast<const char*>(place.b + (term * k_.b)) + 512 + byte);
        }
      }
      add(sums, term);
    }
    sums.write(place.c, rows.c, update_);
  }

  Axis m_;
  Axis k_;
  int64_t columns_;
  Update update_ = Update::assign;
};

template <class Real>
BlockKernel for_kinds(const Block& block) {
  using Complex = std::complex<Real>;
  if (is_complex(block.b_dtype)) {
    return is_complex(block.a_dtype) ? Rows<Complex, Real>::run_on_parts
                                     : Rows<Real, Real>::run_on_parts;
  }
  if (is_complex(block.a_dtype)) {
    return Rows<Complex, Complex>::run;
  }
  return block.n.a == 0 ? Rows<Real, Real>::run : Rows<Real, Real, true>::run;
}

BlockKernel find_rows(const Block& block) {
  return part_dtype(block.a_dtype) == float32 ? for_kinds<float>(block) : for_kinds<double>(block);
}

}  // namespace
}  // namespace tenon::cpu::linalg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::cpu::linalg {

HWY_EXPORT(find_rows);

BlockKernel rows_kernel(const Isa& isa, const Block& block) {
  return TENON_FOR_ISA(find_rows, isa)(block);
}

}  // namespace tenon::cpu::linalg
#endif
