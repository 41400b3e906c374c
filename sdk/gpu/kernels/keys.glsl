// Sort keys: unsigned numbers whose first word is the most significant.

bool key_less(Key a, Key b) {
#if KEY_WORDS == 1
  return a < b;
#elif KEY_WORDS == 2
  return a.x != b.x ? a.x < b.x : a.y < b.y;
#else
  return a.x != b.x ? a.x < b.x : (a.y != b.y ? a.y < b.y : (a.z != b.z ? a.z < b.z : a.w < b.w));
#endif
}

Key key_from(uvec4 words) {
#if KEY_WORDS == 1
  return words.x;
#elif KEY_WORDS == 2
  return uvec2(words.x, words.y);
#else
  return words;
#endif
}
