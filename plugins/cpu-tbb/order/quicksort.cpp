#include "order/quicksort.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>
#include <bit>

namespace tenon::cpu::order {
namespace {

template <class Key>
class Quicksort {
 public:
  Quicksort(const QuickKernels<Key>& kernels, Key* keys, bool needs_all)
      : kernels_(kernels), keys_(keys), needs_all_(needs_all) {}

  /// No key of the range is below `floor`. After `cuts` more, the pivots count as unlucky.
  void run(std::int64_t begin, std::int64_t end, Places needed, Key floor, int cuts) const {
    for (; needs_all_ || !needed.empty(); --cuts) {
      const std::int64_t count = end - begin;
      if (count <= kernels_.few) {
        kernels_.sort_few(keys_ + begin, count);
        return;
      }
      // vqsort's pivots are random, but it starts by asking the system for a seed.
      if (cuts == 0 || (needs_all_ && !kernels_.are_wide)) {
        hwy::Sorter()(keys_ + begin, static_cast<std::size_t>(count), hwy::SortAscending{});
        return;
      }
      Key pivot = pivot_for(begin, count, needed);
      if (floor == std::numeric_limits<Key>::max()) {
        return;
      }
      // Nothing is below such a pivot, so the keys that equal it are set aside instead.
      const bool is_least = pivot == floor;
      pivot += is_least ? 1 : 0;
      const std::int64_t cut = begin + kernels_.split(keys_ + begin, count, pivot);
      const auto above = std::ranges::lower_bound(needed, cut);
      if (!is_least && cut - begin > 1) {
        run(begin, cut, {needed.begin(), above}, floor, cuts - 1);
      }
      begin = cut;
      needed = {above, needed.end()};
      floor = pivot;
    }
  }

 private:
  [[nodiscard]] Key pivot_for(std::int64_t begin, std::int64_t count, Places needed) const {
    if (count < (needs_all_ ? 64 : 8) * kernels_.few) {
      return kernels_.middling(keys_ + begin, count);
    }
    std::int64_t rank = count / 2;
    if (!needs_all_) {
      // A little towards the middle from a place, so that the shorter side is likely to have it.
      const std::int64_t place = needed[needed.size() / 2] - begin;
      rank = std::clamp(rank, place - (count / 12), place + (count / 12));
    }
    return key_near(kernels_, keys_ + begin, count, rank);
  }

  const QuickKernels<Key>& kernels_;
  Key* keys_;
  bool needs_all_;
};

}  // namespace

template <class Key>
void sort_keys(const QuickKernels<Key>& kernels, Key* keys, std::int64_t count, Places needed) {
  const auto cuts = static_cast<int>(2 * std::bit_width(static_cast<std::uint64_t>(count)));
  Quicksort(kernels, keys, needed.empty())
      .run(0, count, needed, std::numeric_limits<Key>::min(), cuts);
}

template <class Key>
Key key_near(const QuickKernels<Key>& kernels, const Key* keys, std::int64_t count,
             std::int64_t rank) {
  std::array<Key, 1024> sample;
  const std::int64_t size = std::clamp<std::int64_t>(count / 512, 32, sample.size());
  const std::int64_t step = count / size;
  for (std::int64_t i = 0; i < size; ++i) {
    // Unevenly, so as not to fall in with a period of the data.
    sample[i] = keys[(i * step) + (((i * 0x9E37) & 0xFFFF) * step >> 16)];
  }
  const std::array place{rank * size / count};
  sort_keys(kernels, sample.data(), size, place);
  return sample[place[0]];
}

template void sort_keys(const QuickKernels<std::int32_t>&, std::int32_t*, std::int64_t, Places);
template void sort_keys(const QuickKernels<std::int64_t>&, std::int64_t*, std::int64_t, Places);
template std::int32_t key_near(const QuickKernels<std::int32_t>&, const std::int32_t*, std::int64_t,
                               std::int64_t);
template std::int64_t key_near(const QuickKernels<std::int64_t>&, const std::int64_t*, std::int64_t,
                               std::int64_t);

}  // namespace tenon::cpu::order
