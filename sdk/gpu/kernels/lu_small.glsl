// Gaussian elimination on small matrices a, with the columns of b beside them. A thread changes only
// its own columns, and all find each pivot for themselves, so one barrier for each does.

// Swaps two rows within column `own`, and takes multiples of the upper from those below.
void eliminate(uint own, uint column, uint best) {
  T top = tile[cell(best, own)];
  tile[cell(best, own)] = tile[cell(column, own)];
  T factor = op_divide(top, tile[cell(best, column)]);
  tile[cell(column, own)] = factor;
  for (uint row = column + 1; row < order; ++row) {
    T below = tile[cell(row == best ? column : row, column)];
    tile[cell(row, own)] = op_multiply_add(op_negative(below), factor, tile[cell(row, own)]);
  }
}

#if !IS_DETERMINANT
void load_sides(Index matrix) {
  for (uint side = member(); side < sides && has_matrix(); side += team_size()) {
    for (uint row = 0; row < order; ++row) {
      tile[cell(row, order + side)] = load_b(matrix + row * b_row + side * b_column);
    }
  }
  barrier();
}

// Each row has been divided by its pivot.
void substitute_back(uint side) {
  for (uint done = 0; done < order; ++done) {
    uint row = order - 1 - done;
    T sum = op_from_uint(0u);
    for (uint k = row + 1; k < order; ++k) {
      sum = op_multiply_add(tile[cell(row, k)], tile[cell(k, order + side)], sum);
    }
    T value = op_subtract(tile[cell(row, order + side)], sum);
    tile[cell(row, order + side)] = value;
    store_x((own_matrix() * order + row) * sides + side, value);
  }
}
#endif

void run() {
  Place place = load_matrix();
#if !IS_DETERMINANT
  load_sides(place.at[1]);
#endif
  T product = op_from_uint(1u);
  uint failure = 0;
  for (uint column = 0; column < order; ++column) {
    if (has_matrix()) {
      uint best = find_pivot(column);
      T pivot = tile[cell(best, column)];
      product = op_multiply(product, best == column ? pivot : op_negative(pivot));
      if (failure == 0 && !op_is_nonzero(pivot)) {
        failure = column + 1;
      }
      for (uint own = member(); own < order + sides && failure == 0; own += team_size()) {
        if (own > column) {
          eliminate(own, column, best);
        }
      }
    }
    barrier();
  }
  if (!has_matrix()) {
    return;
  }
#if IS_DETERMINANT
  if (member() == 0) {
    store_verdict(own_matrix(), product);
  }
#else
  for (uint side = member(); side < sides; side += team_size()) {
    substitute_back(side);
  }
  if (member() == 0) {
    store_verdict(own_matrix(), int(failure));
  }
#endif
}
