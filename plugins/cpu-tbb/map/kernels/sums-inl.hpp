// Vector sums. Those of floats follow the pairwise tree along rows and down columns alike.
// Highway includes this once for each instruction set, which the toggling guard allows.
#if defined(TENON_MAP_SUMS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_MAP_SUMS_INL
#undef TENON_MAP_SUMS_INL
#else
#define TENON_MAP_SUMS_INL
#endif

#include <cstring>
#include <utility>

#include "map/kernels/reduction_loops-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::map::HWY_NAMESPACE::sums {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::ScalableTag<T>;
template <class T>
using Vector = hn::Vec<Tag<T>>;
template <class T>
inline constexpr int lanes = hn::MaxLanes(Tag<T>{});

struct Add {
  template <class V>
  HWY_INLINE V operator()(V x, V y) const {
    return x + y;
  }
};

template <bool squares, class D, class T>
HWY_INLINE hn::Vec<D> load_terms(D tag, const T* from) {
  const auto x = hn::LoadU(tag, from);
  return squares ? x * x : x;
}

/// The processor foresees reads in order, but not those that go to and fro in a block. So while
/// one block is summed, the next is fetched in order.
template <class T>
HWY_INLINE void prefetch(const T* from, std::int64_t count) {
  for (std::int64_t i = 0; i < count; i += 64 / sizeof(T)) {
    __builtin_prefetch(from + i, 0, 2);
  }
}

// ---- Down columns ----

/// Narrower vectors take the columns that are left.
template <class T, bool squares, int width = lanes<T>>
HWY_FLATTEN void sum_scalar_columns(T* results, const T* values, std::int64_t rows,
                                    std::int64_t columns, std::int64_t pitch) {
  const hn::CappedTag<T, width> tag;
  const bool prefetches = width == lanes<T> && pitch == columns && columns >= 4 * width;
  const T* ahead = values + (rows * pitch);
  for (; columns >= width; columns -= width, values += width, results += width) {
    if (prefetches) {
      prefetch(std::exchange(ahead, ahead + (rows * width)), rows * width);
    }
    const auto leaf = [&](std::int64_t row)
                          HWY_ATTR { return load_terms<squares>(tag, values + (row * pitch)); };
    hn::StoreU(pairwise<8, Add>(leaf, rows), tag, results);
  }
  if constexpr (width > 1) {
    if (columns > 0) {
      sum_scalar_columns<T, squares, width / 2>(results, values, rows, columns, pitch);
    }
  }
}

template <class T, int parts, bool squares>
void sum_columns(void* results, const void* values, std::int64_t rows, std::int64_t columns,
                 std::int64_t pitch) {
  sum_scalar_columns<T, squares>(static_cast<T*>(results), static_cast<const T*>(values), rows,
                                 parts * columns, parts * pitch);
}

// ---- Along rows ----

/// Adds the lanes that are `distance` apart. x's sums take the first place of each pair, and y's
/// the second.
template <int distance, class V, int... lane>
HWY_INLINE V add_neighbours(V x, V y, std::integer_sequence<int, lane...> /*lanes*/) {
  constexpr int of_y = sizeof...(lane);
  const V left{__builtin_shufflevector(
      x.raw, y.raw, ((lane & distance) == 0 ? lane : of_y + lane - distance)...)};
  const V right{__builtin_shufflevector(
      x.raw, y.raw, ((lane & distance) == 0 ? lane + distance : of_y + lane)...)};
  return left + right;
}

/// Element k is the sum of the elements in `load(k)`. An element is `parts` lanes.
template <class T, int parts, int count = lanes<T> / parts, class Load>
HWY_INLINE Vector<T> sum_each(const Load& load, int first = 0) {
  if constexpr (count == 1) {
    return load(first);
  } else {
    const Vector<T> x = sum_each<T, parts, count / 2>(load, first);
    const Vector<T> y = sum_each<T, parts, count / 2>(load, first + (count / 2));
    return add_neighbours<parts * count / 2>(x, y, std::make_integer_sequence<int, lanes<T>>{});
  }
}

