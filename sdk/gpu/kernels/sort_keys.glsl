// Inverted keys sort downwards, and equal ones still keep their order.

void run() {
  if (global_thread() < thread_count) {
    Place place = locate(place_at(0), global_thread());
#if ARE_POSITIONS
    uvec4 key = uvec4(load_x(place.at[0]).x, 0, 0, 0);
#else
    uvec4 key = op_sort_key(load_x(place.at[0]));
#endif
    key = uvec4(key.x ^ inversion, key.y ^ inversion, key.z ^ inversion, key.w ^ inversion);
    store_keys(place.at[1], key_from(key));
  }
}
