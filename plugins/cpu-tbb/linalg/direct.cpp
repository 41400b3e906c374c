#include "linalg/direct.hpp"

#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/direct.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "linalg/number-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::linalg::HWY_NAMESPACE {
namespace {

/// A sum that is too short for whole vectors goes on in 128 bits, and then in single lanes.
template <class D, class T = hn::TFromD<D>>
using Narrower = hn::CappedTag<T, (lane_count<D> * sizeof(T) > 16) ? 16 / sizeof(T) : 1>;

template <class A, class B>
struct Operands {
  using C = std::conditional_t<is_complex_v<A>, A, B>;
  using Widest = hn::ScalableTag<Part<C>>;

  const A* a;
  const B* b;
  C* c;

  static HWY_INLINE Operands of(const Block& block) {
    return {static_cast<const A*>(block.a), static_cast<const B*>(block.b),
            static_cast<C*>(block.c)};
  }

  [[nodiscard]] HWY_INLINE Operands at(const Axis& axis, int64_t steps) const {
    return {a + (steps * axis.a), b + (steps * axis.b), c + (steps * axis.c)};
  }
};

template <class A, class B, bool elementwise>
class Rows {
 public:
  static void run(const Block& block) { with_lanes<typename Place::Widest>(block); }

 private:
  using Place = Operands<A, B>;
  using C = typename Place::C;
  static constexpr int height = is_complex_v<C> ? 2 : 4;

  explicit Rows(const Block& block) : m_(block.m), k_(block.k), columns_(block.n.size) {}

  template <class D>
  static void with_lanes(const Block& block) {
    if constexpr (lane_count<D> > 1) {
      if (block.n.size < lane_count<D>) {
        with_lanes<hn::Half<D>>(block);
        return;
      }
    }
    // A wide b is streamed a few rows at a time. Short runs also keep the rounding error small.
    const int64_t depth = block.n.size * sizeof(B) > 512 || block.m.size == 1 ? 16 : 128;
    Rows rows{block};
    for (int64_t entry = 0; entry < block.batch.size; ++entry) {
      const Place matrix = Place::of(block).at(block.batch, entry);
      for (int64_t first = 0; first < block.k.size; first += depth) {
        rows.k_.size = std::min(depth, block.k.size - first);
        rows.update_ = first == 0 ? Update::assign : Update::add;
        rows.template all_rows<D>(matrix.at(block.k, first));
      }
    }
  }

  template <class D>
  HWY_INLINE void all_rows(Place matrix) const {
    int64_t row = 0;
    for (; row + height <= m_.size; row += height) {
      strip<D, height>(matrix.at(m_, row));
    }
    for (; row < m_.size; ++row) {
      strip<D, 1>(matrix.at(m_, row));
    }
  }

  /// Never leaves less than a vector's width, so that the last two vectors can overlap to fit.
  template <class D, int rows>
  HWY_INLINE void strip(Place place) const {
    constexpr int64_t lanes = lane_count<D>;
    constexpr Axis n{0, elementwise ? 1 : 0, 1, 1};
    int64_t left = columns_;
    if constexpr (rows == 1 && !is_complex_v<C> && lanes == lane_count<typename Place::Widest>) {
      for (; left >= 5 * lanes; left -= 4 * lanes) {
        tile<D, rows, 4>(place.at(n, columns_ - left), lanes);
      }
    }
    while (left > 0) {
      if (left == lanes || (left / lanes == 2 && left % lanes != 0)) {
        tile<D, rows, 1>(place.at(n, columns_ - left), lanes);
        left -= lanes;
      } else {
        const int64_t step = std::min(lanes, left - lanes);
        tile<D, rows, 2>(place.at(n, columns_ - left), step);
        left -= lanes + step;
      }
    }
  }

  template <class D, int rows, int vectors>
  HWY_INLINE void tile(Place place, int64_t step) const {
    Tile<C, D, rows, vectors> sums(step);
    for (int64_t term = 0; term < k_.size; ++term) {
      sums.template add<elementwise>(place.a + (term * k_.a), m_.a, place.b + (term * k_.b));
    }
    sums.write(place.c, m_.c, update_);
  }

  Axis m_;
  Axis k_;
  int64_t columns_;
  Update update_ = Update::assign;
};

template <class A, class B>
class Dots {
 public:
  static void run(const Block& block) { with_lanes<typename Place::Widest>(block); }

