// Real dots whose operands are dense lists of short rows. Compiled once per target.
#if defined(TENON_LINALG_DENSE_DOTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_LINALG_DENSE_DOTS_INL
#undef TENON_LINALG_DENSE_DOTS_INL
#else
#define TENON_LINALG_DENSE_DOTS_INL
#endif

#include "linalg/direct.hpp"
#include "linalg/number-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::linalg::HWY_NAMESPACE {

/// For `has_dense_rows`: one sum in each lane.
template <class Real>
class DenseRows {
 public:
  /// Returns how far along n it has come, which is nowhere if the rows are too long.
  static int64_t run(const Block& block) {
    const auto kernel =
        block.n.a == 0 ? kernel_for<true>(block.k.size) : kernel_for<false>(block.k.size);
    int64_t done = 0;
    for (int64_t entry = 0; kernel != nullptr && entry < block.batch.size; ++entry) {
      for (int64_t row = 0; row < block.m.size; ++row) {
        done = kernel(Place::of(block).at(block.batch, entry).at(block.m, row), block.n, block.k);
      }
    }
    return done;
  }

 private:
  using Place = Operands<Real, Real, Real>;
  using Widest = hn::ScalableTag<Real>;
  using Kernel = int64_t (*)(Place, Axis, Axis);
  static constexpr int lanes = lane_count<Widest>;

  template <bool shares_a>
  static Kernel kernel_for(int64_t length) {
    if (length <= 4) {
      return length >= 2 ? by_columns<2> : nullptr;
    }
    if constexpr (lanes >= 8) {
      if (length <= lanes) {
        return length <= 8 ? by_slots<8, shares_a> : by_slots<lanes, shares_a>;
      }
    }
    return nullptr;
  }

  template <int length>
  static HWY_INLINE void load_columns(const Real* rows, hn::Vec<Widest>* columns) {
    if constexpr (length == 2) {
      hn::LoadInterleaved2(Widest{}, rows, columns[0], columns[1]);
    } else if constexpr (length == 3) {
      hn::LoadInterleaved3(Widest{}, rows, columns[0], columns[1], columns[2]);
    } else {
      hn::LoadInterleaved4(Widest{}, rows, columns[0], columns[1], columns[2], columns[3]);
    }
  }

  /// Loads each term of all the sums as a vector.
  template <int length = 2>
  static HWY_NOINLINE int64_t by_columns(Place place, Axis line, Axis k) {
    if constexpr (length < 4) {
      if (k.size > length) {
        return by_columns<length + 1>(place, line, k);
      }
    }
    hn::Vec<Widest> a[length];
    hn::Vec<Widest> b[length];
#pragma GCC unroll 4
    for (int term = 0; term < length; ++term) {
      a[term] = hn::Set(Widest{}, place.at(k, term).a[0]);
    }
    int64_t done = 0;
    for (; done + lane_count<Widest> <= line.size; done += lane_count<Widest>) {
      if (line.a != 0) {
        load_columns<length>(place.a + (done * length), a);
      }
      load_columns<length>(place.b + (done * length), b);
      auto sum = hn::Zero(Widest{});
#pragma GCC unroll 4
      for (int term = 0; term < length; ++term) {
        sum = hn::MulAdd(a[term], b[term], sum);
      }
      hn::StoreU(sum, Widest{}, place.c + done);
    }
    return done;
  }

  /// Gives each row's products `slot` lanes, and adds neighbouring lanes until one is left of each.
  template <int slot, bool shares_a>
  static HWY_NOINLINE int64_t by_slots(Place place, Axis line, Axis k) {
    constexpr int together = lanes / slot;
    const Widest d;
    Real factors[lanes];
    hwy::MakeSigned<Real> sources[lanes];
    Real terms[lanes];
    for (int lane = 0; lane < lanes; ++lane) {
      const int term = lane % slot;
      terms[lane] = term;
      sources[lane] = (lane / slot * k.size) + term;
      factors[lane] = term < k.size ? place.at(k, term).a[0] : 0;
    }
    const auto spread = hn::SetTableIndices(d, sources);
    const auto in_row = hn::Lt(hn::LoadU(d, terms), hn::Set(d, k.size));
    const auto shared = hn::LoadU(d, factors);
    const int64_t step = together * k.size;
    const auto next_rows = [&](const Real*& rows) HWY_ATTR __attribute__((always_inline)) {
      const auto loaded = hn::LoadU(d, rows);
      rows += step;
      return together == 1 ? loaded : hn::TableLookupLanes(loaded, spread);
    };
    // A load reaches into the next row, or into the next two.
    const int64_t done = (line.size - (k.size == slot ? 0 : together)) / lanes * lanes;
    for (int64_t first = 0; first < done; first += lanes) {
      hn::Vec<Widest> sums[slot];
#pragma GCC unroll 16
      for (auto& sum : sums) {
        const auto a = shares_a ? shared : next_rows(place.a);
        sum = hn::IfThenElseZero(in_row, hn::MulAdd(a, next_rows(place.b), hn::Zero(d)));
      }
      hn::StoreU(folded<slot>(sums), d, place.c + first);
    }
    return done;
  }

