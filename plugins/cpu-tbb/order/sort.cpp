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

/// Real values are their own keys. The note says whether any is a -0 or a NaN, whose bits are lost.
template <class T>
class ValueCoding final : public Coding<KeyOf<T>> {
  using Key = KeyOf<T>;

 public:
  explicit ValueCoding(const Job& job) : job_(job) {}

  int encode(std::int64_t input_offset, Key* keys) const override {
    const Line<const T> x = job_.line<const T>(job_.x, input_offset);
    const Key flip = job_.flip();
    int lossy = 0;
    for (std::int64_t i = 0; i < x.size; ++i) {
      const Key key = key_of(x[i]);
      if constexpr (!std::is_integral_v<T>) {
        lossy |= key == nan_key<T> ? 1 : 0;
        lossy |= std::bit_cast<BitsOf<T>>(x[i]) == std::numeric_limits<BitsOf<T>>::min() ? 1 : 0;
      }
      keys[i] = key ^ flip;
    }
    return lossy;
  }

  void decode(const Walk<2>::Offsets& offsets, Key* keys, int lossy) const override {
    const Line<T> y = job_.line<T>(job_.y, offsets[1]);
    const Key flip = job_.flip();
    for (std::int64_t i = 0; i < y.size; ++i) {
      y[i] = value_of<T>(keys[i] ^ flip);
    }
    if constexpr (!std::is_integral_v<T>) {
      if (lossy != 0) {
        const Line<const T> x = job_.line<const T>(job_.x, offsets[0]);
        restore(x, keys, 0, y);
        restore(x, keys, nan_key<T>, y);
      }
    }
  }

 private:
  /// Copies the elements that share `key` to their places, in the order they came.
  void restore(Line<const T> x, const Key* keys, Key key, Line<T> y) const {
    const auto [first, last] = std::equal_range(keys, keys + x.size, key ^ job_.flip());
    for (std::int64_t from = 0, to = first - keys; to < last - keys; ++from) {
      y[to] = x[from];
      to += key_of(x[from]) == key ? 1 : 0;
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
