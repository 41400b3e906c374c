// What is left of each function after the first terms of its series. Each polynomial interpolates
// the formula above it at the Chebyshev nodes of its interval: mpmath's `chebyfit`, at 300 bits.

// (exp(x) - 1 - x) / x^2, for |x| <= 0.347.
Real real_exp_series(Real x) {
#if IS_DOUBLE
  Real sum = fma(fma(2.091477283224809e-9, x, 2.510533724466521e-8), x, 2.755727343657049e-7);
  sum = fma(fma(sum, x, 2.755725511097889e-6), x, 2.480158732571076e-5);
  sum = fma(fma(sum, x, 0.00019841269875048905), x, 0.0013888888888883703);
  sum = fma(fma(sum, x, 0.00833333333332607), x, 0.04166666666666667);
  return fma(fma(sum, x, 0.1666666666666667), x, 0.5);
#else
  Real sum = fma(fma(fma(0.00019891103, x, 0.0013933751), x, 0.0083333105), x, 0.041666463);
  return fma(fma(sum, x, 0.16666667), x, 0.5);
#endif
}

// (tanh(x) - x) / x^3, for z = x^2 <= 1.
Real real_tanh_series(Real z) {
#if IS_DOUBLE
  Real sum = fma(fma(2.5155023659382105e-8, z, -2.6330772232959337e-7), z, 1.3791814499083342e-6);
  sum = fma(fma(sum, z, -4.987760317520347e-6), z, 1.4606131676715378e-5);
  sum = fma(fma(sum, z, -3.8389607893147334e-5), z, 9.646277743313181e-5);
  sum = fma(fma(sum, z, -0.00023895705228738225), z, 0.0005899792946300052);
  sum = fma(fma(sum, z, -0.0014558246920964941), z, 0.003592126679366341);
  sum = fma(fma(sum, z, -0.008863235404578283), z, 0.02186948852912909);
  sum = fma(fma(sum, z, -0.05396825396804637), z, 0.1333333333333309);
  return fma(sum, z, -0.3333333333333333);
#else
  Real sum = fma(fma(fma(0.00014279319, z, -0.00092350086), z, 0.0032068035), z, -0.008697848);
  sum = fma(fma(fma(sum, z, 0.02182955), z, -0.053963415), z, 0.1333331);
  return fma(sum, z, -0.33333334);
#endif
}

// (2 atanh(x) - 2 x - 2 x^3 / 3) / x^5, for z = x^2 <= 0.0295.
Real real_atanh_series(Real z) {
#if IS_DOUBLE
  Real sum = fma(fma(0.11725771221811145, z, 0.11705988156500907), z, 0.13334813971292003);
  sum = fma(fma(sum, z, 0.15384594791762352), z, 0.1818181833699257);
  sum = fma(fma(sum, z, 0.2222222222164882), z, 0.2857142857142938);
  return fma(sum, z, 0.4);
#else
  return fma(fma(0.23049964, z, 0.28562197), z, 0.40000015);
#endif
}

// (sin(x) - x) / x^3, for z = x^2 <= 0.618.
Real real_sin_series(Real z) {
#if IS_DOUBLE
  Real sum = fma(fma(-7.586584848459799e-13, z, 1.605852971266686e-10), z, -2.5052106220409384e-8);
  sum = fma(fma(sum, z, 2.7557319219304477e-6), z, -0.0001984126984126502);
  return fma(fma(sum, z, 0.008333333333333331), z, -0.16666666666666666);
#else
  return fma(fma(fma(2.7249355e-6, z, -0.00019840083), z, 0.008333332), z, -0.16666667);
#endif
}

// (cos(x) - 1 + x^2 / 2) / x^4, for z = x^2 <= 0.618.
Real real_cos_series(Real z) {
#if IS_DOUBLE
  Real sum = fma(fma(-1.1382468815765352e-11, z, 2.087614399539826e-9), z, -2.755731726081361e-7);
  sum = fma(fma(sum, z, 2.4801587298744625e-5), z, -0.0013888888888887382);
  return fma(sum, z, 0.041666666666666664);
#else
  return fma(fma(2.4547471e-5, z, -0.0013888301), z, 0.041666664);
#endif
}

// (asin(x) - x) / x^3, for z = x^2 <= 0.25.
Real real_asin_series(Real z) {
#if IS_DOUBLE
  Real sum = fma(fma(0.028757851367421566, z, -0.014851887071247204), z, 0.01740087944269402);
  sum = fma(fma(sum, z, 0.005457506718640358), z, 0.01032281435018578);
  sum = fma(fma(sum, z, 0.011479177415184906), z, 0.013971212973552933);
  sum = fma(fma(sum, z, 0.017352392720869973), z, 0.02237217294214989);
  sum = fma(fma(sum, z, 0.030381944138531247), z, 0.04464285714635543);
  return fma(fma(sum, z, 0.07499999999998433), z, 0.16666666666666669);
#else
  Real sum = fma(fma(fma(0.033690847, z, 0.017149238), z, 0.031100662), z, 0.044599403);
  return fma(fma(sum, z, 0.07500094), z, 0.16666666);
#endif
}

// (atan(x) - x) / x^3, for z = x^2 <= 0.25.
Real real_atan_series(Real z) {
#if IS_DOUBLE
  Real sum = fma(fma(-0.009215792047089858, z, 0.025006503566489507), z, -0.03806653672057366);
  sum = fma(fma(sum, z, 0.04628024868570153), z, -0.05240099507994713);
  sum = fma(fma(sum, z, 0.05879578429582425), z, -0.06666435677235948);
  sum = fma(fma(sum, z, 0.07692294712540285), z, -0.09090908620322523);
  sum = fma(fma(sum, z, 0.11111111100917376), z, -0.14285714285599188);
  return fma(fma(sum, z, 0.19999999999999488), z, -0.3333333333333333);
#else
  Real sum = fma(fma(fma(0.04225686, z, -0.08235506), z, 0.110068806), z, -0.142798);
  return fma(fma(sum, z, 0.19999875), z, -0.33333334);
#endif
}
