// Reduces one chunk of each line of a program's results.

struct Partial {
  T value;
  Index position;
};

Partial combine(Partial a, Partial b) {
#if PICKS
  bool a_is_nan = op_isnan(a.value);
  bool b_is_nan = op_isnan(b.value);
  bool is_tie = (a_is_nan && b_is_nan) || op_equal(a.value, b.value);
#if PICKS_LEAST
  bool is_better = b_is_nan || op_less(b.value, a.value);
#else
  bool is_better = b_is_nan || op_less(a.value, b.value);
#endif
  if (is_tie ? b.position < a.position : is_better) {
    a = b;
  }
#else
#if IS_SUM
  a.value = op_add(a.value, b.value);
#else
  a.value = op_multiply(a.value, b.value);
#endif
#endif
  return a;
}

Partial term_at(Place line, Index term) {
  Place place = locate_term(line, term);
  Partial partial;
  partial.value = program(place);
  partial.position = 0;
#if FINDS_POSITION
  partial.position = place.at[0];
#endif
#if HAS_POSITIONS
  partial.position = index_of(load_positions(place.at[1]));
#endif
  return partial;
}

Partial reduce_own_terms(Place line) {
  Partial partial;
  partial.value = op_from_uint(1u - IS_SUM);
  partial.position = 0;
  T error = op_from_uint(0u);
  Index term = first_step();
#if PICKS
  // An extreme has no neutral value, but is not changed by a term that is taken twice.
  term = min(term, term_count - 1);
#endif
  for (uint turn = 0; turn < rounds && term < term_count; ++turn) {
    Partial next = term_at(line, term);
    Partial both = combine(partial, next);
#if IS_COMPENSATED
    error = op_add(error, op_rounding_of_sum(partial.value, next.value, both.value));
#endif
    partial = both;
    if (PICKS == 1 && turn == 0) {
      partial = next;
    }
    term += team_size();
  }
#if IS_COMPENSATED
  partial.value = op_compensate(partial.value, error);
#endif
  return partial;
}

// What the thread whose number differs in the bit `apart` has.
Partial exchange(Partial partial, uint apart) {
  if (apart < SUBGROUP_SIZE) {
    partial.value = op_from_words(shuffle_words(op_to_words(partial.value), WORDS, apart));
#if FINDS_POSITION
    uvec2 words = words_of(partial.position);
    uvec4 other = shuffle_words(uvec4(words.x, words.y, 0, 0), 1 + IS_WIDE, apart);
    partial.position = index_of(uvec2(other.x, other.y));
#endif
    return partial;
  }
  barrier();
  partial_values[thread()] = partial.value;
#if FINDS_POSITION
  partial_positions[thread()] = words_of(partial.position);
#endif
  barrier();
  partial.value = partial_values[thread() ^ apart];
#if FINDS_POSITION
  partial.position = index_of(partial_positions[thread() ^ apart]);
#endif
  return partial;
}

void run() {
  Index line = own_line();
  Partial partial = reduce_own_terms(locate_line(place_at(0), min(line, line_count - 1)));
  for (uint bit = 0; bit < team_bits; ++bit) {
    partial = combine(partial, exchange(partial, 1u << (bit + member_shift)));
  }
  if (member() == 0 && line < line_count) {
    store_y(chunk() * line_count + line, partial.value);
#if FINDS_POSITION
    store_found(chunk() * line_count + line, words_of(partial.position));
#endif
  }
}
