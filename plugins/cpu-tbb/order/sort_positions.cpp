// Sorting positions by the elements that they hold.
#include <algorithm>
#include <bit>

#include "order/key_sort.hpp"
#include "order/keys.hpp"

namespace tenon::cpu::order {
namespace {

using plugin::Line;
using Keys = std::span<std::int64_t>;

/// A key's low bits are the element's position, which makes the sort stable, and its high bits are
/// as much of the element's own key as fits. Runs that tie there are sorted again by the rest.
/// The note is the level of key at which that goes on.
class PositionCoding final : public Coding<std::int64_t> {
 public:
  template <class T>
  PositionCoding(const Job& job, std::type_identity<T> /*element*/)
      : job_(job),
        kernels_(quick_kernels<std::int64_t>(job.device.isa)),
        position_bits_(std::bit_width(static_cast<std::uint64_t>(job.length()))),
        mask_((std::int64_t{1} << position_bits_) - 1),
        levels_(key_levels<T>),
        read_(&PositionCoding::read<T>),
        repack_(&PositionCoding::repack<T>) {}

  int encode(std::int64_t input_offset, std::int64_t* keys) const override {
    const Keys all(keys, job_.length());
    for (int level = 0;; ++level) {
      const Range range = (this->*read_)(input_offset, keys, level);
      if (range.least != range.greatest || level + 1 == levels_) {
        const Packing packing(range, position_bits_);
        for (std::size_t i = 0; i < all.size(); ++i) {
          all[i] = packing(all[i]) | static_cast<std::int64_t>(i);
        }
        return packing.is_whole() ? level + 1 : level;
      }
    }
  }

  void decode(const Walk<2>::Offsets& offsets, std::int64_t* keys, int level) const override {
    const Keys all(keys, job_.length());
    if (level < levels_ && job_.needed.empty()) {
      break_ties(offsets[0], all, level);
    } else if (level < levels_) {
      break_needed_ties(offsets[0], all, level);
    }
    if (job_.params.indices != 0) {
      const auto y = job_.line<std::int64_t>(job_.y, offsets[1]);
      const std::int64_t mask = mask_;
      if (y.data == keys) {
        std::ranges::for_each(all, [=](std::int64_t& key) { key &= mask; });
      } else {
        write(y, all, [=](std::int64_t position) { return position; });
      }
    } else if (plugin::dtype(job_.x) == complex64) {
      write_values<8>(offsets, all);
    } else {
      write_values<16>(offsets, all);
    }
  }

 private:
  struct Range {
    std::int64_t least = std::numeric_limits<std::int64_t>::max();
    std::int64_t greatest = std::numeric_limits<std::int64_t>::min();

    void add(std::int64_t key) {
      least = std::min(least, key);
      greatest = std::max(greatest, key);
    }
  };

  /// From an element's own key in a range to the high bits.
  class Packing {
   public:
    Packing(Range range, int position_bits)
        : base_(range.least),
          position_bits_(position_bits),
          dropped_(std::max(0, position_bits - std::countl_zero(range.greatest - base_) + 1)) {}

    [[nodiscard]] bool is_whole() const { return dropped_ == 0; }
    std::int64_t operator()(std::uint64_t own) const {
      return static_cast<std::int64_t>((own - base_) >> dropped_ << position_bits_);
    }

   private:
    std::uint64_t base_;
    int position_bits_;
    int dropped_;
  };

  /// The elements' own keys, for a whole line.
  template <class T>
  Range read(std::int64_t input_offset, std::int64_t* keys, int level) const {
    const Line<const T> x = job_.line<const T>(job_.x, input_offset);
    if constexpr (std::is_same_v<T, double>) {
      // A short line leaves floats enough bits without a search for their range.
      const auto* bits = reinterpret_cast<const std::int64_t*>(x.data);
      if (kernels_.are_wide && x.stride == 1 && position_bits_ <= 18 &&
          !kernels_.encode(bits, keys, x.size, recoding_of<T>(job_.flip()))) {
        return {std::numeric_limits<std::int64_t>::min(), std::numeric_limits<std::int64_t>::max()};
      }
    }
    const std::int64_t flip = job_.flip();
    Range range;
    for (std::int64_t i = 0; i < x.size; ++i) {
      range.add(keys[i] = key_at(x[i], level) ^ flip);
    }
    return range;
  }

