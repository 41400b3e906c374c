// Merges neighbouring sorted runs. A thread searches for where its piece of the result starts in both.

void run() {
  if (global_thread() >= thread_count) {
    return;
  }
  Index line = global_thread() / pieces_in_line;
  Index rank = (global_thread() - line * pieces_in_line) * PIECE;
  Index taken = rank & (2 * run_length - 1);
  Index left_count = min(run_length, line_length - (rank - taken));
  Index right_count = min(run_length, line_length - (rank - taken) - left_count);
  Index left = line * line_length + rank - taken;
  Index right = left + left_count;

  Index i = taken - min(taken, right_count);
  for (Index most = min(taken, left_count); i < most;) {
    Index middle = i + (most - i) / 2;
    if (key_less(load_keys(right + taken - middle - 1), load_keys(left + middle))) {
      most = middle;
    } else {
      i = middle + 1;
    }
  }
  Index j = taken - i;
  for (uint k = 0; k < PIECE && rank + k < line_length; ++k) {
    bool takes_right = j < right_count &&
                       (i >= left_count || key_less(load_keys(right + j), load_keys(left + i)));
    Index source = takes_right ? right + j : left + i;
    store_merged_keys(left + taken + k, load_keys(source));
    store_merged_order(left + taken + k, load_order(source));
    i += takes_right ? 0u : 1u;
    j += takes_right ? 1u : 0u;
  }
}
