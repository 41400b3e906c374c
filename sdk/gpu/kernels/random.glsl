// One block of a Philox stream, turned into numbers as plugin.h defines.

uvec4 own_block(Index stream, Index block) {
#if HAS_STREAMS
  Index at = stream * 6;
  uvec2 key = uvec2(load_streams(at), load_streams(at + 1));
  uvec4 counter = uvec4(load_streams(at + 4), load_streams(at + 5), load_streams(at + 2),
                        load_streams(at + 3));
#else
  uvec2 key = uvec2(stream0, stream1);
  uvec4 counter = uvec4(stream4, stream5, stream2, stream3);
#endif
  uvec2 offset = words_of(block);
  counter.x += offset.x;
  counter.y += offset.y + uint(counter.x < offset.x);
  return philox(counter, key);
}

#if IS_INEXACT
void store_pair(Index first, Index position, Real u, Real v) {
#if IS_NORMAL
  Real radius = real_sqrt(-2.0 * real_log(1.0 - u));
  Complex direction = real_cos_sin_of_turns(v);
  u = radius * direction.x;
  v = radius * direction.y;
#endif
  if (position < run_length) {
    store_y(first + position, u);
  }
  if (position + 1 < run_length) {
    store_y(first + position + 1, v);
  }
}
#endif

void run() {
  if (global_thread() >= thread_count) {
    return;
  }
  Index stream = 0;
#if HAS_STREAMS
  stream = global_thread() / blocks_in_run;
#endif
  Index block = global_thread() - stream * blocks_in_run;
  Index first = stream * run_length;
  uvec4 bits = own_block(stream, block);
#if IS_LONG
  store_y(first + block, scale_to_range(bits, range));
#else
#if IS_DOUBLE
  store_pair(first, 2 * block, real_uniform(bits.y, bits.x), real_uniform(bits.w, bits.z));
#else
  store_pair(first, 4 * block, real_uniform(bits.x, 0u), real_uniform(bits.y, 0u));
  store_pair(first, 4 * block + 2, real_uniform(bits.z, 0u), real_uniform(bits.w, 0u));
#endif
#endif
}
