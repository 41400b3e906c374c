// Sorts short runs in shared memory. A thread keeps one key, and at each merge finds its new rank.

// How many of the `count` sorted keys from `first` on go before `key`.
uint count_before(Key key, uint first, uint count, bool yields_to_equals) {
  uint low = 0;
  while (low < count) {
    uint middle = (low + count) / 2;
    Key other = tile[first + middle];
    if (yields_to_equals ? !key_less(key, other) : key_less(other, key)) {
      low = middle + 1;
    } else {
      count = middle;
    }
  }
  return low;
}

void run() {
  uint size = 1u << run_bits;
  Index which = global_thread() >> run_bits;
  Index line = which / runs_in_line;
  Index first = (which - line * runs_in_line) << run_bits;
  uint filled = uint(min(line_length - first, Index(size)));
  uint own = thread() & (size - 1);
  uint base = thread() - own;
  bool has_key = global_thread() < thread_count && own < filled;

  Key key = key_from(uvec4(0, 0, 0, 0));
  if (has_key) {
    key = load_keys(line * line_length + first + own);
  }
  uint rank = own;
  for (uint width = 1; width < size; width *= 2) {
    barrier();
    tile[base + rank] = key;
    barrier();
    uint start = rank & ~(width - 1);
    uint sibling = start ^ width;
    if (has_key && sibling < filled) {
      uint before = count_before(key, base + sibling, min(filled - sibling, width), sibling < start);
      rank = (start & ~width) + (rank - start) + before;
    }
  }
  if (has_key) {
    store_keys(line * line_length + first + rank, key);
    store_order(line * line_length + first + rank, uint(first) + own);
  }
}
