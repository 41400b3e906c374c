// Each team of neighbouring threads holds one matrix of `order` rows in the tile.

uint team_size() { return 1u << team_bits; }
uint member() { return thread() & (team_size() - 1); }
uint team() { return thread() >> team_bits; }
Index own_matrix() { return group() * matrices_in_group + team(); }
// A thread without one must still reach every barrier.
bool has_matrix() { return team() < matrices_in_group && own_matrix() < matrix_count; }
uint cell(uint row, uint column) { return (team() * order + row) * pitch + column; }

// Leaves the tile ready for all.
Place load_matrix() {
  Place place = locate_matrix(place_at(0), min(own_matrix(), matrix_count - 1));
  for (uint row = 0; row < order && has_matrix() && member() < order; ++row) {
    tile[cell(row, member())] = load_a(place.at[0] + row * a_row + member() * a_column);
  }
  barrier();
  return place;
}
