// A thread stands at one rank of a line of sorted positions, where equal ones form a run.

struct Seat {
  Index rank;
  Index keys;    // These three are the starts of its line.
  Index values;
  Index y;
  uint key;
};

Seat own_seat() {
  Place place = locate(place_at(0), global_thread());
  Seat seat;
  seat.rank = place.at[0];
  seat.keys = place.at[1];
  seat.values = place.at[2];
  seat.y = place.at[3];
  seat.key = load_keys(seat.keys + seat.rank);
  return seat;
}

// Rank 0 less 1 wraps around, and is beyond the line too.
bool is_in_run(Seat seat, Index rank) {
  return rank < line_length && load_keys(seat.keys + rank) == seat.key;
}
