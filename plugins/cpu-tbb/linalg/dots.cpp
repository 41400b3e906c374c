// Direct products with vectors along the sums.
#include <utility>

#include "linalg/direct.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/dots.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "linalg/dense_dots-inl.hpp"
#include "linalg/tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::linalg::HWY_NAMESPACE {
namespace {

/// `width` neighbouring terms of a sum. A complex b is loaded as it lies in memory, and each part
/// of a fills the two lanes that it multiplies.
template <class A, class B, class D>
struct Terms {
  using Real = Part<B>;
  static constexpr bool paired = is_complex_v<B> && lane_count<D> > 1;
  static constexpr int64_t width = paired ? lane_count<D> / 2 : lane_count<D>;
  using Sum = NumberOf<std::conditional_t<paired, A, B>, D>;

  static HWY_INLINE NumberOf<A, D> of_a(const A* a) {
    if constexpr (!paired) {
      return load(D{}, a);
    } else if constexpr (width == 1) {
      return broadcast(D{}, a);
#if HWY_TARGET != HWY_SCALAR
    } else if constexpr (is_complex_v<A>) {
      const auto parts = hn::LoadU(D{}, reinterpret_cast<const Real*>(a));
      return {hn::DupEven(parts), hn::DupOdd(parts)};
    } else {
      static constexpr hwy::MakeSigned<Real> twice[]{0, 0, 1, 1, 2, 2, 3, 3,
                                                     4, 4, 5, 5, 6, 6, 7, 7};
      const auto half = hn::ZeroExtendVector(D{}, hn::LoadU(hn::Half<D>{}, a));
      return {hn::TableLookupLanes(half, hn::SetTableIndices(D{}, twice)), hn::Zero(D{})};
#endif
    }
  }

  static HWY_INLINE auto of_b(const B* b) {
    return load(D{}, reinterpret_cast<const std::conditional_t<paired, Real, B>*>(b));
  }

  static HWY_INLINE void store_total(const Sum& sum, B* c) {
    if constexpr (lane_count<D> == 1) {
      store(D{}, sum, c);
    } else if constexpr (is_complex_v<A>) {
      store_folded(D{}, joined(sum), c);
    } else {
      store_folded(D{}, sum.real, c);
    }
  }

  template <class Tag>
  static HWY_INLINE void store_folded(Tag tag, hn::Vec<Tag> x, B* c) {
    if constexpr (lane_count<Tag> * sizeof(Real) == sizeof(B)) {
      hn::StoreU(x, tag, reinterpret_cast<Real*>(c));
    } else {
#if HWY_TARGET != HWY_SCALAR
      const hn::Half<Tag> half;
      store_folded(half, hn::Add(hn::LowerHalf(half, x), hn::UpperHalf(half, x)), c);
#endif
    }
  }
};

/// B is complex if A is.
template <class A, class B>
class Dots {
 public:
  static void run(const Block& given) {
    // Several sums run together along n, which had better be long enough and near in memory.
    Block block = given;
    if (block.n.size < together && block.m.size > block.n.size) {
      std::swap(block.n, block.m);
    }
    if (block.batch.c == 1 || (block.n.size < together && block.batch.size > block.n.size)) {
      std::swap(block.n, block.batch);
    }
    if (std::is_same_v<A, B> ? block.n.b == 0 : is_complex(block.a_dtype)) {
      block.swap_operands();
    }
    if constexpr (!is_complex_v<B>) {
      if (has_dense_rows(block)) {
        const int64_t done = DenseRows<Real>::run(block);
        if (done == block.n.size) {
          return;
        }
        block.narrow(block.n, done, block.n.size);
      }
    }
    with_lanes<Widest>(block);
  }

 private:
  using Place = Operands<A, B, B>;
  using Real = Part<B>;
  using Widest = hn::ScalableTag<Real>;
  static constexpr int together = 4;
  static constexpr int grid_rows = (has_32_registers ? 4 : 2) / (is_complex_v<A> ? 2 : 1);
  static constexpr int64_t prefetch_bytes = 2048;
  static constexpr int64_t long_sum = 1024;  ///< In terms.
  static constexpr int64_t stretch = 32;     ///< In vectors.

  /// A sum that is too short for whole vectors goes on in 128 bits, and then in single terms.
  template <class D>
  using Narrower =
      hn::CappedTag<Real, (lane_count<D> * sizeof(Real) > 16 ? 16 : sizeof(B)) / sizeof(Real)>;

