// The error functions and the logarithm of the gamma function.

// erfc|x|, as exp(-x^2) (1 + series) / (1 + 2 |x|). The form is Shepherd and Laframboise's.
Real real_erfc_of_size(Real x) {
  Real limit = IS_DOUBLE == 1 ? 27.5 : 10.5;
  Real size = abs(x) > limit ? limit : abs(x);
  Real q = real_pair_divide(real_exact_sum(size, -3.0), real_exact_sum(size, 3.0)).high;
  real_pair factor = real_pair_divide(real_ordered_sum(1.0, real_erfc_series(q)),
                                      real_exact_sum(1.0, size + size));
  real_pair square = real_exact_product(size, size);
  real_reduced reduced = real_reduce_by_ln2(-square.high, -square.low);
  Real bell = real_exp_unscaled(reduced);
  return real_scale(fma(bell, factor.high, bell * factor.low), reduced.count);
}

Real real_erf(Real x) {
  Real size = real_abs(x);
  Real near = fma(size, real_erf_series(size * size), size);
  return real_isnan(x) ? x : real_copysign(size < 1.0 ? near : 1.0 - real_erfc_of_size(x), x);
}

Real real_erfc(Real x) {
  Real tail = real_erfc_of_size(x);
  return real_isnan(x) ? x : (x < 0.0 ? 2.0 - tail : tail);
}

// lgamma(2 + t), for |t| <= 1 / 2. The slope at 2 is in two parts.
real_pair real_lgamma_near_two(Real t) {
  real_pair slope =
      real_ordered_sum(0.4228515625, fma(t, real_lgamma_series(t), -6.72274015328606065e-5));
  return real_pair_multiply(real_pair_of(t, 0.0), slope);
}

// (x - 1 / 2) (log(x) - 1) and the rest of Stirling's series, for x >= 2.5.
Real real_lgamma_by_stirling(Real x, real_pair logarithm) {
  // Beyond this only the first product counts, and the others would leave their ranges.
  Real limit = 1.0e18;
  Real tame = min(x, limit);
  real_pair factor = real_pair_add(logarithm, real_pair_of(-1.0, 0.0));
  real_pair product = real_pair_multiply(real_ordered_sum(tame, -0.5), factor);
  Real reciprocal = real_rough_reciprocal(tame);
  Real series = real_stirling_series(reciprocal * reciprocal);
  // log(2 pi) / 2 - 1 / 2 is in two parts.
  Real rest = fma(reciprocal, series, -6.77929532725821967e-6);
  Real sum = real_pair_add(product, real_ordered_sum(0.4189453125, rest)).high;
  return x > limit ? x * factor.high : sum;
}

// For a regular x above -1 / 2. Below 3 / 2 it steps down from the series at 2, in twice the
// precision, which keeps the zeros at 1 and 2 sharp.
Real real_lgamma_unreflected(Real x) {
  real_pair logarithm = real_long_log(x);
  if (x >= 2.5) {
    return real_lgamma_by_stirling(x, logarithm);
  }
  real_pair sum = real_lgamma_near_two(x - (x < 0.5 ? 0.0 : (x < 1.5 ? 1.0 : 2.0)));
  if (x < 1.5) {
    sum = real_pair_add(sum, real_pair_of(-logarithm.high, -logarithm.low));
  }
  return sum.high + (x < 0.5 ? sum.low - real_log1p(x) : sum.low);
}

// gamma(x) gamma(-x) is -pi / (x sin(pi x)).
Real real_lgamma(Real x) {
  bool reflects = x <= -0.5;
  Real result = real_lgamma_unreflected(reflects ? -x : x);
  if (reflects) {
    Real sine = real_cos_sin_of_turns(0.5 * abs(x - real_round(x))).y;
    result = sine == 0.0 ? real_infinity() : -real_log(x * sine * -0.318309886183790672) - result;
  }
  return real_is_regular(x) ? result : (real_isnan(x) ? x : real_infinity());
}
