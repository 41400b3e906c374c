void run() {
  if (global_thread() < thread_count) {
    Place place = locate(place_at(0), global_thread());
    Index i = place.at[2];
    Complex z = Complex(0.0, 0.0);
    if (i < weight_count) {
      z = complex_multiply(fetch(place.at[0], i), load_weights(i));
    }
    deliver(place.at[1], i, z);
  }
}
