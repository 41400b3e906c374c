// A group finds the pivot of one column of its matrix, and swaps that row up within the panel.

Index cell(Index row, Index at) { return (group() * order + row) * width + at; }

// The first of the largest.
uint find_pivot() {
  Real largest = -1.0;
  uint best = uint(column);
  for (Index row = column + thread(); row < order; row += GROUP_SIZE) {
    Real size = op_pivot_size(load_work(cell(row, column)));
    if (size > largest) {
      largest = size;
      best = uint(row);
    }
  }
  for (uint apart = GROUP_SIZE / 2; apart > 0; apart /= 2) {
    magnitudes[thread()] = largest;
    rows[thread()] = best;
    barrier();
    Real size = magnitudes[thread() ^ apart];
    uint row = rows[thread() ^ apart];
    if (size > largest || (size == largest && row < best)) {
      largest = size;
      best = row;
    }
    barrier();
  }
  return best;
}

void note_pivot(T pivot, bool is_swapped) {
#if IS_DETERMINANT
  T product = column == 0 ? op_from_uint(1u) : load_verdict(group());
  store_verdict(group(), op_multiply(product, is_swapped ? op_negative(pivot) : pivot));
#else
  if (column == 0 || load_verdict(group()) == 0) {
    store_verdict(group(), op_is_nonzero(pivot) ? 0 : int(column) + 1);
  }
#endif
}

void run() {
  uint best = find_pivot();
  Index own = first + thread();
  if (own >= end) {
    return;
  }
  T value = load_work(cell(best, own));
  store_work(cell(best, own), load_work(cell(column, own)));
  store_work(cell(column, own), value);
  if (own == column) {
    store_pivots(group() * order + column, best);
    note_pivot(value, best != column);
  }
}
