// What NVRTC has built in, for the host's compiler. It comes before a kernel's source.

extern "C" __attribute__((visibility("default"))) cuda_double::Module cuda_double_module;

#define __global__
#define __grid_constant__
#define __launch_bounds__(threads)
#define __forceinline__ inline
#define __shared__ static __attribute__((section("shared_memory")))

#define threadIdx cuda_double_module.thread
#define blockIdx cuda_double_module.block
#define __syncthreads cuda_double_module.barrier
#define __shfl_xor_sync cuda_double_module.shuffle_xor

#define __umulhi(a, b) unsigned((unsigned long long)(a) * (b) >> 32)
#define __clz(x) ((x) == 0 ? 32 : __builtin_clz(x))
#define __float_as_uint(x) __builtin_bit_cast(unsigned, x)
#define __uint_as_float(x) __builtin_bit_cast(float, x)
#define __double2loint(x) int(__builtin_bit_cast(long long, x))
#define __double2hiint(x) int(__builtin_bit_cast(long long, x) >> 32)
#define __hiloint2double(high, low) \
  __builtin_bit_cast(double, (unsigned long long)(high) << 32 | unsigned(low))
#define memcpy __builtin_memcpy

extern "C" {
float fabsf(float), floorf(float), ceilf(float), truncf(float), rintf(float), sqrtf(float);
double fabs(double), floor(double), ceil(double), trunc(double), rint(double), sqrt(double);
float fmaf(float, float, float);
double fma(double, double, double);
}
