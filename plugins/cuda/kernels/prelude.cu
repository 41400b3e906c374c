// What the shared kernels expect of a backend, in CUDA C++. It stands in a namespace, where it hides
// CUDA's functions of the same names.

#define SHARED __shared__
#define UNROLL _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")
#define INLINE __forceinline__

typedef unsigned char Byte;
typedef unsigned short Short;
typedef unsigned int uint;
typedef long long int64_t;
typedef unsigned long long uint64_t;

// These are aligned to their size, so that one instruction loads them.
template <class Part>
struct alignas(2 * sizeof(Part)) Pair {
  Pair() = default;
  constexpr Pair(Part first, Part second) : x(first), y(second) {}
  Part x, y;
};

struct alignas(16) uvec4 {
  uvec4() = default;
  constexpr uvec4(uint a, uint b, uint c, uint d) : x(a), y(b), z(c), w(d) {}
  uint x, y, z, w;
};

typedef Pair<uint> uvec2;
typedef Pair<float> vec2;
typedef Pair<double> dvec2;

inline uint thread() { return threadIdx.x; }
inline uint group_in_dispatch() { return blockIdx.x; }
inline void barrier() { __syncthreads(); }
inline uint shuffle_xor(uint word, uint apart) { return __shfl_xor_sync(~0u, word, apart); }
inline uint mul_high(uint a, uint b) { return __umulhi(a, b); }

template <class A, class B>
auto min(A a, B b) -> decltype(a + b) { return b < a ? b : a; }
template <class A, class B>
auto max(A a, B b) -> decltype(a + b) { return a < b ? b : a; }

inline int abs(int x) { return x < 0 ? int(0u - uint(x)) : x; }
inline int findMSB(uint x) { return 31 - __clz(int(x)); }
inline int findMSB(int x) { return findMSB(uint(x < 0 ? ~x : x)); }

inline float abs(float x) { return ::fabsf(x); }
inline float floor(float x) { return ::floorf(x); }
inline float ceil(float x) { return ::ceilf(x); }
inline float trunc(float x) { return ::truncf(x); }
inline float roundEven(float x) { return ::rintf(x); }
inline float sqrt(float x) { return ::sqrtf(x); }
inline float fma(float a, float b, float c) { return ::fmaf(a, b, c); }

inline double abs(double x) { return ::fabs(x); }
inline double floor(double x) { return ::floor(x); }
inline double ceil(double x) { return ::ceil(x); }
inline double trunc(double x) { return ::trunc(x); }
inline double roundEven(double x) { return ::rint(x); }
inline double sqrt(double x) { return ::sqrt(x); }
inline double fma(double a, double b, double c) { return ::fma(a, b, c); }

inline uint floatBitsToUint(float x) { return __float_as_uint(x); }
inline float uintBitsToFloat(uint bits) { return __uint_as_float(bits); }
inline double packDouble2x32(uvec2 words) { return __hiloint2double(int(words.y), int(words.x)); }
inline uvec2 unpackDouble2x32(double x) { return uvec2(__double2loint(x), __double2hiint(x)); }

#ifdef __CUDA_ARCH__
// The sign goes round these instructions, which need not keep that of a NaN.
inline float widen_float16(uint bits) {
  float wide;
  asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(Short(bits)));
  return uintBitsToFloat((floatBitsToUint(wide) & 0x7FFFFFFFu) | ((bits & 0x8000u) << 16));
}

inline uint round_float16(float x) {
  Short bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
  return (bits & 0x7FFFu) | ((floatBitsToUint(x) >> 16) & 0x8000u);
}
#endif
