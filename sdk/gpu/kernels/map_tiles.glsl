// A program with inputs that run down the columns of y. A group takes a square of the last two axes,
// so that both its loads and its stores are of neighbours in memory.

void run() {
  Index first_row = group() % tile_count / tiles_across * SIDE;
  Index first_column = group() % tiles_across * SIDE;
  Index rows = row_count - first_row;
  Index columns = column_count - first_column;
  Index corner = (group() / tile_count * row_count + first_row) * column_count + first_column;
  for (uint n = thread(); n < SIDE * SIDE; n += GROUP_SIZE) {
    uint row = reads_down != 0 ? n % SIDE : n / SIDE;
    uint column = reads_down != 0 ? n / SIDE : n % SIDE;
    if (row < rows && column < columns) {
      Place place = locate(place_at(0), corner + row * column_count + column);
      tile[row * (SIDE + 1) + column] = program(place);
    }
  }
  barrier();
  for (uint n = thread(); n < SIDE * SIDE; n += GROUP_SIZE) {
    uint row = n / SIDE;
    uint column = n % SIDE;
    if (row < rows && column < columns) {
      Place place = locate(place_at(0), corner + row * column_count + column);
      store_y(place.at[0], tile[row * (SIDE + 1) + column]);
    }
  }
}
