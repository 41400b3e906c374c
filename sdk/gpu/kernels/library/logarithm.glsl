// Logarithms and inverse hyperbolic functions.

// |x| = 2^count (1 + high), where 1 + high is within a factor of sqrt(2) of 1.
real_reduced real_reduce_by_octaves(Real x) {
  Real significand = real_significand(x);
  bool is_above = significand > 1.41421356;
  return real_reduced_of(fma(significand, is_above ? 0.5 : 1.0, -1.0), 0.0,
                         real_exponent(x) + int(is_above));
}

// log|x| = count ln(2) + high + low, for a regular x. With s = f / (2 + f), log(1 + f) is
// 2 atanh(s), and 2 s is f - (1 - s) f^2 / 2, in which the error of s hardly counts.
real_reduced real_log_terms(Real x) {
  real_reduced terms = real_reduce_by_octaves(x);
  Real f = terms.high;
  Real s = f * real_rough_reciprocal(2.0 + f);
  Real z = s * s;
  Real half_square = 0.5 * f * f;
  Real series = fma(z, real_atanh_series(z), 0.666666666666666667);
  terms.low = fma(s, fma(z, series, half_square), -half_square);
  return terms;
}

// The low part adds low / high.
real_reduced real_log_terms_of_pair(real_pair x) {
  real_reduced terms = real_log_terms(x.high);
  Real low = x.low * real_power_of_two(-min(terms.count, real_bias - 1));
  Real f = terms.high;
  terms.low = fma(low * f, fma(f, 1.0 - f, -1.0), terms.low) + low;
  return terms;
}

// The sum of the terms, and of `octaves` times ln(2).
Real real_log_from_terms(real_reduced terms, int octaves) {
  Real count = Real(terms.count + octaves);
  return fma(count, real_ln2_high, terms.high + fma(count, real_ln2_low, terms.low));
}

// `logarithm` if x is positive and finite.
Real real_log_or_limit(Real x, Real logarithm) {
  Real unless_zero = real_signbit(x) ? real_nan() : (real_isfinite(x) ? logarithm : x);
  return real_is_nonzero(x) ? unless_zero : -real_infinity();
}

Real real_log(Real x) { return real_log_or_limit(x, real_log_from_terms(real_log_terms(x), 0)); }

Real real_log1p(Real x) {
  real_pair sum = real_exact_sum(1.0, x);
  Real logarithm = real_log_from_terms(real_log_terms_of_pair(sum), 0);
  return abs(x) < 0.25 * real_epsilon ? x : real_log_or_limit(sum.high, logarithm);
}

// Given the logarithms of 2 and e, whose high parts have 11 bits and so multiply exactly.
Real real_log_in_base(Real x, real_pair of_two, real_pair of_e) {
  real_reduced terms = real_log_terms(x);
  Real count = Real(terms.count);
  Real leading = real_leading_half(terms.high);
  real_pair sum = real_ordered_sum(count * of_two.high, leading * of_e.high);
  Real rest = fma(leading, of_e.low, fma(count, of_two.low, sum.low));
  rest = fma((terms.high - leading) + terms.low, of_e.high + of_e.low, rest);
  return real_log_or_limit(x, sum.high + rest);
}

Real real_log2(Real x) {
  real_pair of_e = real_pair_of(1.4423828125, 3.1222838896340736e-4);
  return real_log_in_base(x, real_pair_of(1.0, 0.0), of_e);
}

Real real_log10(Real x) {
  real_pair of_e = real_pair_of(0.434326171875, -3.16899717481723489e-5);
  return real_log_in_base(x, real_pair_of(0.301025390625, 4.60503898119521374e-6), of_e);
}

Real real_logaddexp(Real x, Real y) {
  // Equal infinities have no difference.
  return real_maximum(x, y) + real_log1p(real_exp(x == y ? 0.0 : -abs(x - y)));
}

// log(x + sqrt(x^2 + addend)), which for a large x is log(2 x).
Real real_log_of_root_sum(Real x, Real addend) {
  real_pair square = real_pair_add(real_exact_product(x, x), real_pair_of(addend, 0.0));
  real_pair sum = real_pair_add(real_pair_sqrt(square), real_pair_of(x, 0.0));
  bool is_large = x > 1.0e9;
  real_reduced terms = real_log_terms_of_pair(is_large ? real_pair_of(x, 0.0) : sum);
  return real_isfinite(x) ? real_log_from_terms(terms, int(is_large)) : x;
}

// Below this, two terms of an odd series are enough, and a pair near 1 keeps too little of x.
const Real real_two_terms_limit = 6.0e-5;

Real real_asinh(Real x) {
  Real size = real_abs(x);
  Real series = fma(size, size * size * -0.166666666666666667, size);
  return real_copysign(size < real_two_terms_limit ? series : real_log_of_root_sum(size, 1.0), x);
}

Real real_acosh(Real x) { return x < 1.0 ? real_nan() : real_log_of_root_sum(x, -1.0); }

Real real_atanh(Real x) {
  Real size = real_abs(x);
  real_pair ratio = real_pair_divide(real_ordered_sum(1.0, size), real_ordered_sum(1.0, -size));
  Real result = 0.5 * real_log_from_terms(real_log_terms_of_pair(ratio), 0);
  Real series = fma(size, size * size * 0.333333333333333333, size);
  result = size < real_two_terms_limit ? series : result;
  return real_copysign(size < 1.0 ? result : (size == 1.0 ? real_infinity() : real_nan()), x);
}
