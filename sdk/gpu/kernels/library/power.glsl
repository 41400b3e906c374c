// Real and complex powers.

// log|x| with 11 more bits, as many as a power's exponent can move in front of the point.
real_pair real_long_log(Real x) {
  real_reduced reduced = real_reduce_by_octaves(x);
  real_pair s =
      real_pair_divide(real_pair_of(reduced.high, 0.0), real_ordered_sum(2.0, reduced.high));
  real_pair z = real_pair_multiply(s, s);
  // 2 / 3 in two parts, and the terms after it.
  real_pair series = real_ordered_sum(
      0.66650390625, fma(z.high, real_atanh_series(z.high), 1.62760416666666667e-4));
  real_pair rest = real_pair_multiply(real_pair_multiply(z, s), series);
  real_pair fraction = real_ordered_sum(s.high + s.high, rest.high);
  Real count = Real(reduced.count);
  real_pair sum = real_ordered_sum(count * real_ln2_high, fraction.high);
  Real low = (fraction.low + fma(2.0, s.low, rest.low)) + sum.low;
  return real_ordered_sum(sum.high, fma(count, real_ln2_low, low));
}

// |x|^y, where neither is NaN and y is not 0.
Real real_pow_of_size(Real x, Real y) {
  // Beyond this, every power of a number other than 1 is 0 or infinite.
  y = min(max(y, -1.0e20), 1.0e20);
  real_pair logarithm = real_long_log(x);
  real_pair product = real_exact_product(logarithm.high, y);
  Real power = real_exp_of_sum(product.high, fma(logarithm.low, y, product.low));
  return real_is_regular(x) ? power : (real_isinf(x) == real_signbit(y) ? 0.0 : real_infinity());
}

Real real_pow(Real x, Real y) {
  if (y == 2.0 || y == 1.0) {
    return y == 2.0 ? x * x : x;
  }
  if (y == 0.5) {
    return real_isinf(x) ? real_infinity() : real_abs(real_sqrt(x));
  }
  if (y == -1.0) {
    return real_divide(1.0, x);
  }
  bool is_whole = real_round(y) == y;
  bool is_odd = is_whole && real_round(0.5 * y) != 0.5 * y;
  bool is_undefined = real_signbit(x) && real_is_regular(x) && !is_whole;
  Real power = real_pow_of_size(x, y);
  power = is_odd ? real_copysign(power, x) : power;
  power = is_undefined || real_isnan(x) || real_isnan(y) ? real_nan() : power;
  return y == 0.0 || x == 1.0 ? 1.0 : power;
}

// A step of Newton's method towards the cube root of x, from the exact residual.
Real real_nearer_cbrt(Real root, Real x) {
  real_pair square = real_exact_product(root, root);
  real_pair cube = real_exact_product(square.high, root);
  Real residual = (x - cube.high) - fma(square.low, root, cube.low);
  return root + residual * real_rough_reciprocal(3.0 * square.high);
}

// |x| is 8^count times a size in [1, 8), whose root a parabola gives within 3%.
Real real_cbrt(Real x) {
  int exponent = real_exponent(x);
  int count = (((exponent + 1200) * 21846) >> 16) - 400;  // A third, rounded down.
  Real size = real_significand(x) * real_power_of_two(exponent - 3 * count);
  Real root = fma(fma(size, -0.016, 0.283), size, 0.748);
  ROLLED for (int left = 3 + IS_DOUBLE; left > 0; --left) {
    root = real_nearer_cbrt(root, size);
  }
  // Mesa 25.0 miscompiles this if the sign is put on the product.
  return real_is_regular(x) ? real_copysign(root, x) * real_power_of_two(count) : x;
}

// An infinite number's direction, with parts of size 0 or 1.
Complex complex_direction_of_infinity(Complex z) {
  return Complex(real_copysign(Real(real_isinf(z.x)), z.x),
                 real_copysign(Real(real_isinf(z.y)), z.y));
}

// What a factor counts as in a product with an infinite one.
Complex complex_beside_infinity(Complex z) {
  Complex known = Complex(real_isnan(z.x) ? 0.0 : z.x, real_isnan(z.y) ? 0.0 : z.y);
  return complex_isinf(z) ? complex_direction_of_infinity(z) : known;
}

// C's product, which is infinite if a factor is, even where both parts come out as NaN.
Complex complex_multiply_as_c(Complex a, Complex b) {
  Complex product = complex_multiply(a, b);
  if (real_isnan(product.x) && real_isnan(product.y) && (complex_isinf(a) || complex_isinf(b))) {
    product = complex_multiply(complex_beside_infinity(a), complex_beside_infinity(b));
    return complex_times_real(product, real_infinity());
  }
  return product;
}

// By squaring, with the exponents kept apart so that only the result can overflow. n is not 0.
Complex complex_whole_power(Complex z, int n) {
  Complex power = z;
  int power_exponent = 0;
  int z_exponent = 0;
  bool has_begun = false;
  ROLLED for (int rest = abs(n); rest != 0; rest >>= 1) {
    int shift = complex_isfinite(z) ? complex_exponent(z) : 0;
    shift -= min(max(shift, -8), 8);
    z = complex_times_real(z, real_power_of_two(-shift));
    z_exponent += shift;
    if ((rest & 1) != 0) {
      power = has_begun ? complex_multiply(power, z) : z;
      power_exponent += z_exponent;
      has_begun = true;
    }
    z = complex_multiply(z, z);
    z_exponent *= 2;
  }
  if (n < 0) {
    power = complex_divide(Complex(1.0, 0.0), power);
  }
  return complex_scale(power, n < 0 ? -power_exponent : power_exponent);
}

Complex complex_pow(Complex a, Complex b) {
  if (!complex_is_nonzero(b)) {
    return Complex(1.0, 0.0);
  }
  if (!complex_is_nonzero(a)) {
    return b.x > 0.0 ? Complex(0.0, 0.0) : Complex(real_nan(), real_nan());
  }
  if (b.y == 0.0 && abs(b.x) < 100.0 && real_round(b.x) == b.x) {
    return complex_whole_power(a, int(b.x));
  }
  return complex_exp(complex_multiply_as_c(b, complex_log(a)));
}
