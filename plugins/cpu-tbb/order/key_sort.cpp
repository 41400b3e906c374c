#include "order/key_sort.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>

#include "order/network.hpp"

namespace tenon::cpu::order {
namespace {

/// About as many keys as make it worth waking another thread.
constexpr std::int64_t keys_per_task = 4096;
/// vqsort starts by asking the system for a seed, which takes as long as sorting this many keys.
constexpr std::int64_t min_vqsort_length = 64;
/// Beyond this, the network's extra comparisons cost more than they save.
constexpr std::int64_t max_network_length = 4096;

/// Moves the keys below `pivot` to the front, with no branch on the data, and counts them.
template <class Key>
std::int64_t partition(Key* keys, std::int64_t count, Key pivot) {
  std::int64_t below = 0;
  for (std::int64_t i = 0; i < count; ++i) {
    const Key key = keys[i];
    keys[i] = keys[below];
    keys[below] = key;
    below += key < pivot ? 1 : 0;
  }
  return below;
}

/// Cuts the keys into about equal ranges of values, one for each of `threads`.
template <class Key>
void sort_keys_shared(Device& device, Key* keys, std::int64_t count, std::int64_t threads) {
  if (threads == 1 || count < 4 * keys_per_task) {
    sort_keys(keys, count);
    return;
  }
  constexpr std::int64_t sample_size = 509;
  std::array<Key, sample_size> sample;
  for (std::int64_t i = 0; i < sample_size; ++i) {
    sample[i] = keys[i * count / sample_size];
  }
  sort_keys(sample.data(), sample_size);
  const std::int64_t low_threads = threads / 2;
  const std::int64_t low = partition(keys, count, sample[sample_size * low_threads / threads]);
  device.threads.parallel_for(2, 1, [&](std::int64_t begin, std::int64_t end) {
    if (begin == 0) {
      sort_keys_shared(device, keys, low, low_threads);
    }
    if (end == 2) {
      sort_keys_shared(device, keys + low, count - low, threads - low_threads);
    }
  });
}

template <class Key>
void sort_together(Device& device, const Walk<2>& lines, std::int64_t length,
                   const Coding<Key>& coding, std::int64_t begin, std::int64_t end) {
  constexpr int rows = network_rows<Key>;
  const Scratch<Key> scratch(device.pool, 2 * network_room<Key>(length));
  Key* const keys = scratch.data() + network_room<Key>(length);
  std::array<Walk<2>::Offsets, rows> offsets;
  std::array<int, rows> notes;
  Walk<2>::Cursor cursor(lines, begin);
  for (std::int64_t first = begin; first < end; first += rows) {
    const std::int64_t count = std::min<std::int64_t>(rows, end - first);
    for (std::int64_t row = 0; row < count; ++row, cursor.advance()) {
      offsets[row] = cursor.offsets();
      notes[row] = coding.encode(offsets[row][0], keys + (row * length));
    }
    std::fill(keys + (count * length), keys + (rows * length), Key{0});
    sort_rows(device.isa, keys, length, scratch.data());
    for (std::int64_t row = 0; row < count; ++row) {
      coding.decode(offsets[row], keys + (row * length), notes[row]);
    }
  }
}

template <class Key>
void sort_singly(Device& device, const Walk<2>& lines, std::int64_t length,
                 const Coding<Key>& coding, std::int64_t begin, std::int64_t end) {
  const std::int64_t threads = (device.threads.count() + lines.size() - 1) / lines.size();
  const Scratch<Key> keys(device.pool, length);
  Walk<2>::Cursor cursor(lines, begin);
  for (std::int64_t line = begin; line < end; ++line, cursor.advance()) {
    const int note = coding.encode(cursor.offsets()[0], keys.data());
    sort_keys_shared(device, keys.data(), length, threads);
    coding.decode(cursor.offsets(), keys.data(), note);
  }
}

}  // namespace

template <class Key>
void sort_keys(Key* keys, std::int64_t count) {
  if (count < min_vqsort_length) {
    std::sort(keys, keys + count);
  } else {
    hwy::Sorter()(keys, static_cast<std::size_t>(count), hwy::SortAscending{});
  }
}

template <class Key>
void sort_lines(Device& device, const Walk<2>& lines, std::int64_t length,
                const Coding<Key>& coding) {
  const bool together = length <= max_network_length && 2 * lines.size() >= network_rows<Key>;
  const std::int64_t group = together ? network_rows<Key> : 1;
  const std::int64_t grain = group * (1 + (keys_per_task / (group * length)));
  device.threads.parallel_for(lines.size(), grain, [&](std::int64_t begin, std::int64_t end) {
    if (together) {
      sort_together(device, lines, length, coding, begin, end);
    } else {
      sort_singly(device, lines, length, coding, begin, end);
    }
  });
}

template void sort_keys(std::int64_t*, std::int64_t);
template void sort_lines(Device&, const Walk<2>&, std::int64_t, const Coding<std::int32_t>&);
template void sort_lines(Device&, const Walk<2>&, std::int64_t, const Coding<std::int64_t>&);

}  // namespace tenon::cpu::order