  template <class D>
  static void with_lanes(const Block& block) {
    constexpr int64_t width = Terms<A, B, D>::width;
    const Axis line = block.n;
    Axis k = block.k;
    if constexpr (width > 1) {
      if (k.size < width || k.a != 1 || k.b != 1) {
        with_lanes<Narrower<D>>(block);
        return;
      }
      k = {k.size, 1, 1, 0};
    }
    if constexpr (std::is_same_v<A, B> && lane_count<D> == lane_count<Widest> && width > 1 &&
                  grid_rows > 1) {
      if (block.m.size > 1 && block.m.b == 0 && line.size > 2 && line.a == 0 &&
          k.size >= 4 * width) {
        in_grids(block);
        return;
      }
    }
    for (int64_t entry = 0; entry < block.batch.size; ++entry) {
      for (int64_t row = 0; row < block.m.size; ++row) {
        const Place place = Place::of(block).at(block.batch, entry).at(block.m, row);
        int64_t done = 0;
        if constexpr (width > 1 && lane_count<D> == lane_count<Widest>) {
          for (; line.a == 0 && done + together <= line.size; done += together) {
            dots<D, together>(place.at(line, done), {0, 0, line.b, line.c}, k);
          }
        }
        // Long sums that share nothing are quicker in turn, as two streams.
        for (; (width == 1 || k.size < long_sum) && done + together <= line.size;
             done += together) {
          dots<D, together>(place.at(line, done), line, k);
        }
        for (; done < line.size; ++done) {
          dots<D, 1>(place.at(line, done), line, k);
        }
      }
    }
  }

  /// A lone sum is kept in several parts, so that no addition waits for the last.
  template <class D, int count>
  static HWY_INLINE void dots(Place place, const Axis& line, const Axis& k) {
    using Run = Terms<A, B, D>;
    constexpr int64_t width = Run::width;
    typename Run::Sum sums[together];
#pragma GCC unroll 4
    for (auto& sum : sums) {
      sum = {hn::Zero(D{}), hn::Zero(D{})};
    }
    const Axis apart = count == 1 ? Axis{0, width * k.a, width * k.b, 0} : line;
    constexpr int64_t stride = width * together / count;
    // Hardware fetches long rows ahead by itself.
    const bool is_short = k.size <= prefetch_bytes / int64_t{together * sizeof(B)};
    const bool is_compensated = count == 1 && !is_complex_v<B> && k.size >= long_sum;
    const int64_t stretches = is_compensated ? k.size / (stretch * width) : 0;
    int64_t step = stretches * stretch * width;
    for (; step + stride <= k.size; step += stride) {
#pragma GCC unroll 4
      for (int index = 0; index < together; ++index) {
        const Place term = place.at(k, step).at(apart, index);
        if (count > 1 && width * sizeof(B) >= 32 && is_short) {
          hwy::Prefetch(reinterpret_cast<const char*>(term.b) + prefetch_bytes);
        }
        add_product(sums[index], Run::of_a(term.a), Run::of_b(term.b));
      }
    }
    if constexpr (count == 1) {
      for (; step + width <= k.size; step += width) {
        add_product(sums[0], Run::of_a(place.at(k, step).a), Run::of_b(place.at(k, step).b));
      }
      sums[0] = plus(plus(sums[0], sums[1]), plus(sums[2], sums[3]));
      if (is_compensated) {
        sums[0].real = add_stretches<D>(sums[0].real, place, apart, stretches);
      }
    }
    if (width > 1 && step < k.size) {
      // The last vector overlaps the one before it.
      const int64_t repeated = (step + width - k.size) * (lane_count<D> / width);
#pragma GCC unroll 4
      for (int index = 0; index < count; ++index) {
        const Place term = place.at(k, k.size - width).at(line, index);
        add_product(sums[index], without_first(repeated, Run::of_a(term.a)),
                    without_first(repeated, Run::of_b(term.b)));
      }
    }
#pragma GCC unroll 4
    for (int index = 0; index < count; ++index) {
      Run::store_total(sums[index], place.at(line, index).c);
    }
  }

