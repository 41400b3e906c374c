// Indices, and words that pass between threads.

// From the two words of an int64, which every device can hold.
Index index_of(uvec2 words) {
#if IS_WIDE
  return (Index(words.y) << 32) | Index(words.x);
#else
  return words.x;
#endif
}

uvec2 words_of(Index index) {
#if IS_WIDE
  return uvec2(uint(index), uint(index >> 32));
#else
  return uvec2(index, 0);
#endif
}

// n / size. A narrow n is below 2^31, and Launch::axes has worked out the factor and the shift.
Index quotient_of(Index n, Index size, Index factor, Index shift) {
#if IS_WIDE
  return n / size;
#else
  return (mul_high(n, factor) + n) >> shift;
#endif
}

// The first `count` words of another thread of the subgroup.
uvec4 shuffle_words(uvec4 words, uint count, uint apart) {
  words.x = shuffle_xor(words.x, apart);
  if (count > 1) {
    words.y = shuffle_xor(words.y, apart);
  }
  if (count > 2) {
    words.z = shuffle_xor(words.z, apart);
    words.w = shuffle_xor(words.w, apart);
  }
  return words;
}
