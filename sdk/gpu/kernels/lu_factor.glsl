// Factors small matrices a into b. A thread has one column, and for the division one row.

void swap_rows(uint row, uint other) {
  T value = tile[cell(other, member())];
  tile[cell(other, member())] = tile[cell(row, member())];
  tile[cell(row, member())] = value;
}

void subtract_multiples(uint column) {
  T top = op_negative(tile[cell(column, member())]);
  for (uint row = column + 1; row < order; ++row) {
    uint own = cell(row, member());
    tile[own] = op_multiply_add(tile[cell(row, column)], top, tile[own]);
  }
}

void run() {
  Place place = load_matrix();
  bool takes_part = has_matrix() && member() < order;
  for (uint column = 0; column < order; ++column) {
    uint best = takes_part ? find_pivot(column) : column;
    barrier();
    if (takes_part) {
      swap_rows(column, best);
    }
    if (takes_part && member() == column) {
      store_pivots(own_matrix() * order + column, best);
    }
    barrier();
    bool eliminates = takes_part && member() > column && op_is_nonzero(tile[cell(column, column)]);
    if (eliminates) {
      uint own = cell(member(), column);
      tile[own] = op_divide(tile[own], tile[cell(column, column)]);
    }
    barrier();
    if (eliminates) {
      subtract_multiples(column);
    }
    barrier();
  }
  for (uint row = 0; row < order && takes_part; ++row) {
    store_b(place.at[1] + row * b_row + member() * b_column, tile[cell(row, member())]);
  }
}
