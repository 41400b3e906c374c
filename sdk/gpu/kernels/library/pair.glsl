// Numbers of twice the precision, as sums of two. The methods are Dekker's.

struct real_pair {
  Real high;
  Real low;
};

real_pair real_pair_of(Real high, Real low) {
  real_pair pair;
  pair.high = high;
  pair.low = low;
  return pair;
}

real_pair real_exact_sum(Real x, Real y) {
  Real sum = x + y;
  return real_pair_of(sum, real_rounding_of_sum(x, y, sum));
}

// Exact if x is the larger, or is a multiple of y's last bit.
real_pair real_ordered_sum(Real x, Real y) {
  Real sum = x + y;
  return real_pair_of(sum, y - (sum - x));
}

// Both this and what it leaves of x have half the digits. A double must be below 2^996.
Real real_leading_half(Real x) {
#if IS_DOUBLE
  Real spread = x * 134217729.0;
  return spread - (spread - x);
#else
  return uintBitsToFloat(floatBitsToUint(x) & 0xFFFFF000u);
#endif
}

real_pair real_exact_product(Real x, Real y) {
  Real product = x * y;
#if IS_CUDA
  return real_pair_of(product, fma(x, y, -product));
#else
  // Each step is exact. They avoid fma, chains of which Mesa may regroup.
  Real x_high = real_leading_half(x);
  Real y_high = real_leading_half(y);
  Real x_low = x - x_high;
  Real y_low = y - y_high;
  Real most = (x_high * y_high - product) + x_high * y_low;
  return real_pair_of(product, (most + x_low * y_high) + x_low * y_low);
#endif
}

// target - x y, rounded once, where the two are within a factor of 2.
Real real_residual(Real target, Real x, Real y) {
#if IS_CUDA
  return fma(-x, y, target);
#else
  real_pair product = real_exact_product(x, y);
  return (target - product.high) - product.low;
#endif
}

// 1 / x to 2.5 ULP, for |x| within 2^-126 and 2^126. Every division comes down to this one.
Real real_rough_reciprocal(Real x) {
#if IS_CUDA
  return 1.0 / x;
#else
#if IS_DOUBLE
  // Only float32's accuracy is promised for a double, and a float32 is divided faster.
  Real estimate = Real(real_rough_reciprocal_float32(float(x)));
  Real miss = fma(-x, estimate, 1.0);
  return fma(estimate, fma(miss, miss, miss), estimate);
#else
  return 1.0 / x;
#endif
#endif
}

real_pair real_pair_add(real_pair a, real_pair b) {
  real_pair sum = real_exact_sum(a.high, b.high);
  return real_ordered_sum(sum.high, sum.low + (a.low + b.low));
}

real_pair real_pair_multiply(real_pair a, real_pair b) {
  real_pair product = real_exact_product(a.high, b.high);
  return real_pair_of(product.high, fma(a.high, b.low, fma(a.low, b.high, product.low)));
}

// The divisor is in the range of real_rough_reciprocal.
real_pair real_pair_divide(real_pair a, real_pair b) {
  Real reciprocal = real_rough_reciprocal(b.high);
  Real estimate = a.high * reciprocal;
  Real rest = real_residual(a.high, estimate, b.high) + fma(-estimate, b.low, a.low);
  return real_ordered_sum(estimate, rest * reciprocal);
}

// Of 0, or of a number in the range of a normal float32.
real_pair real_pair_sqrt(real_pair a) {
#if IS_CUDA
  Real root = sqrt(a.high);
  Real slope = 0.5 / root;
#else
  float estimate = sqrt(float(a.high));
  Real root = Real(estimate);
  Real slope = 0.5 * Real(real_rough_reciprocal_float32(estimate));
#if IS_DOUBLE
  root = fma(fma(-root, root, a.high), slope, root);
  slope = fma(fma(-root, slope, 0.5), slope + slope, slope);
#endif
#endif
  Real change = (real_residual(a.high, root, root) + a.low) * slope;
  return a.high == 0.0 ? a : real_ordered_sum(root, change);
}

// An argument, less `count` times a period.
struct real_reduced {
  Real high;
  Real low;
  int count;
};

real_reduced real_reduced_of(Real high, Real low, int count) {
  real_reduced reduced;
  reduced.high = high;
  reduced.low = low;
  reduced.count = count;
  return reduced;
}

// Adding this rounds a small number to a whole one, which the sum's last bits then hold.
const Real real_shifter = IS_DOUBLE == 1 ? 6755399441055744.0 : 12582912.0;
int real_shifted_count(Real shifted) { return int(real_to_words(shifted).x << 16) >> 16; }
