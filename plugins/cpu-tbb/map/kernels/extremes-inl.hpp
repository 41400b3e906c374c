// Vector minima and maxima of rows, and their positions.
// Highway includes this once for each instruction set, which the toggling guard allows.
#if defined(TENON_MAP_EXTREMES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_MAP_EXTREMES_INL
#undef TENON_MAP_EXTREMES_INL
#else
#define TENON_MAP_EXTREMES_INL
#endif

#include <bit>
#include <limits>

#include "map/kernels/reduction_loops-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::map::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
struct Finder {
  using Tag = hn::ScalableTag<T>;
  using V = hn::Vec<Tag>;

  static constexpr std::int64_t lanes = hn::MaxLanes(Tag{});

  static HWY_INLINE std::uint64_t matches(const T* from, V wanted) {
    std::uint64_t bits = 0;
    hn::StoreMaskBits(Tag{}, hn::LoadU(Tag{}, from) == wanted,
                      reinterpret_cast<std::uint8_t*>(&bits));
    return bits;
  }

  /// The first position of a number that the row holds. Since where it is cannot be foreseen, a
  /// branch is taken only once for each word of matches.
  static HWY_INLINE std::int64_t find(const T* row, std::int64_t length, T number) {
    const V wanted = hn::Set(Tag{}, number);
    std::int64_t start = 0;
    std::uint64_t bits = 0;
    for (; length - start >= 64; start += 64) {
#pragma GCC unroll 8
      for (int i = 0; i < 64; i += lanes) {
        bits |= matches(row + start + i, wanted) << i;
      }
      if (bits != 0) {
        return start + std::countr_zero(bits);
      }
    }
    if (length < lanes) {
      for (std::int64_t i = 0; i < length; ++i) {
        bits |= static_cast<std::uint64_t>(row[i] == number) << i;
      }
      return std::countr_zero(bits);
    }
    const std::int64_t last = length - lanes;
    start = std::min(start, last);
    for (std::int64_t i = start; i < last; i += lanes) {
      bits |= matches(row + i, wanted) << (i - start);
    }
    return start + std::countr_zero(bits | (matches(row + last, wanted) << (last - start)));
  }

  /// Where each row first holds its `wanted`, which may be NaN.
  static HWY_FLATTEN HWY_NOINLINE void find_each(const T* wanted, std::int64_t* positions,
                                                 const T* row, std::int64_t rows,
                                                 std::int64_t length) {
    for (std::int64_t number = 0; number < rows; ++number, row += length) {
      std::int64_t position = 0;
      if (HWY_LIKELY(!formula::isnan(wanted[number]))) {
        position = find(row, length, wanted[number]);
      } else {
        while (!formula::isnan(row[position])) {
          ++position;
        }
      }
      positions[number] = position;
    }
  }
};

/// With `skips_nan`, a NaN counts as the infinity that cannot win.
template <tenon_reduction kind, class T, bool skips_nan = false>
struct Extremes {
  using Exact = formula::Extreme<kind>;
  using Tag = hn::ScalableTag<T>;
  using V = hn::Vec<Tag>;

  static constexpr std::int64_t lanes = hn::MaxLanes(Tag{});
  static constexpr bool is_float = std::is_floating_point_v<T>;
  static constexpr T infinity = std::numeric_limits<T>::infinity();
  static constexpr T loser = Exact::is_min ? infinity : T(-infinity);

  static HWY_INLINE T present(T x) {
    return !skips_nan || (Exact::is_min ? x < loser : x > loser) ? x : loser;
  }

  HWY_INLINE T operator()(T x, T y) const { return Exact{}(present(x), present(y)); }

  /// Right but for a NaN, and the sign of a zero.
  template <class Vector>
  static HWY_INLINE Vector pick(Vector x, Vector y) {
    return Exact::is_min ? hn::Min(x, y) : hn::Max(x, y);
  }