/// Rows that lie one after another, in scalars. Nothing beyond them is read.
template <class T, bool squares>
class Rows {
 public:
  HWY_INLINE Rows(const T* values, std::int64_t size) : values_(values), last_(size - lanes<T>) {
    if constexpr (HWY_MEM_OPS_MIGHT_FAULT) {
      const std::int64_t count = std::min<std::int64_t>(size, lanes<T>);
      std::memset(end_, 0, sizeof end_);
      std::memcpy(end_ + lanes<T> - count, values + size - count, count * sizeof(T));
    }
  }

  HWY_INLINE Vector<T> load(std::int64_t at) const {
    return load_terms<squares>(Tag<T>{}, values_ + at);
  }

  /// The other lanes get -0, which changes no sum.
  HWY_INLINE Vector<T> load(std::int64_t at, hn::Mask<Tag<T>> wanted) const {
#if HWY_MEM_OPS_MIGHT_FAULT
    const Vector<T> x = hn::LoadU(Tag<T>{}, at <= last_ ? values_ + at : end_ + (at - last_));
#else
    const Vector<T> x = hn::MaskedLoad(wanted, Tag<T>{}, values_ + at);
#endif
    return hn::IfThenElse(wanted, squares ? x * x : x, hn::SignBit(Tag<T>{}));
  }

 private:
  const T* values_;
  std::int64_t last_;    ///< Where the last whole vector starts.
  T end_[2 * lanes<T>];  ///< A copy of that one, with room after it.
};

template <class T, int parts>
struct RowSums {
  /// The elements in a vector.
  static constexpr std::int64_t width = lanes<T> / parts;
  /// How many neighbours `shorten` makes one of.
  static constexpr std::int64_t span = std::max<std::int64_t>(width, 8);

  static constexpr std::int64_t pieces(std::int64_t count, std::int64_t size) {
    return (count + size - 1) / size;
  }

  /// Sums `width` rows at once, which suits many short ones.
  template <bool squares>
  static HWY_FLATTEN HWY_NOINLINE void finish(T* results, const T* values, std::int64_t rows,
                                              std::int64_t length) {
    const std::int64_t pitch = parts * length;
    const Rows<T, squares> source(values, rows * pitch);
    std::array<std::int64_t, width> offsets;
    for (std::int64_t k = 0; k < width; ++k) {
      offsets[k] = k * pitch;
    }
    for (std::int64_t first = 0; first < rows; first += width) {
      const std::int64_t count = std::min(width, rows - first);
      std::fill(offsets.begin() + count, offsets.end(), 0);
      const auto leaf = [&](std::int64_t piece) HWY_ATTR {
        const std::int64_t start = (first * pitch) + (piece * lanes<T>);
        const std::int64_t rest = pitch - (piece * lanes<T>);
        const auto wanted = hn::FirstN(Tag<T>{}, std::min<std::int64_t>(rest, lanes<T>));
        if (length > width) {
          prefetch(values + ((first + (2 * width)) * pitch) + (piece * width * lanes<T>),
                   width * lanes<T>);
        }
        return sum_each<T, parts>([&](int k)
                                      HWY_ATTR { return source.load(start + offsets[k], wanted); });
      };
      const Vector<T> totals = pairwise<1, Add>(leaf, pieces(length, width));
      if (count == width) {
        hn::StoreU(totals, Tag<T>{}, results + (parts * first));
      } else {
        std::memcpy(results + (parts * first), &totals, parts * count * sizeof(T));
      }
    }
  }

  /// The sums of `width` spans, whose vectors `load` gives by their distance from the first.
  template <class Load>
  static HWY_INLINE Vector<T> sum_spans(const Load& load) {
    const auto leaf = [&](std::int64_t piece) HWY_ATTR {
      return sum_each<T, parts>(
          [&](int k) HWY_ATTR { return load((k * parts * span) + (piece * lanes<T>)); });
    };
    return subtree<span / width, Add>(leaf, 0);
  }

