// Complex logarithms and inverse functions. Special values are those of C's Annex G; the signs that
// it leaves open are glibc's.

// log(z + low), where `low` is what z.x lost in rounding. The norm is a pair, for |z| near 1.
Complex complex_log_of_sum(Complex z, Real low) {
  int n = complex_exponent(z);
  Complex w = complex_significand(z);
  low *= real_power_of_two(-n);
  real_pair square = real_exact_product(w.x, w.x);
  square.low = fma(low, w.x + w.x, fma(low, low, square.low));
  real_pair norm = real_pair_add(square, real_exact_product(w.y, w.y));
  Real size = real_log_from_terms(real_log_terms_of_pair(norm), 2 * n);
  size = complex_isinf(z) ? real_infinity() : real_log_or_limit(norm.high, 0.5 * size);
  return Complex(size, real_atan2(z.y, z.x));
}

Complex complex_log(Complex z) { return complex_log_of_sum(z, 0.0); }
Complex complex_log2(Complex z) { return complex_times_real(complex_log(z), real_log2_e); }
Complex complex_log10(Complex z) { return complex_times_real(complex_log(z), 0.4342944819032518); }

Complex complex_log1p(Complex z) {
  real_pair sum = real_exact_sum(1.0, z.x);
  return complex_log_of_sum(Complex(sum.high, z.y), sum.low);
}

// Here asin(z) and atanh(z) round to z, and steps towards them might be flushed.
bool complex_is_tiny(Complex z) { return complex_exponent(z) < -real_digits; }

// How many octaves z lies beyond 2^56. There 1 no longer counts, and squares do not yet overflow.
int complex_excess(Complex z) { return max(complex_exponent(z) - 56, 0); }

// z less those octaves. An infinite number keeps its direction.
Complex complex_without_excess(Complex z) {
  return complex_isinf(z)
             ? complex_times_real(complex_direction_of_infinity(z), real_power_of_two(56))
             : complex_times_real(z, real_power_of_two(-complex_excess(z)));
}

// asin(z), or the conjugate of acos(z), by Kahan's formulas in sqrt(1 - z) and sqrt(1 + z).
Complex complex_arc(Complex z, bool is_cosine) {
  Complex w = complex_without_excess(z);
  Complex below = complex_sqrt(Complex(1.0 - w.x, real_abs(w.y)));
  Complex above = complex_sqrt(Complex(1.0 + w.x, real_abs(w.y)));
  Real leg = z.x == 0.0 ? 1.0 : fma(below.x, above.x, below.y * above.y);
  leg = complex_isnan(z) && z.x != 0.0 ? real_nan() : leg;
  Real angle = real_atan2(is_cosine ? leg : w.x, is_cosine ? w.x : leg);
  Real size = real_asinh(fma(below.x, above.y, below.y * above.x));
  size = complex_isinf(z) ? real_infinity() : fma(Real(complex_excess(z)), real_ln2, size);
  return Complex(angle, complex_is_tiny(z) ? z.y : real_copysign(size, z.y));
}

Complex complex_asin(Complex z) { return complex_arc(z, false); }
Complex complex_acos(Complex z) { return complex_conj(complex_arc(z, true)); }
Complex complex_asinh(Complex z) { return complex_swap(complex_asin(complex_swap(z))); }

Complex complex_acosh(Complex z) {
  Complex arc = complex_arc(z, true);
  return Complex(real_abs(arc.y), real_isnan(z.y) ? arc.x : real_copysign(arc.x, z.y));
}

// For x >= 0, the real part is log1p(4 x / ((1 - x)^2 + y^2)) / 4.
Complex complex_atanh(Complex z) {
  Complex w = complex_without_excess(z);
  Real x = real_abs(w.x);
  Real angle = real_atan2(w.y + w.y, (1.0 - x) * (1.0 + x) - w.y * w.y);
  // Beside the pole y^2 would underflow, so y is raised by some octaves.
  int lift = x == 1.0 && w.y != 0.0 ? max(-30 - real_exponent(w.y), 0) : 0;
  Real y = real_scale(w.y, lift);
  Real size = real_log1p(real_quotient(4.0 * x, fma(1.0 - x, 1.0 - x, y * y)));
  size = fma(Real(lift), 0.5 * real_ln2, 0.25 * size) * real_power_of_two(-complex_excess(z));
  size = real_copysign(complex_isinf(z) || z.x == 0.0 ? 0.0 : size, z.x);
  return complex_is_tiny(z) ? z : Complex(size, real_isnan(z.y) ? z.y : 0.5 * angle);
}

Complex complex_atan(Complex z) { return complex_swap(complex_atanh(complex_swap(z))); }
