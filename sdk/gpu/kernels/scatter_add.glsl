// The sum of each run is added to its element.

void run() {
  if (global_thread() < thread_count) {
    Seat seat = own_seat();
    if (!is_in_run(seat, seat.rank - 1)) {
      Index target = seat.y + seat.key * y_step;
      store_y(target, op_add(load_y(target), load_sums(global_thread())));
    }
  }
}
