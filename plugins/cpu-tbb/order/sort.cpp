#include <algorithm>
#include <bit>
#include <tenon/plugin/view.hpp>

#include "order/key_sort.hpp"
#include "order/keys.hpp"
#include "order/order.hpp"

namespace tenon::cpu {
namespace order {
namespace {

using plugin::Line;

struct Job {
  const tenon_view& x;
  const tenon_view& y;
  const tenon_sort_params& params;

  [[nodiscard]] std::int64_t length() const { return x.shape[params.axis]; }

  /// Inverting a key's bits reverses the order.
  [[nodiscard]] int flip() const { return params.descending != 0 ? -1 : 0; }

  template <class T>
  [[nodiscard]] Line<T> line(const tenon_view& view, std::int64_t offset) const {
    return {static_cast<T*>(tenon_view_data(&view)) + offset, length(), view.strides[params.axis]};
  }
};

/// Real values are their own keys.
template <class T>
class ValueCoding final : public Coding<KeyOf<T>> {
  using Key = KeyOf<T>;

 public:
  explicit ValueCoding(const Job& job) : job_(job) {}

  int encode(std::int64_t input_offset, Key* keys) const override {
    const Line<const T> x = job_.line<const T>(job_.x, input_offset);
    const Key flip = job_.flip();
    for (std::int64_t i = 0; i < x.size; ++i) {
      keys[i] = exact_key(x[i]) ^ flip;
    }
    return 0;
  }

  void decode(const Walk<2>::Offsets& offsets, Key* keys, int /*note*/) const override {
    const Line<T> y = job_.line<T>(job_.y, offsets[1]);
    if constexpr (std::is_integral_v<T>) {
      write(keys, y);
    } else {
      write_floats(job_.line<const T>(job_.x, offsets[0]), keys, y);
    }
  }

 private:
  static Line<T> part(Line<T> y, std::int64_t first, std::int64_t count) {
    return {y.data + (first * y.stride), count, y.stride};
  }

  void write(const Key* keys, Line<T> y) const {
    const Key flip = job_.flip();
    for (std::int64_t i = 0; i < y.size; ++i) {
      y[i] = value_of<T>(keys[i] ^ flip);
    }
  }

  /// NaNs and zeros tie although their bits differ, so they are copied in the order they came.
  void write_floats(Line<const T> x, const Key* keys, Line<T> y) const {
    const Key* first = keys;
    const Key* last = keys + y.size;
    while (first < last && *first < ~infinity_key<T>) {
      ++first;
    }
    while (first < last && last[-1] > infinity_key<T>) {
      --last;
    }
    const std::int64_t count = last - first;
    const std::int64_t nans = y.size - count;
    const bool descending = job_.params.descending != 0;
    const Line<T> numbers = part(y, descending ? nans : 0, count);
    write(first, numbers);
    copy_ties(x, infinity_key<T> + 1, part(y, descending ? 0 : count, nans));

    const Key* positive = first_positive(first, count);
    if (positive > first && positive < last && positive[-1] == -1 && positive[0] == 0) {
      const Key* zeros = std::lower_bound(first, positive, -1);
      copy_ties(x, 0, part(numbers, zeros - first, std::upper_bound(positive, last, 0) - zeros));
    }
  }

  /// A binary search that does not branch on the keys, since it runs for every line.
  static const Key* first_positive(const Key* keys, std::int64_t count) {
    for (; count > 0; count /= 2) {
      keys += (count - (count / 2)) & (keys[count / 2] >> std::numeric_limits<Key>::digits);
    }
    return keys;
  }

  static void copy_ties(Line<const T> x, Key key, Line<T> y) {
    for (std::int64_t from = 0, to = 0; to < y.size; ++from) {
      y[to] = x[from];
      to += tying_key(x[from]) == key ? 1 : 0;
    }
  }

  const Job& job_;
};

/// A key's low bits are the element's position, which makes the sort stable, and its high bits are
/// as much of the element's own key as fits. Runs that tie there are sorted again by the rest.
/// The note is the level of key at which that goes on.
template <class T>
class PositionCoding final : public Coding<std::int64_t> {
 public:
  explicit PositionCoding(const Job& job)
      : job_(job), position_bits_(std::bit_width(static_cast<std::uint64_t>(job.length()))) {}

