// A thread repeats the panel's swaps in one column to its right.

void run() {
  if (global_thread() >= thread_count) {
    return;
  }
  Index matrix = global_thread() / (width - end);
  Index own = matrix * order * width + end + global_thread() % (width - end);
  for (Index row = first; row < end; ++row) {
    Index other = own + load_pivots(matrix * order + row) * width;
    T value = load_work(other);
    store_work(other, load_work(own + row * width));
    store_work(own + row * width, value);
  }
}
