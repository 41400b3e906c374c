// What every kernel starts with.

// The offset of one element in each of some operands.
struct Place {
  Index at[PLACES];
};

Place place_at(Index offset) {
  Place place;
  UNROLL for (uint k = 0; k < PLACES; ++k) { place.at[k] = offset; }
  return place;
}

Index group() { return first_group + group_in_dispatch(); }
Index global_thread() { return group() * GROUP_SIZE + thread(); }
