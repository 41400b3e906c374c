void run() {
  if (global_thread() < thread_count) {
    Place place = locate(place_at(0), global_thread());
    uint source = load_order(place.at[1]);
#if GIVES_POSITIONS
    store_y(place.at[0], uvec2(source, 0));
#else
    store_y(place.at[0], load_x(place.at[2] + source * x_step));
#endif
  }
}
