// One level of a tree that leaves the sum of each run at its first rank. Before it, partial sums lie
// at the starts of runs and at multiples of `spacing`; after it, at multiples of `reach` instead.

T partial_sum(Seat seat, Index rank) {
#if IS_FIRST
  return load_values(seat.values + load_order(seat.keys + rank) * values_step);
#else
  return load_sums(global_thread() + (rank - seat.rank) * sums_step);
#endif
}

void run() {
  if (global_thread() >= thread_count) {
    return;
  }
  Seat seat = own_seat();
  if (seat.rank % reach != 0 && is_in_run(seat, seat.rank - 1)) {
    return;
  }
  T sum = partial_sum(seat, seat.rank);
  Index end = (seat.rank / reach + 1) * reach;
  Index rank = (seat.rank / spacing + 1) * spacing;
  for (; rank < end && is_in_run(seat, rank); rank += spacing) {
    sum = op_add(sum, partial_sum(seat, rank));
  }
  store_sums(global_thread(), sum);
}
