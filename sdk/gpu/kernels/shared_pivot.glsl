// The row, from the diagonal down, with the first of a column's largest elements in the tile.

uint find_pivot(uint column) {
  uint best = column;
  for (uint row = column + 1; row < order; ++row) {
    if (op_pivot_size(tile[cell(row, column)]) > op_pivot_size(tile[cell(best, column)])) {
      best = row;
    }
  }
  return best;
}