  int encode(std::int64_t input_offset, std::int64_t* keys) const override {
    const Line<const T> x = job_.line<const T>(job_.x, input_offset);
    for (std::int64_t i = 0; i < x.size; ++i) {
      keys[i] = i;
    }
    return pack(x, {keys, keys + x.size}, 0);
  }

  void decode(const Walk<2>::Offsets& offsets, std::int64_t* keys, int level) const override {
    const Line<const T> x = job_.line<const T>(job_.x, offsets[0]);
    break_ties(x, {keys, keys + x.size}, level);
    const std::int64_t mask = position_mask();
    if (job_.params.indices != 0) {
      const auto y = job_.line<std::int64_t>(job_.y, offsets[1]);
      for (std::int64_t i = 0; i < x.size; ++i) {
        y[i] = keys[i] & mask;
      }
    } else if constexpr (is_complex_v<T>) {
      const Line<T> y = job_.line<T>(job_.y, offsets[1]);
      for (std::int64_t i = 0; i < x.size; ++i) {
        y[i] = x[keys[i] & mask];
      }
    }
  }

 private:
  using Keys = std::span<std::int64_t>;

  [[nodiscard]] std::int64_t position_mask() const {
    return (std::int64_t{1} << position_bits_) - 1;
  }

  /// Fills the high bits from the first level, from `level` on, at which the elements differ.
  [[nodiscard]] int pack(Line<const T> x, Keys keys, int level) const {
    const std::int64_t mask = position_mask();
    const std::int64_t flip = job_.flip();
    const int bits = position_bits_;
    for (; level < key_levels<T>; ++level) {
      std::int64_t least = std::numeric_limits<std::int64_t>::max();
      std::int64_t greatest = std::numeric_limits<std::int64_t>::min();
      for (const std::int64_t key : keys) {
        const std::int64_t own = key_at(x[key & mask], level) ^ flip;
        least = std::min(least, own);
        greatest = std::max(greatest, own);
      }
      if (least == greatest) {
        continue;
      }
      const auto base = static_cast<std::uint64_t>(least);
      const int width = std::bit_width(static_cast<std::uint64_t>(greatest) - base);
      const int dropped = std::max(0, width + bits - 63);
      for (std::int64_t& key : keys) {
        const auto own = static_cast<std::uint64_t>(key_at(x[key & mask], level) ^ flip);
        key = static_cast<std::int64_t>((own - base) >> dropped << bits) | (key & mask);
      }
      return dropped == 0 ? level + 1 : level;
    }
    return level;
  }

  void break_ties(Line<const T> x, Keys keys, int level) const {
    if (level == key_levels<T>) {
      return;
    }
    const std::int64_t mask = position_mask();
    for (auto first = keys.begin(), last = first; first != keys.end(); first = last) {
      while (last != keys.end() && (*last ^ *first) <= mask) {
        ++last;
      }
      if (last - first > 1) {
        const Keys run(first, last);
        const int next = pack(x, run, level);
        if (!std::is_sorted(first, last)) {
          sort_keys(run.data(), last - first);
        }
        break_ties(x, run, next);
      }
    }
  }

  const Job& job_;
  int position_bits_;
};

}  // namespace
}  // namespace order

void sort(Device& device, const tenon_call& call) {
  const order::Job job{*call.inputs[0], *call.outputs[0], *call.params.sort};
  const Walk<2> lines = walk_lines(job.x, job.y, job.params.axis);
  visit(plugin::dtype(job.x), [&]<class Given>() {
    using T = std::conditional_t<std::is_same_v<Given, bool>, std::uint8_t, Given>;
    if constexpr (!is_complex_v<T>) {
      if (job.params.indices == 0) {
        order::sort_lines(device, lines, job.length(), order::ValueCoding<T>(job));
        return;
      }
    }
    order::sort_lines(device, lines, job.length(), order::PositionCoding<T>(job));
  });
}

}  // namespace tenon::cpu
