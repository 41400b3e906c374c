// Whole numbers, and the remainders that they leave.

Real real_sign(Real x) {
  return real_isnan(x) ? x : (real_is_nonzero(x) ? real_copysign(1.0, x) : 0.0);
}

// Drivers emulate the rounding of doubles, not always rightly, so a sum does it here.
const bool real_rounds_natively = IS_CUDA == 1 || IS_DOUBLE == 0;

Real real_round(Real x) {
  if (real_rounds_natively) {
    return roundEven(x);
  }
  Real all_whole = real_power_of_two(real_digits - 1);
  return abs(x) < all_whole ? real_copysign((abs(x) + all_whole) - all_whole, x) : x;
}

Real real_floor(Real x) {
  if (real_rounds_natively) {
    return floor(x);
  }
  Real nearest = real_round(x);
  return nearest > x ? nearest - 1.0 : nearest;
}

Real real_ceil(Real x) { return real_negative(real_floor(real_negative(x))); }
Real real_trunc(Real x) { return real_copysign(real_floor(real_abs(x)), x); }
Complex complex_round(Complex z) { return Complex(real_round(z.x), real_round(z.y)); }

// The floor of the exact quotient, which is one less if the division rounded up to a whole number.
Real real_floor_divide(Real x, Real y) {
  Real quotient = real_divide(x, y);
  Real whole = real_floor(quotient);
  int gap = real_exponent(x) - real_exponent(y) - real_exponent(quotient);
  Real rest = real_residual(real_significand(x) * real_power_of_two(gap),
                            real_significand(quotient), real_significand(y));
  rest = quotient == 0.0 ? Real(real_is_nonzero(x)) : rest;
  bool rounded_up = real_times_sign(rest, quotient) < 0.0 && real_isfinite(quotient);
  whole = whole == quotient && rounded_up ? whole - 1.0 : whole;
  return real_isinf(x) && real_is_nonzero(y) ? real_nan() : whole;
}

// Long division of significands, with exact steps: at most 16, or 45 for doubles.
Real real_remainder(Real x, Real y) {
  if (!real_isfinite(x) || real_isnan(y) || !real_is_nonzero(y)) {
    return real_nan();
  }
  bool signs_differ = real_signbit(x) != real_signbit(y);
  int gap = real_exponent(x) - real_exponent(y);
  if (gap < 0 || !real_is_nonzero(x)) {
    return real_copysign(signs_differ && real_is_nonzero(x) ? x + y : x, y);
  }
  Real divisor = real_significand(y);
  Real reciprocal = real_rough_reciprocal(divisor);
  Real rest = signs_differ ? -real_significand(x) : real_significand(x);
  ROLLED do {
    int digits = min(gap, real_digits - 6);
    rest *= real_power_of_two(digits);
    rest = real_residual(rest, (rest * reciprocal + real_shifter) - real_shifter, divisor);
    gap -= digits;
  } while (gap > 0);
  return real_copysign(real_scale(rest < 0.0 ? rest + divisor : rest, real_exponent(y)), y);
}
