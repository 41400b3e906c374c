void run() {
  if (global_thread() < thread_count) {
    Place place = locate(place_at(0), global_thread());
    store_y(place.at[0], load_x(place.at[2] + index_of(load_positions(place.at[1])) * x_step));
  }
}
