// A thread repeats the panel's swaps in one of `column_count` columns outside it, from `column` on.

void run() {
  if (global_thread() >= thread_count) {
    return;
  }
  Index matrix = global_thread() / column_count;
  Index own = matrix * order * width + column + global_thread() % column_count;
  for (Index row = first; row < end; ++row) {
    Index other = own + load_pivots(matrix * order + row) * width;
    T value = load_work(other);
    store_work(other, load_work(own + row * width));
    store_work(own + row * width, value);
  }
}
