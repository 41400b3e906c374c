// Philox4x32-10, by Salmon, Moraes, Dror and Shaw, and numbers from its bits.

uvec4 philox(uvec4 counter, uvec2 key) {
  UNROLL for (uint turn = 0; turn < 10; ++turn) {
    counter = uvec4(mul_high(counter.z, 0xCD9E8D57u) ^ counter.y ^ key.x, counter.z * 0xCD9E8D57u,
                    mul_high(counter.x, 0xD2511F53u) ^ counter.w ^ key.y, counter.x * 0xD2511F53u);
    key = uvec2(key.x + 0x9E3779B9u, key.y + 0xBB67AE85u);
  }
  return counter;
}

// In [0, 1), from the leading 24 or 52 bits.
Real real_uniform(uint high, uint low) {
#if IS_DOUBLE
  return real_from_bits(0x3FF00000u | (high >> 12), (high << 20) | (low >> 12)) - 1.0;
#else
  return Real(high >> 8) * 5.9604644775390625e-8;
#endif
}

uint64_t long_mul_high(uint64_t a, uint64_t b) {
  uint64_t mask = uint64_t(0xFFFFFFFFu);
  uint64_t middle = (a >> 32) * (b & mask) + (((a & mask) * (b & mask)) >> 32);
  return (a >> 32) * (b >> 32) + (middle >> 32) + (((a & mask) * (b >> 32) + (middle & mask)) >> 32);
}

// The 128 bits as a fraction, times the range, where 0 stands for 2^64.
uint64_t scale_to_range(uvec4 bits, uint64_t range) {
  uint64_t low = int_from_words_uint64(bits);
  uint64_t high = int_from_words_uint64(uvec4(bits.z, bits.w, 0, 0));
  uint64_t middle = high * range + long_mul_high(low, range);
  uint64_t scaled = long_mul_high(high, range) + uint64_t(middle < high * range);
  return range == uint64_t(0) ? high : scaled;
}
