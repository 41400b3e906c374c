// Forward substitution in place, with a thread for each column of b.

T coefficient(Index matrix, uint row, uint column) {
  T value = load_a(matrix + row * a_row + column * a_column);
  return conjugates != 0 ? op_conj(value) : value;
}

void run() {
  if (global_thread() >= thread_count) {
    return;
  }
  Place place = locate_matrix(place_at(0), global_thread() / column_count);
  Index column = place.at[1] + global_thread() % column_count * b_column;
  for (uint row = 0; row < order; ++row) {
    T sum = op_from_uint(0u);
    for (uint k = 0; k < row; ++k) {
      sum = op_multiply_add(coefficient(place.at[0], row, k), load_b(column + k * b_row), sum);
    }
    T value = op_subtract(load_b(column + row * b_row), sum);
    if (divides != 0) {
      value = op_divide(value, coefficient(place.at[0], row, row));
    }
    store_b(column + row * b_row, value);
  }
}
