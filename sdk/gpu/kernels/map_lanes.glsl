// A program on contiguous operands, with LANES elements to a load.

void run() {
  Index first = (group() * rounds * GROUP_SIZE + thread()) * LANES;
  uint turn = 0;
  ROLLED for (; turn < rounds && first + LANES <= count; ++turn) {
    program_lanes(first);
    first += GROUP_SIZE * LANES;
  }
  ROLLED for (Index position = first; turn < rounds && position < count; ++position) {
    store_y(position, program(place_at(position)));
  }
}
