// Complex exponentials, and the functions made of them. Special values are those of C's Annex G;
// the signs that it leaves open are glibc's.

// Mirrors in the diagonal, which turns an odd function into its circular or hyperbolic twin.
Complex complex_swap(Complex z) { return Complex(z.y, z.x); }

// size 2^n times a sine or cosine, which keeps its digits if denormal. 0 times NaN is 0 here.
Real real_scaled_product(Real size, int n, Real wave) {
  const int lift = IS_DOUBLE == 1 ? 128 : 48;
  Real product = real_scale(wave * real_power_of_two(lift) * size, n - lift);
  return wave == 0.0 ? wave : (size == 0.0 && real_isnan(wave) ? size : product);
}

// `direction` has the cosine and sine of z.y.
Complex complex_exp_along(Complex z, Complex direction) {
  if (real_isinf(z.x) && !real_isfinite(z.y)) {
    return z.x > 0.0 ? Complex(z.x, real_nan()) : Complex(0.0, real_copysign(0.0, z.y));
  }
  real_reduced reduced = real_reduce_by_ln2(z.x, 0.0);
  Real size = real_exp_unscaled(reduced);
  return Complex(real_scaled_product(size, reduced.count, direction.x),
                 real_scaled_product(size, reduced.count, direction.y));
}

Complex complex_exp(Complex z) { return complex_exp_along(z, real_cos_sin(z.y)); }

// An angle that a device has flushed must not count as 0 beside an infinity or a NaN.
Complex complex_exp2(Complex z) {
  Real angle = z.y * real_ln2;
  return complex_exp(Complex(z.x * real_ln2, angle == 0.0 ? z.y : angle));
}

Complex complex_expm1(Complex z) {
  Complex direction = real_cos_sin(z.y);
  Complex power = complex_exp_along(z, direction);
  Real cosine = direction.x;
  Real versine =
      cosine > 0.5 ? real_near_quotient(direction.y * direction.y, 1.0 + cosine) : 1.0 - cosine;
  return Complex(abs(z.x) < 1.0 ? real_expm1(z.x) * cosine - versine : power.x - 1.0, power.y);
}

// sinh(z) for a weight of -1, and cosh(z) for 1.
Complex complex_hyperbolic(Complex z, Real weight) {
  Complex direction = real_cos_sin(z.y);
  real_reduced reduced = real_reduce_by_ln2(abs(z.x), 0.0);
  int n = reduced.count - 1;
  Real x = real_scaled_product(real_hyperbolic_unscaled(reduced, weight), n, direction.x);
  Real y = real_scaled_product(real_hyperbolic_unscaled(reduced, -weight), n, direction.y);
  if (real_isinf(z.x) && !real_isfinite(z.y)) {
    return Complex(real_infinity(), real_nan());
  }
  if (weight < 0.0) {
    return Complex(real_times_sign(x, z.x), y);
  }
  return Complex(x, real_isnan(x) ? y : real_times_sign(y, z.x));
}

Complex complex_sinh(Complex z) { return complex_hyperbolic(z, -1.0); }
Complex complex_cosh(Complex z) { return complex_hyperbolic(z, 1.0); }
Complex complex_sin(Complex z) { return complex_swap(complex_sinh(complex_swap(z))); }
Complex complex_cos(Complex z) { return complex_cosh(Complex(real_negative(z.y), z.x)); }

// (sinh(x) cosh(x) + i sin(y) cos(y)) / (sinh(x)^2 + cos(y)^2), in which nothing cancels.
Complex complex_tanh(Complex z) {
  Complex direction = real_cos_sin(z.y);
  real_reduced reduced = real_reduce_by_ln2(abs(z.x), 0.0);
  Real odd = 0.5 * real_hyperbolic_unscaled(reduced, -1.0);
  Real even = 0.5 * real_hyperbolic_unscaled(reduced, 1.0);
  int n = -2 * reduced.count;
  Real bottom = odd * odd + direction.x * direction.x * real_power_of_two(max(n, -64));
  Real x = real_near_quotient(odd * even, bottom);
  Real y = real_scale(real_near_quotient(direction.x * direction.y, bottom), n);
  if (real_isinf(z.x) && !real_isfinite(z.y)) {
    return Complex(real_copysign(1.0, z.x), real_copysign(0.0, z.y));
  }
  return Complex(z.x == 0.0 ? z.x : real_copysign(x, z.x), z.y == 0.0 ? z.y : y);
}

Complex complex_tan(Complex z) { return complex_swap(complex_tanh(complex_swap(z))); }
