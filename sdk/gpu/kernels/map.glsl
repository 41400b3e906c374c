// A program on operands of any layout.

void run() {
  Index position = group() * rounds * GROUP_SIZE + thread();
  for (uint turn = 0; turn < rounds && position < count; ++turn) {
    Place place = locate(place_at(0), position);
    store_y(place.at[0], program(place));
    position += GROUP_SIZE;
  }
}
