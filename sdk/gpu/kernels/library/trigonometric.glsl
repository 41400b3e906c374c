// Trigonometric functions and their inverses.

// These two are of a reduced angle, without its quarter turns.
real_pair real_sin_terms(real_reduced x) {
  Real z = x.high * x.high;
  return real_pair_of(x.high, fma(z, fma(x.high, real_sin_series(z), -0.5 * x.low), x.low));
}

real_pair real_cos_terms(real_reduced x) {
  Real z = x.high * x.high;
  real_pair start = real_ordered_sum(1.0, -0.5 * z);
  return real_pair_of(start.high, fma(z * z, real_cos_series(z), fma(-x.high, x.low, start.low)));
}

// The sine, after some more quarter turns.
Real real_sin_of_reduced(real_reduced x, int turns) {
  turns += x.count;
  real_pair terms = (turns & 1) == 0 ? real_sin_terms(x) : real_cos_terms(x);
  Real sine = terms.high + terms.low;
  return (turns & 2) == 0 ? sine : real_negative(sine);
}

Complex real_cos_sin_of_reduced(real_reduced x) {
  return Complex(real_sin_of_reduced(x, 1), real_sin_of_reduced(x, 0));
}

Real real_sin(Real x) { return real_times_sign(real_sin_of_reduced(real_reduce_angle(x), 0), x); }
Real real_cos(Real x) { return real_sin_of_reduced(real_reduce_angle(x), 1); }

Complex real_cos_sin(Real x) {
  Complex direction = real_cos_sin_of_reduced(real_reduce_angle(x));
  return Complex(direction.x, real_times_sign(direction.y, x));
}

// Of 2 pi v, for v in [0, 1).
Complex real_cos_sin_of_turns(Real v) {
  Real shifted = 4.0 * v + real_shifter;
  real_pair rest = real_pair_of(4.0 * v - (shifted - real_shifter), 0.0);
  return real_cos_sin_of_reduced(real_radians_of_quarter_turns(rest, real_shifted_count(shifted)));
}

Real real_tan(Real x) {
  real_reduced reduced = real_reduce_angle(x);
  real_pair sine = real_sin_terms(reduced);
  real_pair cosine = real_cos_terms(reduced);
  sine = real_ordered_sum(sine.high, sine.low);
  cosine = real_ordered_sum(cosine.high, cosine.low);
  bool is_odd = (reduced.count & 1) != 0;
  Real ratio = real_pair_divide(is_odd ? cosine : sine, is_odd ? sine : cosine).high;
  return abs(x) < real_epsilon ? x : real_times_sign(is_odd ? -ratio : ratio, x);
}

// count pi / 4 + factor * angle, where the factor is a power of two of either sign.
Real real_add_eighth_turns(Real count, Real factor, real_pair angle) {
  real_pair sum = real_ordered_sum(count * 0.78515625, factor * angle.high);
  return sum.high + fma(factor, angle.low, fma(count, 2.41913397448309616e-4, sum.low));
}

// asin|x| up to 1 / 2, and beyond that acos|x| / 2, which is asin(sqrt((1 - |x|) / 2)).
real_pair real_asin_terms(Real x) {
  Real size = real_abs(x);
  Real z = size > 0.5 ? fma(size, -0.5, 0.5) : size * size;
  real_pair sine = size > 0.5 ? real_pair_sqrt(real_pair_of(z, 0.0)) : real_pair_of(size, 0.0);
  Real low = fma(sine.high, z * real_asin_series(z), sine.low);
  return real_pair_of(sine.high, size > 1.0 ? real_nan() : low);
}

Real real_asin(Real x) {
  bool is_far = abs(x) > 0.5;
  Real angle = real_add_eighth_turns(is_far ? 2.0 : 0.0, is_far ? -2.0 : 1.0, real_asin_terms(x));
  return real_copysign(angle, x);
}

Real real_acos(Real x) {
  bool is_far = abs(x) > 0.5;
  Real count = is_far ? (x < 0.0 ? 4.0 : 0.0) : 2.0;
  return real_add_eighth_turns(count, real_times_sign(is_far ? 2.0 : -1.0, x), real_asin_terms(x));
}

// The significand; 0 for zeros and 1 for infinities.
Real real_leg(Real x) { return real_is_nonzero(x) ? real_significand(x) : 0.0; }

// Measures from the nearest axis or diagonal, where the tangent is at most 1 / 2.
Real real_atan2(Real y, Real x) {
  int gap = real_exponent(y) - real_exponent(x);
  int kept_gap = min(max(gap, -60), 60);
  Real rise = real_isinf(x) && !real_isinf(y) ? 0.0 : real_leg(y) * real_power_of_two(kept_gap);
  Real across = real_isinf(y) && !real_isinf(x) ? 0.0 : real_leg(x);
  Real smaller = min(rise, across);
  Real larger = rise + across == 0.0 ? 1.0 : max(rise, across);
  bool is_diagonal = smaller + smaller > larger;
  real_pair tangent = real_pair_divide(real_pair_of(is_diagonal ? smaller - larger : smaller, 0.0),
                                       real_ordered_sum(larger, is_diagonal ? smaller : 0.0));
  Real z = tangent.high * tangent.high;
  tangent.low = fma(tangent.high, z * real_atan_series(z), fma(-z, tangent.low, tangent.low));
  Real count = is_diagonal ? 1.0 : (rise > across ? 2.0 : 0.0);
  count = real_signbit(x) ? 4.0 - count : count;
  Real sense = (rise > across) == real_signbit(x) ? 1.0 : -1.0;
  Real angle = real_add_eighth_turns(count, sense, tangent);
  angle = count == 0.0 ? real_scale(angle, gap - kept_gap) : angle;
  return real_isnan(x) || real_isnan(y) ? real_nan() : real_copysign(angle, y);
}

Real real_atan(Real x) { return real_atan2(x, 1.0); }