  /// Adds `count` stretches of real terms, whose vectors are `apart`, to `total`. What each of
  /// those additions rounds away is kept (Knuth's two-sum), so the error hardly grows with the
  /// length.
  template <class D>
  static HWY_INLINE hn::Vec<D> add_stretches(hn::Vec<D> total, Place place, const Axis& apart,
                                             int64_t count) {
    using Run = Terms<A, B, D>;
    auto lost = hn::Zero(D{});
    for (; count > 0; --count) {
      typename Run::Sum sums[together];
#pragma GCC unroll 4
      for (auto& sum : sums) {
        sum = {hn::Zero(D{}), hn::Zero(D{})};
      }
      for (int round = 0; round < stretch / together; ++round) {
#pragma GCC unroll 4
        for (auto& sum : sums) {
          add_product(sum, Run::of_a(place.a), Run::of_b(place.b));
          place = place.at(apart, 1);
        }
      }
      const auto part = plus(plus(sums[0], sums[1]), plus(sums[2], sums[3])).real;
      const auto next = hn::Add(total, part);
      const auto taken = hn::Sub(next, total);
      lost = hn::Add(lost, hn::Add(hn::Sub(total, hn::Sub(next, taken)), hn::Sub(part, taken)));
      total = next;
    }
    // An infinite total leaves NaN there.
    return hn::Add(total, hn::IfThenElseZero(hn::Eq(lost, lost), lost));
  }

  /// Several rows of a times several of b, so that each load serves several sums.
  static void in_grids(const Block& block) {
    const Axis& m = block.m;
    const Axis& n = block.n;
    for (int64_t entry = 0; entry < block.batch.size; ++entry) {
      for (int64_t column = 0; column < n.size; column += together) {
        for (int64_t row = 0; row < m.size; row += grid_rows) {
          grid(Place::of(block).at(block.batch, entry).at(m, row).at(n, column),
               {m.size - row, m.a, 0, m.c}, {n.size - column, 0, n.b, n.c}, block.k.size);
        }
      }
    }
  }

  static HWY_INLINE void grid(Place place, const Axis& m, const Axis& n, int64_t length) {
    using Run = Terms<A, B, Widest>;
    const RowOffsets<grid_rows> a_rows(m.a, m.size);
    const RowOffsets<together> b_rows(n.b, n.size);
    typename Run::Sum sums[grid_rows * together];
#pragma GCC unroll 16
    for (auto& sum : sums) {
      sum = {hn::Zero(Widest{}), hn::Zero(Widest{})};
    }
    const auto add = [&](int64_t step, int64_t repeated) HWY_ATTR __attribute__((always_inline)) {
#pragma GCC unroll 16
      for (int index = 0; index < grid_rows * together; ++index) {
        const auto a = Run::of_a(place.a + a_rows.at[index % grid_rows] + step);
        const auto b = Run::of_b(place.b + b_rows.at[index / grid_rows] + step);
        add_product(sums[index], repeated == 0 ? a : without_first(repeated, a),
                    repeated == 0 ? b : without_first(repeated, b));
      }
    };
    int64_t step = 0;
    for (; step + Run::width <= length; step += Run::width) {
      add(step, 0);
    }
    if (step < length) {
      add(length - Run::width, (step + Run::width - length) * (lane_count<Widest> / Run::width));
    }
#pragma GCC unroll 16
    for (int index = 0; index < grid_rows * together; ++index) {
      if (index % grid_rows < m.size && index / grid_rows < n.size) {
        Run::store_total(sums[index], place.at(m, index % grid_rows).at(n, index / grid_rows).c);
      }
    }
  }
};

template <class Real>
BlockKernel for_kinds(const Block& block) {
  using Complex = std::complex<Real>;
#if HWY_TARGET != HWY_SCALAR
  if (has_pairs(block)) {
    return Pairs<Real>::run;
  }
#endif
  if (block.a_dtype != block.b_dtype) {
    return Dots<Real, Complex>::run;
  }
  return is_complex(block.a_dtype) ? Dots<Complex, Complex>::run : Dots<Real, Real>::run;
}

BlockKernel find_dots(const Block& block) {
  return part_dtype(block.a_dtype) == float32 ? for_kinds<float>(block) : for_kinds<double>(block);
}

}  // namespace
}  // namespace tenon::cpu::linalg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::cpu::linalg {

HWY_EXPORT(find_dots);

BlockKernel dots_kernel(const Isa& isa, const Block& block) {
  return TENON_FOR_ISA(find_dots, isa)(block);
}

}  // namespace tenon::cpu::linalg
#endif
