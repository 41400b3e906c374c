// A thread takes a multiple of the pivot's row from one row below it, within the panel, and leaves
// the factor in the pivot's column.

void run() {
  if (global_thread() >= thread_count) {
    return;
  }
  Index below = order - column - 1;
  Index top = (global_thread() / below * order + column) * width;
  Index own = top + (global_thread() % below + 1) * width;
  T pivot = load_work(top + column);
  if (op_is_nonzero(pivot)) {
    T factor = op_divide(load_work(own + column), pivot);
    store_work(own + column, factor);
    for (Index at = column + 1; at < end; ++at) {
      T value = op_multiply_add(op_negative(factor), load_work(top + at), load_work(own + at));
      store_work(own + at, value);
    }
  }
}