  template <int count, class Vector>
  static HWY_INLINE Vector folded(const Vector* sums) {
    if constexpr (count == 1) {
      return sums[0];
    } else {
      const Vector low = folded<count / 2>(sums);
      const Vector high = folded<count / 2>(sums + (count / 2));
      return hn::Add(ConcatEven(Widest{}, high, low), ConcatOdd(Widest{}, high, low));
    }
  }
};

#if HWY_TARGET != HWY_SCALAR

/// For `has_pairs`. The lanes of two vectors hold the diagonal of the result, and the rest.
template <class Real>
class Pairs {
 public:
  static void run(const Block& block) {
    if (2 * block.k.size >= lane_count<Widest>) {
      all_entries<Widest>(block);
    } else {
      all_entries<Pair>(block);
    }
  }

 private:
  using Widest = hn::ScalableTag<Real>;
  using Pair = hn::CappedTag<Real, 2>;

  template <class D>
  static void all_entries(const Block& block) {
    for (int64_t entry = 0; entry < block.batch.size; ++entry) {
      const auto place = Operands<Real, Real, Real>::of(block).at(block.batch, entry);
      const Number<D, true> sums = lane_sums<D>(place.a, place.b, 2 * block.k.size);
      Real straight[2];
      Real crossed[2];
      store_folded(D{}, sums.real, straight);
      store_folded(D{}, sums.imag, crossed);
      place.c[0] = straight[0];
      place.c[block.n.c] = crossed[0];
      place.c[block.m.c] = crossed[1];
      place.c[block.m.c + block.n.c] = straight[1];
    }
  }

  template <class D>
  static HWY_INLINE Number<D, true> lane_sums(const Real* a, const Real* b, int64_t length) {
    constexpr int64_t lanes = lane_count<D>;
    constexpr int turns = 4;
    const auto with_turned = [&](int64_t step) HWY_ATTR __attribute__((always_inline)) {
      const auto pairs = hn::LoadU(D{}, b + step);
      return Number<D, true>{pairs, hn::Reverse2(D{}, pairs)};
    };
    Number<D, true> sums[turns];
#pragma GCC unroll 4
    for (auto& sum : sums) {
      sum = {hn::Zero(D{}), hn::Zero(D{})};
    }
    int64_t step = 0;
    for (; step + (turns * lanes) <= length; step += turns * lanes) {
#pragma GCC unroll 4
      for (int turn = 0; turn < turns; ++turn) {
        const int64_t at = step + (turn * lanes);
        add_product(sums[turn], with_turned(at), load(D{}, a + at));
      }
    }
    for (; step + lanes <= length; step += lanes) {
      add_product(sums[0], with_turned(step), load(D{}, a + step));
    }
    if (step < length) {
      // The last vector overlaps the one before it.
      const int64_t last = length - lanes;
      add_product(sums[1], without_first(step - last, with_turned(last)),
                  without_first(step - last, load(D{}, a + last)));
    }
    return plus(plus(sums[0], sums[1]), plus(sums[2], sums[3]));
  }

  template <class D>
  static HWY_INLINE void store_folded(D d, hn::Vec<D> x, Real* pair) {
    if constexpr (lane_count<D> == 2) {
      hn::StoreU(x, d, pair);
    } else {
      const hn::Half<D> half;
      store_folded(half, hn::Add(hn::LowerHalf(half, x), hn::UpperHalf(half, x)), pair);
    }
  }
};

#endif

}  // namespace tenon::cpu::linalg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
