#include "fft/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "fft/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "fft/passes-inl.hpp"
#include "fft/strands-inl.hpp"
#include "fft/transfer-inl.hpp"
#include "fft/transform-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::fourier::HWY_NAMESPACE {

template <class T>
constexpr Kernels<T> kernels{
    .lanes = lanes<T>,
    .load = move_lines<T, const T, T>,
    .store = move_lines<T, T, const T>,
    .transform = transform<T>,
    .modulate = modulate<T>,
    .multiply = multiply<T>,
    .untangle = untangle<T>,
    .hartley = hartley<T>,
    .part_strands = part_strands<T>,
    .join_strands = join_strands<T>,
    .modulate_line = modulate_line<T>,
    .untangle_line = untangle_line<T>,
};

const Kernels<float>* float_kernels() { return &kernels<float>; }
const Kernels<double>* double_kernels() { return &kernels<double>; }

}  // namespace tenon::cpu::fourier::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::cpu::fourier {

HWY_EXPORT(float_kernels);
HWY_EXPORT(double_kernels);

template <>
const Kernels<float>& kernels_for(const Isa& isa) {
  return *TENON_FOR_ISA(float_kernels, isa)();
}

template <>
const Kernels<double>& kernels_for(const Isa& isa) {
  return *TENON_FOR_ISA(double_kernels, isa)();
}

}  // namespace tenon::cpu::fourier
#endif
