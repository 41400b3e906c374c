#include "order/key_sort.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "order/network.hpp"
#include "order/order.hpp"

namespace tenon::cpu {
namespace order {
namespace {

/// About as many keys as make it worth waking another thread.
constexpr std::int64_t keys_per_task = 4096;

/// Beyond this, the network's extra comparisons cost more than they save.
template <class Key>
std::int64_t max_network_length(const QuickKernels<Key>& kernels, Places needed) {
  if (kernels.are_wide) {
    return kernels.few / 8;
  }
  return needed.empty() ? 4096 : 64;
}

/// Cuts the keys into about equal ranges of values, one for each of `threads`.
template <class Key>
void sort_keys_shared(Device& device, Key* keys, std::int64_t count, std::int64_t threads) {
  const QuickKernels<Key>& kernels = quick_kernels<Key>(device.isa);
  if (threads == 1 || count < 4 * keys_per_task) {
    sort_keys(kernels, keys, count);
    return;
  }
  const std::int64_t low_threads = threads / 2;
  const std::int64_t low =
      kernels.split(keys, count, key_near(kernels, keys, count, count * low_threads / threads));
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
void sort_together(const Job& job, const Walk<2>& lines, const Coding<Key>& coding,
                   std::int64_t begin, std::int64_t end) {
  constexpr int rows = network_rows<Key>;
  const std::int64_t length = job.length();
  const Scratch<Key> scratch(job.device.pool, 2 * network_room<Key>(length));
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
    sort_rows(job.device.isa, keys, length, scratch.data());
    for (std::int64_t row = 0; row < count; ++row) {
      coding.decode(offsets[row], keys + (row * length), notes[row]);
    }
  }
}

template <class Key>
void sort_singly(const Job& job, const Walk<2>& lines, const Coding<Key>& coding,
                 std::int64_t begin, std::int64_t end) {
  Device& device = job.device;
  const std::int64_t length = job.length();
  const std::int64_t threads = (device.threads.count() + lines.size() - 1) / lines.size();
  std::optional<Scratch<Key>> scratch;
  if (job.y.strides[job.params.axis] != 1 || itemsize(plugin::dtype(job.y)) != sizeof(Key)) {
    scratch.emplace(device.pool, length);
  }
  Walk<2>::Cursor cursor(lines, begin);
  for (std::int64_t line = begin; line < end; ++line, cursor.advance()) {
    Key* keys = scratch ? scratch->data() : job.line<Key>(job.y, cursor.offsets()[1]).data;
    const int note = coding.encode(cursor.offsets()[0], keys);
    // What is left unsorted depends on the cuts, so the threads may have no say in them.
    if (job.needed.empty()) {
      sort_keys_shared(device, keys, length, threads);
    } else {
      sort_keys(quick_kernels<Key>(device.isa), keys, length, job.needed);
    }
    coding.decode(cursor.offsets(), keys, note);
  }
}

}  // namespace

template <class Key>
void sort_lines(const Job& job, const Coding<Key>& coding) {
  const Walk<2> lines = walk_lines(job.x, job.y, job.params.axis);
  const std::int64_t longest = max_network_length(quick_kernels<Key>(job.device.isa), job.needed);
  const bool together = job.length() <= longest && 2 * lines.size() >= network_rows<Key>;
  const std::int64_t group = together ? network_rows<Key> : 1;
  const std::int64_t grain = group * (1 + (keys_per_task / (group * job.length())));
  job.device.threads.parallel_for(lines.size(), grain, [&](std::int64_t begin, std::int64_t end) {
    (together ? sort_together<Key> : sort_singly<Key>)(job, lines, coding, begin, end);
  });
}

template void sort_lines(const Job&, const Coding<std::int32_t>&);
template void sort_lines(const Job&, const Coding<std::int64_t>&);

}  // namespace order

void sort(Device& device, const tenon_call& call) {
  const tenon_sort_params& params = *call.params.sort;
  order::Job job{device, *call.inputs[0], *call.outputs[0], params, {}};
  if (TENON_HAS(tenon_sort_params, &params, needed_count) && job.length() > 32) {
    job.needed = order::Places(params.needed, params.needed_count);
  }
  if (params.indices != 0 || is_complex(plugin::dtype(job.x))) {
    order::sort_positions(job);
  } else {
    order::sort_values(job);
  }
}

}  // namespace tenon::cpu
