// Exponentials and hyperbolic functions.

// The high part has 15 bits, so that its product with any exponent is exact.
const Real real_ln2_high = 0.693145751953125;
const Real real_ln2_low = 1.42860682030941723e-6;
const Real real_ln2 = 0.693147180559945309;
const Real real_log2_e = 1.44269504088896341;

// x + low = count ln(2) + high + low. Beyond the limit, even a denormal times exp(x) overflows.
real_reduced real_reduce_by_ln2(Real x, Real low) {
  Real limit = IS_DOUBLE == 1 ? 1500.0 : 200.0;
  bool is_far = abs(x) > limit;
  x = is_far ? real_copysign(limit, x) : x;
  Real shifted = x * real_log2_e + real_shifter;
  Real count = shifted - real_shifter;
  return real_reduced_of(fma(count, -real_ln2_high, x),
                         fma(count, -real_ln2_low, is_far ? 0.0 : low),
                         real_shifted_count(shifted));
}

// exp(high + low) - 1 - high, of a reduced argument.
Real real_exp_rest(Real high, Real low) {
  Real x = high + low;
  return fma(x * x, real_exp_series(x), low);
}

// The exponential, but for a factor of 2^count.
Real real_exp_unscaled(real_reduced x) {
  real_pair start = real_ordered_sum(1.0, x.high);
  return start.high + (start.low + real_exp_rest(x.high, x.low));
}

Real real_exp_of_sum(Real high, Real low) {
  real_reduced reduced = real_reduce_by_ln2(high, low);
  return real_scale(real_exp_unscaled(reduced), reduced.count);
}

Real real_exp(Real x) { return real_exp_of_sum(x, 0.0); }

Real real_exp2(Real x) {
  x = abs(x) > 2200.0 ? real_copysign(2200.0, x) : x;
  Real shifted = x + real_shifter;
  Real rest = x - (shifted - real_shifter);
  real_pair product = real_exact_product(rest, real_ln2_high);
  real_reduced reduced = real_reduced_of(product.high, fma(rest, real_ln2_low, product.low), 0);
  return real_scale(real_exp_unscaled(reduced), real_shifted_count(shifted));
}

Real real_expm1(Real x) {
  real_reduced reduced = real_reduce_by_ln2(x < -40.0 ? -40.0 : x, 0.0);
  real_pair start = real_exact_sum(1.0, -real_power_of_two(-min(reduced.count, 64)));
  real_pair sum = real_ordered_sum(start.high, reduced.high);
  Real rest = (start.low + sum.low) + real_exp_rest(reduced.high, reduced.low);
  return abs(x) < 0.25 * real_epsilon ? x : real_scale(sum.high + rest, reduced.count);
}

// (exp(x) + weight exp(-x)) / 2^count, where x >= 0 and the weight is 1 or -1.
Real real_hyperbolic_unscaled(real_reduced x, Real weight) {
  weight *= real_power_of_two(-2 * min(x.count, 32));
  real_pair constant = real_ordered_sum(1.0, weight);
  real_pair linear = real_ordered_sum(x.high, -weight * x.high);
  real_pair sum = real_ordered_sum(constant.high, linear.high);
  Real rest = fma(weight, real_exp_rest(-x.high, -x.low), real_exp_rest(x.high, x.low));
  return sum.high + (((constant.low + linear.low) + sum.low) + rest);
}

Real real_sinh(Real x) {
  real_reduced reduced = real_reduce_by_ln2(abs(x), 0.0);
  return real_copysign(real_scale(real_hyperbolic_unscaled(reduced, -1.0), reduced.count - 1), x);
}

Real real_cosh(Real x) {
  real_reduced reduced = real_reduce_by_ln2(abs(x), 0.0);
  return real_scale(real_hyperbolic_unscaled(reduced, 1.0), reduced.count - 1);
}

// From 1 on, 2 / (exp(2 x) + 1) is so small that a rough division serves.
Real real_tanh(Real x) {
  Real size = abs(x) > 20.0 ? 20.0 : abs(x);
  real_reduced reduced = real_reduce_by_ln2(size + size, 0.0);
  Real bottom = fma(real_exp_unscaled(reduced), real_power_of_two(reduced.count), 1.0);
  Real far = fma(-2.0, real_rough_reciprocal(bottom), 1.0);
  Real square = size * size;
  return real_copysign(size < 1.0 ? fma(size, square * real_tanh_series(square), size) : far, x);
}