  /// Fills the high bits of a run from the first level, from `level` on, at which it does not tie.
  template <class T>
  int repack(std::int64_t input_offset, Keys run, int level) const {
    const Line<const T> x = job_.line<const T>(job_.x, input_offset);
    const auto own = [&, mask = mask_, flip = job_.flip()](std::int64_t key) {
      return key_at(x[key & mask], level) ^ flip;
    };
    for (; level < key_levels<T>; ++level) {
      Range range;
      for (const std::int64_t key : run) {
        range.add(own(key));
      }
      if (range.least != range.greatest) {
        const Packing packing(range, position_bits_);
        for (std::int64_t& key : run) {
          key = packing(own(key)) | (key & mask_);
        }
        return packing.is_whole() ? level + 1 : level;
      }
    }
    return level;
  }

  void order_run(std::int64_t input_offset, Keys run, int level) const {
    level = (this->*repack_)(input_offset, run, level);
    if (!std::ranges::is_sorted(run)) {
      sort_keys(kernels_, run.data(), std::ssize(run));
    }
    if (level < levels_) {
      break_ties(input_offset, run, level);
    }
  }

  void break_ties(std::int64_t input_offset, Keys keys, int level) const {
    const auto tie = [mask = mask_](std::int64_t a, std::int64_t b) { return (a ^ b) <= mask; };
    auto last = keys.begin();
    while (true) {
      const auto first = std::adjacent_find(last, keys.end(), tie);
      if (first == keys.end()) {
        return;
      }
      last =
          std::find_if_not(first, keys.end(), [&](std::int64_t key) { return tie(*first, key); });
      order_run(input_offset, {first, last}, level);
    }
  }

  /// The keys that tie with the one at a place may lie anywhere up to the neighbouring places.
  void break_needed_ties(std::int64_t input_offset, Keys keys, int level) const {
    std::int64_t begin = 0;
    for (auto place = job_.needed.begin(); place != job_.needed.end();) {
      const std::int64_t low = keys[*place] & ~mask_;
      const std::int64_t first = begin + kernels_.split(&keys[begin], *place - begin, low);
      while (place != job_.needed.end() && keys[*place] < (low | mask_)) {
        begin = *place++;
      }
      const std::int64_t end = place == job_.needed.end() ? std::ssize(keys) : *place;
      begin += kernels_.split(&keys[begin], end - begin, low | mask_);
      order_run(input_offset, keys.subspan(first, begin - first), level);
    }
  }

  template <class T>
  void write(Line<T> y, Keys keys, auto element_at) const {
    const std::int64_t mask = mask_;
    for (std::int64_t i = 0; i < y.size; ++i) {
      y[i] = element_at(keys[i] & mask);
    }
  }

  /// As bytes, since the keys may lie where they go.
  template <std::size_t size>
  void write_values(const Walk<2>::Offsets& offsets, Keys keys) const {
    using Element = std::array<std::byte, size>;
    const auto x = job_.line<const Element>(job_.x, offsets[0]);
    write(job_.line<Element>(job_.y, offsets[1]), keys, [=](std::int64_t at) { return x[at]; });
  }

  const Job& job_;
  const QuickKernels<std::int64_t>& kernels_;
  int position_bits_;
  std::int64_t mask_;
  int levels_;
  Range (PositionCoding::*read_)(std::int64_t, std::int64_t*, int) const;
  int (PositionCoding::*repack_)(std::int64_t, Keys, int) const;
};

}  // namespace

void sort_positions(const Job& job) {
  visit(plugin::dtype(job.x), [&]<class Given>() {
    using T = std::conditional_t<std::is_same_v<Given, bool>, std::uint8_t, Given>;
    sort_lines(job, PositionCoding(job, std::type_identity<T>()));
  });
}

}  // namespace tenon::cpu::order