 private:
  using Place = Operands<A, B>;
  using C = typename Place::C;
  using Single = hn::CappedTag<Part<C>, 1>;
  static constexpr int together = 4;

  template <class D>
  static void with_lanes(const Block& block) {
    if constexpr (lane_count<D> > 1) {
      if (block.k.size < lane_count<D> || block.k.a != 1 || block.k.b != 1) {
        with_lanes<Narrower<D>>(block);
        return;
      }
    }
    // Several sums run together along `line`, which had better be long enough and near in memory.
    Axis outer = block.batch;
    Axis middle = block.m;
    Axis line = block.n;
    if (line.size < together && middle.size > line.size) {
      std::swap(line, middle);
    }
    if (outer.c == 1 || (line.size < together && outer.size > line.size)) {
      std::swap(line, outer);
    }
    const Axis k = block.k;
    for (int64_t first = 0; first < outer.size; ++first) {
      for (int64_t second = 0; second < middle.size; ++second) {
        const Place place = Place::of(block).at(outer, first).at(middle, second);
        int64_t third = 0;
        for (; third + together <= line.size; third += together) {
          dots<D, together>(place.at(line, third), line, k);
        }
        for (; third < line.size; ++third) {
          dots<D, 1>(place.at(line, third), line, k);
        }
      }
    }
  }

  template <class D, int count>
  static HWY_INLINE void accumulate(NumberOf<C, D>* sums, Place place, const Axis& line) {
#pragma GCC unroll 4
    for (int index = 0; index < count; ++index) {
      const Place term = place.at(line, index);
      add_product(sums[index], load(D{}, term.a), load(D{}, term.b));
    }
  }

  template <class D>
  static HWY_INLINE hn::Vec<Single> total(hn::Vec<D> x) {
    return hn::Set(Single{}, hn::GetLane(hn::SumOfLanes(D{}, x)));
  }

  template <class D, int count>
  static HWY_INLINE void dots(Place place, const Axis& line, const Axis& k) {
    NumberOf<C, D> sums[count];
#pragma GCC unroll 4
    for (auto& sum : sums) {
      sum = zero<C>(D{});
    }
    int64_t step = 0;
    for (; step + lane_count<D> <= k.size; step += lane_count<D>) {
      accumulate<D, count>(sums, place.at(k, step), line);
    }
    NumberOf<C, Single> totals[count];
#pragma GCC unroll 4
    for (int index = 0; index < count; ++index) {
      totals[index] = {total<D>(sums[index].real), total<D>(sums[index].imag)};
    }
    for (; lane_count<D> > 1 && step < k.size; ++step) {
      accumulate<Single, count>(totals, place.at(k, step), line);
    }
#pragma GCC unroll 4
    for (int index = 0; index < count; ++index) {
      store(Single{}, totals[index], place.at(line, index).c);
    }
  }
};

template <template <class, class> class Kernel, class Real>
BlockKernel for_kinds(const Block& block) {
  using Complex = std::complex<Real>;
  if (is_complex(block.a_dtype)) {
    return is_complex(block.b_dtype) ? Kernel<Complex, Complex>::run : Kernel<Complex, Real>::run;
  }
  return is_complex(block.b_dtype) ? Kernel<Real, Complex>::run : Kernel<Real, Real>::run;
}

template <template <class, class> class Kernel>
BlockKernel for_dtypes(const Block& block) {
  return part_dtype(block.a_dtype) == float32 ? for_kinds<Kernel, float>(block)
                                              : for_kinds<Kernel, double>(block);
}

template <class A, class B>
using MatrixRows = Rows<A, B, false>;

BlockKernel find_rows(const Block& block) {
  if (block.n.a == 0) {
    return for_dtypes<MatrixRows>(block);
  }
  return block.a_dtype == float32 ? Rows<float, float, true>::run : Rows<double, double, true>::run;
}

BlockKernel find_dots(const Block& block) { return for_dtypes<Dots>(block); }

}  // namespace
}  // namespace tenon::cpu::linalg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::cpu::linalg {

HWY_EXPORT(find_rows);
HWY_EXPORT(find_dots);

BlockKernel rows_kernel(const Isa& isa, const Block& block) {
  return TENON_FOR_ISA(find_rows, isa)(block);
}

BlockKernel dots_kernel(const Isa& isa, const Block& block) {
  return TENON_FOR_ISA(find_dots, isa)(block);
}

}  // namespace tenon::cpu::linalg
#endif
