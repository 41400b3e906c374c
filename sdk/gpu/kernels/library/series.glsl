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

// (erf(x) - x) / x, for z = x^2 <= 1.
Real real_erf_series(Real z) {
#if IS_DOUBLE
  Real sum = fma(-7.795898827002142e-10, z, 1.3720064546777686e-8);
  sum = fma(fma(sum, z, -1.6208483801871705e-7), z, 1.6447424703317362e-6);
  sum = fma(fma(sum, z, -1.492473690741966e-5), z, 0.00012055294904839707);
  sum = fma(fma(sum, z, -0.0008548325975389692), z, 0.0052239776071164225);
  sum = fma(fma(sum, z, -0.02686617064323777), z, 0.11283791670945006);
  return fma(fma(sum, z, -0.37612638903183543), z, 0.12837916709551256);
#else
  Real sum = fma(fma(fma(7.875875e-5, z, -0.00080168643), z, 0.0051890872), z, -0.026854211);
  return fma(fma(fma(sum, z, 0.11283594), z, -0.37612626), z, 0.12837917);
#endif
}

// (1 + 2 x) exp(x^2) erfc(x) - 1, for q = (x - 3) / (x + 3) and x <= 27.5, or 10.5 in float32.
Real real_erfc_series(Real q) {
#if IS_DOUBLE
  Real sum = fma(fma(-1.0948368127794075e-9, q, -6.544809637162719e-9), q, -5.732869287862736e-9);
  sum = fma(fma(sum, q, 4.137161006733423e-8), q, 8.986622362225036e-8);
  sum = fma(fma(sum, q, -1.444094930479574e-7), q, -6.058648425989622e-7);
  sum = fma(fma(sum, q, 3.608828987652022e-7), q, 3.4663514853827484e-6);
  sum = fma(fma(sum, q, -7.342503844097082e-7), q, -2.009835452609167e-5);
  sum = fma(fma(sum, q, 4.950572543847218e-6), q, 0.0001250988251551598);
  sum = fma(fma(sum, q, -0.00010516006463147255), q, -0.0007798321918771739);
  sum = fma(fma(sum, q, 0.0018886903981563047), q, 0.0025293918086449966);
  sum = fma(fma(sum, q, -0.02377051492191023), q, 0.06830802734435829);
  sum = fma(fma(sum, q, -0.1192736634151708), q, 0.12964515870275164);
  sum = fma(fma(sum, q, -0.04756229435345301), q, -0.13562110612458111);
  return fma(sum, q, 0.25300805826972966);
#else
  Real sum = fma(fma(fma(-0.000273596, q, -0.0007881207), q, 0.0020017712), q, 0.0025768564);
  sum = fma(fma(fma(fma(sum, q, -0.023794664), q, 0.06829303), q, -0.11927192), q, 0.12964672);
  return fma(fma(fma(sum, q, -0.04756232), q, -0.13562115), q, 0.25300807);
#endif
}

// (lgamma(2 + t) - (1 - Euler's constant) t) / t^2, for |t| <= 0.5.
Real real_lgamma_series(Real t) {
#if IS_DOUBLE
  Real sum = fma(-1.3029870239068415e-7, t, 2.7475390051909663e-7);
  sum = fma(fma(sum, t, -4.3454173670260496e-7), t, 9.242852225162277e-7);
  sum = fma(fma(sum, t, -2.043022895180944e-6), t, 4.3828545383846665e-6);
  sum = fma(fma(sum, t, -9.43891959627718e-6), t, 2.050601970174762e-5);
  sum = fma(fma(sum, t, -4.492628637818162e-5), t, 9.945761692157133e-5);
  sum = fma(fma(sum, t, -0.00022315475602710603), t, 0.0005096695196526673);
  sum = fma(fma(sum, t, -0.00119275391176255), t, 0.002890510330865901);
  sum = fma(fma(sum, t, -0.007385551028673429), t, 0.02058080842778338);
  return fma(fma(sum, t, -0.0673523010531981), t, 0.3224670334241132);
#else
  Real sum = fma(fma(fma(-0.00024735046, t, 0.0005631592), t, -0.0011888872), t, 0.0028819656);
  return fma(fma(fma(fma(sum, t, -0.007385746), t, 0.02058124), t, -0.0673523), t, 0.32246703);
#endif
}

// x (lgamma(x) - (x - 1 / 2) log(x) + x - log(2 pi) / 2), for z = 1 / x^2 <= 0.16.
Real real_stirling_series(Real z) {
#if IS_DOUBLE
  Real sum = fma(fma(1.6579126428005446, z, -1.983954444722141), z, 1.1113197941746704);
  sum = fma(fma(sum, z, -0.39730201679484567), z, 0.10689474701340294);
  sum = fma(fma(sum, z, -0.025211948545317147), z, 0.00621416883593992);
  sum = fma(fma(sum, z, -0.0019112061273278312), z, 0.0008416146468954755);
  sum = fma(fma(sum, z, -0.0005952362987525512), z, 0.0007936507810740789);
  return fma(fma(sum, z, -0.0027777777777425704), z, 0.08333333333333331);
#else
  return fma(fma(fma(-0.00041150514, z, 0.00077741203), z, -0.0027772828), z, 0.08333333);
#endif
}
