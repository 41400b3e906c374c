// Quotients and roots. Vulkan's own are estimates, which exact residuals correct.

// 1 / y if y is zero, infinite or NaN, and otherwise 1 with y's sign.
Real real_reciprocal_of_class(Real y) {
  Real size = real_isfinite(y) ? (real_is_nonzero(y) ? 1.0 : real_infinity()) : 0.0;
  return real_isnan(y) ? y : real_copysign(size, y);
}

// Rounded correctly, or the other way from a near tie. y is in the range of real_rough_reciprocal.
Real real_near_quotient(Real x, Real y) {
#if IS_CUDA
  return x / y;
#else
  Real reciprocal = real_rough_reciprocal(y);
  Real estimate = x * reciprocal;
  return fma(real_residual(x, estimate, y), reciprocal, estimate);
#endif
}

// The same, for zeros, infinities and NaN too.
Real real_quotient(Real x, Real y) {
#if IS_CUDA
  return x / y;
#else
  bool is_regular = real_is_regular(x) && real_is_regular(y);
  return is_regular ? real_near_quotient(x, y) : x * real_reciprocal_of_class(y);
#endif
}

// A denormal quotient is rounded twice. `rest` has the sign of what the first rounding took off.
Real real_scale_to_denormal(Real quotient, Real rest, int n) {
  Real lost = quotient - real_scale(real_scale(quotient, n), -n);
  bool is_tie = abs(lost) == real_power_of_two(1 - real_bias - real_digits - n);
  return real_scale(is_tie && lost * rest > 0.0 ? quotient + lost : quotient, n);
}

Real real_divide(Real x, Real y) {
#if IS_CUDA
  return x / y;
#else
  Real top = real_significand(x);
  Real bottom = real_significand(y);
  int n = real_exponent(x) - real_exponent(y) - int(top < bottom);
  top = top < bottom ? top + top : top;
  Real quotient = real_near_quotient(top, bottom);
  Real rest = real_residual(top, quotient, bottom);
  bool is_off = abs(rest) > bottom * (0.5 * real_epsilon);
  quotient = is_off ? quotient + real_copysign(real_epsilon, rest) : quotient;
  Real size = real_scale(quotient, n);
  bool is_regular = real_is_regular(x) && real_is_regular(y);
  if (is_regular && n <= -real_bias) {
    size = real_scale_to_denormal(quotient, is_off ? -rest : rest, n);
  }
  return is_regular ? real_times_sign(real_copysign(size, x), y) : x * real_reciprocal_of_class(y);
#endif
}

// Rounded correctly, or the other way from a near tie. x is in the range of real_pair_sqrt.
Real real_near_sqrt(Real x) {
#if IS_CUDA
  return sqrt(x);
#else
  return real_pair_sqrt(real_pair_of(x, 0.0)).high;
#endif
}

Real real_sqrt(Real x) {
#if IS_CUDA
  return sqrt(x);
#else
  int n = real_exponent(x);
  Real square = real_significand(x) * ((n & 1) == 0 ? 1.0 : 2.0);
  Real root = real_near_sqrt(square);
  // Tuckerman's test: the square lies between the root's products with its two neighbours.
  Real rest = real_residual(square, root, root);
  Real limit = root * real_epsilon;
  root += rest > limit ? real_epsilon : (rest <= -limit ? -real_epsilon : 0.0);
  root = real_is_regular(x) ? root * real_power_of_two(n >> 1) : x;
  return real_signbit(x) && real_is_nonzero(x) ? real_nan() : root;
#endif
}

// The magnitude of a number that has been scaled to near 1.
Real complex_near_abs(Complex z) { return real_near_sqrt(fma(z.x, z.x, z.y * z.y)); }

Real complex_abs(Complex z) {
  Real size = complex_near_abs(complex_significand(z)) * real_power_of_two(complex_exponent(z));
  return complex_isinf(z) ? real_infinity() : size;
}

Real real_hypot(Real x, Real y) { return complex_abs(Complex(x, y)); }

Complex complex_sign(Complex z) {
  if (real_isinf(z.x) != real_isinf(z.y)) {
    return real_isinf(z.x) ? Complex(real_sign(z.x), 0.0) : Complex(0.0, real_sign(z.y));
  }
  Complex w = complex_significand(z);
  Real size = complex_near_abs(w);
  Complex direction = Complex(real_copysign(real_quotient(w.x, size), z.x),
                              real_copysign(real_quotient(w.y, size), z.y));
  return size == 0.0 ? Complex(0.0, 0.0) : direction;
}

// Smith's method. The dividend is scaled no more than it must be, to keep a much smaller part.
Complex complex_divide(Complex a, Complex b) {
  int room = min(max(complex_exponent(a), 0), real_bias - real_digits - 32);
  int a_exponent = complex_isfinite(a) ? complex_exponent(a) - room : 0;
  int b_exponent = complex_isfinite(b) ? complex_exponent(b) : 0;
  a = complex_times_real(a, real_power_of_two(-a_exponent));
  b = complex_times_real(b, real_power_of_two(-b_exponent));
  bool is_wide = abs(b.x) >= abs(b.y);
  Real larger = is_wide ? b.x : b.y;
  Real smaller = is_wide ? b.y : b.x;
  Real ratio = real_quotient(smaller, larger);
  Real bottom = fma(smaller, ratio, larger);
  Complex top = is_wide ? Complex(fma(a.y, ratio, a.x), fma(-a.x, ratio, a.y))
                        : Complex(fma(a.x, ratio, a.y), fma(a.y, ratio, real_negative(a.x)));
  Complex quotient = Complex(real_quotient(top.x, bottom), real_quotient(top.y, bottom));
  return complex_is_nonzero(b) ? complex_scale(quotient, a_exponent - b_exponent)
                               : complex_times_real(a, real_infinity());
}

Complex complex_sqrt(Complex z) {
  int n = complex_exponent(z) >> 1;
  Complex w = complex_times_real(z, real_power_of_two(-2 * n));
  Real root = real_near_sqrt(0.5 * (abs(w.x) + complex_near_abs(w)));
  root = complex_isinf(z) ? real_infinity() : root;
  Real larger = root * real_power_of_two(n);
  Real smaller = real_quotient(real_abs(z.y) * real_power_of_two(-n), root + root);
  smaller = root == 0.0 ? 0.0 : (real_isinf(z.y) ? real_infinity() : smaller);
  return z.x < 0.0 ? Complex(smaller, real_copysign(larger, z.y))
                   : Complex(larger, real_copysign(smaller, z.y));
}