  /// Gives each row's sums of `span` neighbours, and may write a vector more. Works in place too.
  template <bool squares>
  static HWY_FLATTEN HWY_NOINLINE void shorten(T* sums, const T* values, std::int64_t rows,
                                               std::int64_t length) {
    constexpr std::int64_t block = span * lanes<T>;
    const Rows<T, squares> source(values, rows * parts * length);
    for (std::int64_t row = 0; row < rows; ++row) {
      T* out = sums + (row * parts * pieces(length, span));
      std::int64_t start = row * parts * length;
      std::int64_t rest = parts * length;
      for (; rest >= block; rest -= block, start += block, out += lanes<T>) {
        hn::StoreU(sum_spans([&](std::int64_t at) HWY_ATTR { return source.load(start + at); }),
                   Tag<T>{}, out);
      }
      if (rest > 0) {
        const auto some = hn::FirstN(Tag<T>{}, rest % lanes<T>);
        const auto load = [&](std::int64_t at) HWY_ATTR {
          if (at + lanes<T> <= rest) {
            return source.load(start + at);
          }
          return at < rest ? source.load(start + at, some) : hn::SignBit(Tag<T>{});
        };
        hn::StoreU(sum_spans(load), Tag<T>{}, out);
      }
    }
  }

  /// Whether `finish` would leave many lanes idle, or read far apart.
  static bool are_long(std::int64_t rows, std::int64_t length) {
    return length >= 4 * span * width || (length > 2 * span && 4 * rows < 3 * width);
  }

  template <bool squares>
  static void run(void* results, const void* values, std::int64_t rows, std::int64_t length) {
    if (!are_long(rows, length)) {
      finish<squares>(static_cast<T*>(results), static_cast<const T*>(values), rows, length);
      return;
    }
    alignas(64) std::array<T, (2 * max_reduced_bytes / sizeof(T) / span) + lanes<T>> sums;
    shorten<squares>(sums.data(), static_cast<const T*>(values), rows, length);
    for (length = pieces(length, span); are_long(rows, length); length = pieces(length, span)) {
      shorten<false>(sums.data(), sums.data(), rows, length);
    }
    finish<false>(static_cast<T*>(results), sums.data(), rows, length);
  }
};

// ---- Whole numbers ----

template <class T>
void sum_integer_rows(void* results, const void* values, std::int64_t rows, std::int64_t length) {
  const Tag<T> tag;
  const T* row = static_cast<const T*>(values);
  for (std::int64_t number = 0; number < rows; ++number, row += length) {
    std::int64_t i = 0;
    T total = 0;
    if (length >= 2 * lanes<T>) {
      auto totals = hn::Zero(tag);
      for (; i + (2 * lanes<T>) <= length; i += 2 * lanes<T>) {
        totals += hn::LoadU(tag, row + i) + hn::LoadU(tag, row + i + lanes<T>);
      }
      total = hn::GetLane(hn::SumOfLanes(tag, totals));
    }
    for (; i < length; ++i) {
      total += row[i];
    }
    static_cast<T*>(results)[number] = total;
  }
}

/// Sums bools. The counts are too small to round in any T.
template <class T>
void count_rows(void* results, const void* values, std::int64_t rows, std::int64_t length) {
  constexpr int width = lanes<std::uint8_t>;
  const Tag<std::uint8_t> bytes;
  const Tag<std::uint64_t> words;
  const auto* row = static_cast<const std::uint8_t*>(values);
  for (std::int64_t number = 0; number < rows; ++number, row += length) {
    auto counts = hn::Zero(words);
    std::int64_t i = 0;
    for (; i + width <= length; i += width) {
      counts += hn::SumsOf8(hn::Min(hn::LoadU(bytes, row + i), hn::Set(bytes, 1)));
    }
    auto count = static_cast<std::int32_t>(i > 0 ? hn::GetLane(hn::SumOfLanes(words, counts)) : 0);
    for (; i < length; ++i) {
      count += row[i] != 0 ? 1 : 0;
    }
    static_cast<T*>(results)[number] = static_cast<T>(count);
  }
}

}  // namespace tenon::cpu::map::HWY_NAMESPACE::sums
HWY_AFTER_NAMESPACE();

#endif