  template <class D>
  static HWY_INLINE T pick_among_lanes(D /*tag*/, hn::Vec<D> x) {
    if constexpr (hn::MaxLanes(D{}) == 1) {
      return hn::GetLane(x);
    } else {
      const hn::Half<D> half;
      return pick_among_lanes(half, pick(hn::LowerHalf(half, x), hn::UpperHalf(half, x)));
    }
  }

  static HWY_INLINE V load(const T* from) {
    const V x = hn::LoadU(Tag{}, from);
    if constexpr (skips_nan) {
      return hn::IfThenElse(hn::IsNaN(x), hn::Set(Tag{}, loser), x);
    }
    return x;
  }

  /// The kernel of two arrays, with `skips_nan`. Picking both ways settles the sign of a zero.
  static void combine(void* result, const Operand* operands, std::int64_t count) {
    const Operand first = operands[0];
    const Operand second = operands[1];
    for (std::int64_t i = 0; i < count; i += lanes) {
      const V x = load(first.at<T>(i));
      const V y = load(second.at<T>(i));
      hn::StoreU(Exact::is_min ? hn::Or(pick(x, y), pick(y, x)) : hn::And(pick(x, y), pick(y, x)),
                 Tag{}, static_cast<T*>(result) + i);
    }
  }

  /// What some vectors have shown, lane by lane.
  struct Seen {
    V best;
    V signs;  ///< A minimum is negative if any element is, and a maximum if all are.
    hn::Mask<Tag> nans;
  };

  static HWY_INLINE Seen see(const T* from) {
    const V x = load(from);
    auto nans = hn::FirstN(Tag{}, 0);
    if constexpr (is_float && !skips_nan) {
      nans = hn::IsNaN(x);
    }
    return {x, x, nans};
  }

  static HWY_INLINE Seen join(const Seen& x, const Seen& y) {
    return {pick(x.best, y.best),
            Exact::is_min ? hn::Or(x.signs, y.signs) : hn::And(x.signs, y.signs),
            hn::Or(x.nans, y.nans)};
  }

  /// For a row of at least `lanes`. The last vector may overlap the one before.
  static HWY_INLINE T of_row(const T* row, std::int64_t length) {
    const T* const last = row + length - lanes;
    Seen seen = see(last);
    for (; last - row > 3 * lanes; row += 4 * lanes) {
      seen = join(seen, join(join(see(row), see(row + lanes)),
                             join(see(row + (2 * lanes)), see(row + (3 * lanes)))));
    }
    for (; row < last; row += lanes) {
      seen = join(seen, see(row));
    }
    const T best = pick_among_lanes(Tag{}, seen.best);
    if constexpr (is_float) {
      if (HWY_UNLIKELY(!skips_nan && !hn::AllFalse(Tag{}, seen.nans))) {
        return std::numeric_limits<T>::quiet_NaN();
      }
      if (HWY_UNLIKELY(best == 0)) {
        const auto negative = hn::CopySign(hn::Set(Tag{}, 1), seen.signs) < hn::Zero(Tag{});
        const bool is_negative =
            Exact::is_min ? !hn::AllFalse(Tag{}, negative) : hn::AllTrue(Tag{}, negative);
        return is_negative ? -T{0} : T{0};
      }
    }
    return best;
  }

  static HWY_FLATTEN HWY_NOINLINE void reduce_rows(void* results, const void* values,
                                                   std::int64_t rows, std::int64_t length) {
    const T* row = static_cast<const T*>(values);
    for (std::int64_t number = 0; number < rows; ++number, row += length) {
      static_cast<T*>(results)[number] =
          length < lanes ? present(reduce_in_order<Extremes>(row, length)) : of_row(row, length);
    }
  }

  static void locate_rows(void* results, std::int64_t* positions, const void* values,
                          std::int64_t rows, std::int64_t length) {
    reduce_rows(results, values, rows, length);
    using Alike = std::conditional_t<is_float, T, hwy::MakeUnsigned<T>>;
    Finder<Alike>::find_each(static_cast<const Alike*>(results), positions,
                             static_cast<const Alike*>(values), rows, length);
  }
};

}  // namespace tenon::cpu::map::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
