// Factors small matrices a into b, column by column, with a thread for each row. Each thread works
// out every pivot for itself, and keeps its own diagonal element aside, so one barrier does.

// The element's value less what the earlier columns account for.
T remainder_at(uint row, uint column) {
  T sum = op_from_uint(0u);
  for (uint k = 0; k < column; ++k) {
    sum = op_multiply_add(tile[cell(row, k)], op_conj(tile[cell(column, k)]), sum);
  }
  return op_subtract(tile[cell(row, column)], sum);
}

void run() {
  Place place = load_matrix();
  uint row = member();
  bool has_row = has_matrix() && row < order;
  Real diagonal = 0.0;
  uint failure = 0;
  for (uint column = 0; column < order; ++column) {
    if (has_row && row >= column) {
      Real pivot = op_real_part(remainder_at(column, column));
      if (failure == 0 && (real_isnan(pivot) || pivot <= 0.0)) {
        failure = first_row + column + 1;
      }
      diagonal = real_sqrt(pivot);
      if (row > column) {
        tile[cell(row, column)] = op_divide_by_real(remainder_at(row, column), diagonal);
      }
    }
    barrier();
  }
  if (!has_row) {
    return;
  }
  uint column = member();
  for (uint i = 0; i < order; ++i) {
    T value = i > column ? tile[cell(i, column)] : op_from_real(i == column ? diagonal : 0.0);
    store_b(place.at[1] + i * b_row + column * b_column, value);
  }
  if (row == order - 1 && (first_row == 0 || load_info(own_matrix()) == 0)) {
    store_info(own_matrix(), int(failure));
  }
}
