// The arithmetic and order of complex numbers.

Complex complex_from_uint(uint x) { return Complex(Real(x), 0.0); }
Complex complex_from_real(Real x) { return Complex(x, 0.0); }

Complex complex_from_words(uvec4 words) {
#if IS_DOUBLE
  return Complex(real_from_bits(words.y, words.x), real_from_bits(words.w, words.z));
#else
  return Complex(real_from_bits(words.x, 0u), real_from_bits(words.y, 0u));
#endif
}

uvec4 complex_to_words(Complex z) {
#if IS_DOUBLE
  return uvec4(real_low(z.x), real_high(z.x), real_low(z.y), real_high(z.y));
#else
  return uvec4(real_high(z.x), real_high(z.y), 0, 0);
#endif
}

Real complex_real_part(Complex z) { return z.x; }
Real complex_imag_part(Complex z) { return z.y; }
Complex complex_conj(Complex z) { return Complex(z.x, real_negative(z.y)); }
Complex complex_negative(Complex z) { return Complex(real_negative(z.x), real_negative(z.y)); }
Complex complex_times_i(Complex z) { return Complex(-z.y, z.x); }
Complex complex_add(Complex a, Complex b) { return Complex(a.x + b.x, a.y + b.y); }
Complex complex_subtract(Complex a, Complex b) { return Complex(a.x - b.x, a.y - b.y); }

Complex complex_multiply(Complex a, Complex b) {
  return Complex(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

Complex complex_multiply_add(Complex a, Complex b, Complex c) {
  return Complex(fma(a.x, b.x, fma(-a.y, b.y, c.x)), fma(a.x, b.y, fma(a.y, b.x, c.y)));
}

Complex complex_scale_add(Complex a, Real b, Complex c) {
  return Complex(fma(a.x, b, c.x), fma(a.y, b, c.y));
}

Complex complex_divide_by_real(Complex a, Real b) {
  return Complex(real_divide(a.x, b), real_divide(a.y, b));
}

Real complex_pivot_size(Complex z) { return abs(z.x) + abs(z.y); }

Complex complex_rounding_of_sum(Complex a, Complex b, Complex sum) {
  return Complex(real_rounding_of_sum(a.x, b.x, sum.x), real_rounding_of_sum(a.y, b.y, sum.y));
}

Complex complex_compensate(Complex sum, Complex roundings) {
  return Complex(real_compensate(sum.x, roundings.x), real_compensate(sum.y, roundings.y));
}

bool complex_isnan(Complex z) { return real_isnan(z.x) || real_isnan(z.y); }
bool complex_isinf(Complex z) { return real_isinf(z.x) || real_isinf(z.y); }
bool complex_isfinite(Complex z) { return real_isfinite(z.x) && real_isfinite(z.y); }
bool complex_is_nonzero(Complex z) { return real_is_nonzero(z.x) || real_is_nonzero(z.y); }
bool complex_equal(Complex a, Complex b) { return a.x == b.x && a.y == b.y; }
bool complex_not_equal(Complex a, Complex b) { return !complex_equal(a, b); }

bool complex_less(Complex a, Complex b) {
  return !complex_isnan(a) && !complex_isnan(b) && (a.x == b.x ? a.y < b.y : a.x < b.x);
}

bool complex_less_equal(Complex a, Complex b) { return complex_less(a, b) || complex_equal(a, b); }

Complex complex_maximum(Complex a, Complex b) {
  return complex_isnan(a) || complex_less_equal(b, a) ? a : b;
}

Complex complex_minimum(Complex a, Complex b) {
  return complex_isnan(a) || complex_less_equal(a, b) ? a : b;
}

// Numbers with a NaN part come after the others: first those whose real part is a number.
uvec4 complex_sort_key(Complex z) {
  uvec4 major = real_sort_key(z.x);
  uvec4 minor = real_sort_key(z.y);
  if (real_isnan(z.y) && !real_isnan(z.x)) {
    minor = major;
    major = uvec4(0xFFFFFFFEu, 0, 0, 0);
  }
#if IS_DOUBLE
  return uvec4(major.x, major.y, minor.x, minor.y);
#else
  return uvec4(major.x, minor.x, 0, 0);
#endif
}
