// Takes whole quarter turns off an angle, and leaves at most pi / 4.

// Word k after the point of 2 / pi, from mpmath.
uint real_word_of_two_over_pi(int k) {
  switch (k) {
    case 1: return 0xA2F9836Eu;
    case 2: return 0x4E441529u;
    case 3: return 0xFC2757D1u;
    case 4: return 0xF534DDC0u;
    case 5: return 0xDB629599u;
    case 6: return 0x3C439041u;
    case 7: return 0xFE5163ABu;
#if IS_DOUBLE
    case 8: return 0xDEBBC561u;
    case 9: return 0xB7246E3Au;
    case 10: return 0x424DD2E0u;
    case 11: return 0x06492EEAu;
    case 12: return 0x09D1921Cu;
    case 13: return 0xFE1DEB1Cu;
    case 14: return 0xB129A73Eu;
    case 15: return 0xE88235F5u;
    case 16: return 0x2EBB4484u;
    case 17: return 0xE99C7026u;
    case 18: return 0xB45F7E41u;
    case 19: return 0x3991D639u;
    case 20: return 0x835339F4u;
    case 21: return 0x9C845F8Bu;
    case 22: return 0xBDF9283Bu;
    case 23: return 0x1FF897FFu;
    case 24: return 0xDE05980Fu;
    case 25: return 0xEF2F118Bu;
    case 26: return 0x5A0A6D1Fu;
    case 27: return 0x6D367ECFu;
    case 28: return 0x27CB09B7u;
    case 29: return 0x4F463F66u;
    case 30: return 0x9E5FEA2Du;
    case 31: return 0x7527BAC7u;
    case 32: return 0xEBE5F17Bu;
    case 33: return 0x3D0739F7u;
    case 34: return 0x8A5292EAu;
    case 35: return 0x6BFB5FB1u;
    case 36: return 0x1F8D5D08u;
    case 37: return 0x56033046u;
#endif
  }
  return 0u;
}

// The first 128 bits of |x| (2 / pi) mod 4, by Payne and Hanek's method: the significand as a whole
// number, times those bits of 2 / pi that give neither multiples of 4 nor next to nothing.
uvec4 real_quarter_turns_in_bits(Real x) {
  const int count = IS_DOUBLE == 1 ? 6 : 3;
  int first_bit = real_stored_exponent(x) - real_digits + 31;
  uint shift = uint(first_bit & 31);
  uint leading = (real_high(x) & ((1u << real_exponent_place) - 1u)) | (1u << real_exponent_place);
  uvec4 bits = uvec4(0, 0, 0, 0);
  uvec2 carry = uvec2(0, 0);
  uint later = 0u;
  // The first step only fetches a word, so that the table is compiled once.
  ROLLED for (int k = count; k >= 0; --k) {
    uint word = real_word_of_two_over_pi((first_bit >> 5) + k);
    uint factor = k == count ? 0u : (word << shift) | ((later >> 1) >> (31u - shift));
    later = word;
    uint trailing = IS_DOUBLE == 1 ? real_low(x) : leading;
    uint sum = factor * trailing + carry.x;
    bits = uvec4(sum, bits.x, bits.y, bits.z);
    carry.x = mul_high(factor, trailing) + uint(sum < carry.x);
#if IS_DOUBLE
    uint middle = factor * leading + carry.y;
    carry.y = mul_high(factor, leading) + uint(middle < carry.y);
    carry.x += middle;
    carry.y += uint(carry.x < middle);
#endif
  }
  return bits;
}

real_reduced real_radians_of_quarter_turns(real_pair turns, int count) {
  Real low = IS_DOUBLE == 1 ? 6.12323399573676589e-17 : -4.37113900018624283e-8;
  real_pair angle = real_pair_multiply(turns, real_pair_of(1.57079632679489662, low));
  return real_reduced_of(angle.high, angle.low, count);
}

real_reduced real_reduce_large_angle(Real x) {
  uvec4 bits = real_quarter_turns_in_bits(x);
  // The fraction, taken as signed, in pieces that convert exactly.
  int top = int(bits.x << 2) >> 2;
#if IS_DOUBLE
  Real first = Real(top) * real_power_of_two(-30);
  Real second = Real(bits.y) * real_power_of_two(-62);
  Real third = Real(bits.z) * real_power_of_two(-94);
  Real fourth = Real(bits.w) * real_power_of_two(-126);
#else
  Real first = Real(top >> 8) * real_power_of_two(-22);
  Real second = Real(((bits.x & 0xFFu) << 16) | (bits.y >> 16)) * real_power_of_two(-46);
  Real third = Real(bits.y & 0xFFFFu) * real_power_of_two(-62);
  Real fourth = Real(bits.z >> 8) * real_power_of_two(-86);
#endif
  real_pair start = real_ordered_sum(first, second);
  real_pair turns = real_ordered_sum(start.high, third);
  turns.low += start.low + fourth;
  return real_radians_of_quarter_turns(turns, int((bits.x + 0x20000000u) >> 30));
}

// |x| = count pi / 2 + high + low. Only the last bits of the count are kept. Up to the limit, the
// first three pieces of pi / 2 are so short that they multiply exactly (Cody and Waite's method).
real_reduced real_reduce_angle(Real x) {
  x = real_abs(x);
  if (x > (IS_DOUBLE == 1 ? 8388608.0 : 4096.0) && real_isfinite(x)) {
    return real_reduce_large_angle(x);
  }
  Real shifted = x * 0.636619772367581343 + real_shifter;
  Real count = shifted - real_shifter;
#if IS_DOUBLE
  Real first = fma(count, -1.5707963276654482, x);
  real_pair start = real_ordered_sum(first, count * 8.705515692000731e-10);
  real_pair rest = real_ordered_sum(start.high, count * 3.503434396954818e-19);
  Real low = fma(count, 1.1351118607522202e-28, start.low + rest.low);
#else
  Real first = fma(count, -1.57080078125, x);
  real_pair start = real_ordered_sum(first, count * 4.4535846e-6);
  real_pair rest = real_ordered_sum(start.high, count * 8.706138e-10);
  Real low = fma(count, -6.223372e-14, start.low + rest.low);
#endif
  return real_reduced_of(rest.high, low, real_shifted_count(shifted));
}
