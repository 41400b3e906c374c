// Types of 8 and 16 bits: from their bits to the type that is computed in, and back with rounding.

uint decode_bool(uint bits) { return bits; }
uint encode_bool(uint x) { return uint(x != 0); }
uint decode_uint8(uint bits) { return bits; }
uint encode_uint8(uint x) { return x & 0xFFu; }
uint decode_uint16(uint bits) { return bits; }
uint encode_uint16(uint x) { return x & 0xFFFFu; }
int decode_int8(uint bits) { return int(bits << 24) >> 24; }
uint encode_int8(int x) { return uint(x) & 0xFFu; }
int decode_int16(uint bits) { return int(bits << 16) >> 16; }
uint encode_int16(int x) { return uint(x) & 0xFFFFu; }

float decode_bfloat16(uint bits) { return uintBitsToFloat(bits << 16); }

uint encode_bfloat16(float x) {
  uint bits = floatBitsToUint(x);
  return real_isnan(x) ? (bits >> 16) | 0x40u : (bits + 0x7FFFu + ((bits >> 16) & 1u)) >> 16;
}

// GLSL's own conversions may flush denormals, and leave the rounding open.
float decode_float16(uint bits) {
#if IS_CUDA
#ifdef __CUDA_ARCH__
  return widen_float16(bits);
#endif
#endif
  uint magnitude = bits & 0x7FFFu;
  uint wide = (magnitude << 13) + (magnitude >= 0x7C00u ? 0x70000000u : 0x38000000u);
  if (magnitude < 0x400u) {
    wide = floatBitsToUint(float(magnitude) * 5.9604644775390625e-8);
  }
  return uintBitsToFloat(wide | ((bits & 0x8000u) << 16));
}

uint encode_float16(float x) {
#if IS_CUDA
#ifdef __CUDA_ARCH__
  return round_float16(x);
#endif
#endif
  uint bits = floatBitsToUint(x);
  uint magnitude = bits & 0x7FFFFFFFu;
  uint narrow = min((magnitude - 0x38000000u + 0xFFFu + ((magnitude >> 13) & 1u)) >> 13, 0x7C00u);
  if (magnitude < 0x38800000u) {
    // In this sum the last bit is worth the smallest float16.
    narrow = floatBitsToUint(uintBitsToFloat(magnitude) + 0.5) - 0x3F000000u;
  }
  return (magnitude > 0x7F800000u ? 0x7E00u : narrow) | ((bits >> 16) & 0x8000u);
}

// A float32 that rounds to 16 bits as x would: its last bit is set unless it is exact.
float round_to_odd(double x) {
  float nearest = float(x);
  uint bits = floatBitsToUint(nearest);
  if (real_isfinite(nearest) && double(nearest) != x) {
    bits = (bits - uint(abs(double(nearest)) > abs(x))) | 1u;
  }
  return uintBitsToFloat(bits);
}

// nextafter for either type of 16 bits, whose magnitudes are ordered as their bits are.
uint next_half(float x, float y, uint x_bits, uint y_bits) {
  if (real_isnan(x)) {
    return x_bits;
  }
  if (real_isnan(y) || x == y) {
    return y_bits;
  }
  if ((x_bits & 0x7FFFu) == 0) {
    return (y_bits & 0x8000u) | 1u;
  }
  return (x < y) == (x_bits < 0x8000u) ? x_bits + 1 : x_bits - 1;
}
