// Sorting real values, which are their own keys.
#include <algorithm>
#include <array>
#include <atomic>

#include "order/key_sort.hpp"
#include "order/keys.hpp"

namespace tenon::cpu::order {
namespace {

using plugin::Line;

template <class T>
Line<T> part_of(Line<T> line, std::int64_t first, std::int64_t count) {
  return {line.data + (first * line.stride), count, line.stride};
}

/// `Bits` is the signed integer of the values' size. The note is whether a line has odd floats.
template <class Bits>
class ValueCoding final : public Coding<KeyOf<Bits>> {
  using Key = KeyOf<Bits>;

 public:
  ValueCoding(const Job& job, const Recoding<Bits>& recoding)
      : job_(job), kernels_(quick_kernels<Key>(job.device.isa)), recoding_(recoding) {}

  int encode(std::int64_t input_offset, Key* keys) const override {
    const Line<const Bits> x = job_.line<const Bits>(job_.x, input_offset);
    std::atomic<bool> has_odd = false;
    job_.device.threads.parallel_for(x.size, per_task, [&](std::int64_t begin, std::int64_t end) {
      if (read(part_of(x, begin, end - begin), keys + begin)) {
        has_odd.store(true, std::memory_order_relaxed);
      }
    });
    return has_odd && recoding_.magnitude != 0 ? 1 : 0;
  }

  void decode(const Walk<2>::Offsets& offsets, Key* keys, int has_odd) const override {
    const Line<Bits> y = job_.line<Bits>(job_.y, offsets[1]);
    const bool may_tie = has_odd != 0 && job_.needed.empty();
    const auto [zeros, nans] = may_tie ? find_ties(keys) : std::array<Ties, 2>{};
    job_.device.threads.parallel_for(y.size, per_task, [&](std::int64_t begin, std::int64_t end) {
      write(keys + begin, part_of(y, begin, end - begin));
    });
    if (may_tie) {
      const Line<const Bits> x = job_.line<const Bits>(job_.x, offsets[0]);
      restore(zeros, x, y, [&](Bits bits) { return (bits & recoding_.magnitude) == 0; });
      restore(nans, x, y, [&](Bits bits) { return recoding_.is_nan(bits); });
    }
  }

 private:
  static constexpr std::int64_t per_task = 1 << 16;

  [[nodiscard]] bool suits_vectors(Line<const Bits> line) const {
    return kernels_.are_wide && line.stride == 1 && line.size > 4;
  }

  bool read(Line<const Bits> x, Key* keys) const {
    if constexpr (std::is_same_v<Bits, Key>) {
      if (suits_vectors(x)) {
        return kernels_.encode(x.data, keys, x.size, recoding_);
      }
      if (kernels_.are_wide && x.size >= 32) {
        for (std::int64_t i = 0; i < x.size; ++i) {
          keys[i] = x[i];
        }
        return kernels_.encode(keys, keys, x.size, recoding_);
      }
    }
    const Recoding<Bits> recoding = recoding_;
    Bits has_odd = 0;
    for (std::int64_t i = 0; i < x.size; ++i) {
      has_odd |= recoding.is_odd(x[i]) ? 1 : 0;
      keys[i] = convert<Key>(recoding.key(x[i]));
    }
    return has_odd != 0;
  }

  void write(const Key* keys, Line<Bits> y) const {
    if constexpr (std::is_same_v<Bits, Key>) {
      if (suits_vectors({y.data, y.size, y.stride})) {
        kernels_.decode(keys, y.data, y.size, recoding_);
        return;
      }
    }
    const Recoding<Bits> recoding = recoding_;
    for (std::int64_t i = 0; i < y.size; ++i) {
      y[i] = recoding.bits(static_cast<Bits>(keys[i]));
    }
  }

  /// Places in a line whose values tie although their bits differ.
  struct Ties {
    std::int64_t first = 0;
    std::int64_t count = 0;
  };

  /// Among sorted keys, those from `low` to `high`, unless they are all the same.
  [[nodiscard]] Ties ties_between(const Key* keys, Bits low, Bits high) const {
    const Key* first = std::lower_bound(keys, keys + job_.length(), low);
    const Key* last = std::upper_bound(first, keys + job_.length(), high);
    return first == last || *first == last[-1] ? Ties{} : Ties{first - keys, last - first};
  }

  /// The zeros, and the NaNs.
  [[nodiscard]] std::array<Ties, 2> find_ties(const Key* keys) const {
    using Limits = std::numeric_limits<Bits>;
    const Bits zero = std::min(recoding_.key(0), recoding_.key(Limits::min()));
    const Bits infinity = recoding_.key(recoding_.infinity);
    return {ties_between(keys, zero, zero + 1),
            recoding_.flip == 0 ? ties_between(keys, infinity + 1, Limits::max())
                                : ties_between(keys, Limits::min(), infinity - 1)};
  }

  /// Puts them back in the order they came.
  static void restore(Ties ties, Line<const Bits> x, Line<Bits> y, auto is_one) {
    const std::int64_t end = ties.first + ties.count;
    for (std::int64_t from = 0, to = ties.first; from < x.size && to < end; ++from) {
      y[to] = x[from];
      to += is_one(x[from]) ? 1 : 0;
    }
  }

  const Job& job_;
  const QuickKernels<Key>& kernels_;
  Recoding<Bits> recoding_;
};

}  // namespace

void sort_values(const Job& job) {
  visit(plugin::dtype(job.x), [&]<class T>() {
    if constexpr (!is_complex_v<T>) {
      sort_lines(job, ValueCoding<BitsOf<T>>(job, recoding_of<T>(job.flip())));
    }
  });
}

}  // namespace tenon::cpu::order
