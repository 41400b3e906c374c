// The last of each run is stored.

void run() {
  if (global_thread() < thread_count) {
    Seat seat = own_seat();
    if (!is_in_run(seat, seat.rank + 1)) {
      Index source = seat.values + load_order(seat.keys + seat.rank) * values_step;
      store_y(seat.y + seat.key * y_step, load_values(source));
    }
  }
}
