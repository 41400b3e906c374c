// A kernel for every op on every dtype, for the baseline instruction set.
#include <algorithm>
#include <array>
#include <utility>

#include "map/kernels/loops-inl.hpp"

namespace tenon::cpu::map {

// `formula::name` finds one of these only for a row of the op table that has no formula here yet.
// That op is then not declared, and falls back.
namespace unwritten {
#define TENON_UNWRITTEN(constant, name, ...) inline constexpr std::nullptr_t name{};
TENON_ELEMENTWISE_OPS(TENON_UNWRITTEN)
#undef TENON_UNWRITTEN
}  // namespace unwritten

namespace formula {
using namespace unwritten;
}

namespace {

namespace loops = HWY_NAMESPACE;

template <class... Ts>
struct Types {};

// Bool borrows the kernels of uint8, and the half types those of float32.
using KernelTypes =
    Types<std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t, std::uint16_t,
          std::uint32_t, std::uint64_t, float, double, std::complex<float>, std::complex<double>>;

constexpr bool is_among(tenon_op op, std::initializer_list<tenon_op> ops) {
  return std::ranges::find(ops, op) != ops.end();
}

/// Whether the op is a few machine instructions on real numbers.
constexpr bool is_simple(tenon_op op) {
  return find_op(op)->result == ResultRule::is_BOOL ||
         is_among(op, {TENON_OP_ADD, TENON_OP_SUBTRACT, TENON_OP_MULTIPLY, TENON_OP_DIVIDE,
                       TENON_OP_MAXIMUM, TENON_OP_MINIMUM, TENON_OP_COPYSIGN, TENON_OP_NEGATIVE,
                       TENON_OP_ABS, TENON_OP_SIGN, TENON_OP_BITWISE_AND, TENON_OP_BITWISE_OR,
                       TENON_OP_BITWISE_XOR, TENON_OP_BITWISE_INVERT});
}

template <tenon_op op, class Formula, class T>
void add_kernel(Kernels& kernels) {
  // In an unrolled loop, which of two NaNs these keep could vary from one element to the next.
  constexpr bool commutes_nans =
      !std::is_integral_v<T> && is_among(op, {TENON_OP_ADD, TENON_OP_MULTIPLY});
  if constexpr (!find_op(op)->takes(dtype_of<T>) || std::is_null_pointer_v<Formula>) {
    return;
  } else if constexpr (is_simple(op) && !is_complex_v<T> && !commutes_nans) {
    kernels.set(op, dtype_of<T>, loops::by_chunks<Formula, T>, cheap);
  } else {
    constexpr Cost cost = is_simple(op) || std::is_integral_v<T> ? costly : very_costly;
    kernels.set(op, dtype_of<T>, loops::by_elements<Formula, T>, cost);
  }
}

template <tenon_op op, class Formula, class... Ts>
void add_kernels(Kernels& kernels, Types<Ts...> /*types*/) {
  (add_kernel<op, Formula, Ts>(kernels), ...);
}

void add_bool_kernels(Kernels& kernels) {
  for (const OpInfo& row : elementwise_ops) {
    if (row.takes(boolean)) {
      kernels.operation(row.op, boolean) = kernels.operation(row.op, uint8);
    }
  }
  kernels.operation(TENON_OP_ADD, boolean) = kernels.operation(TENON_OP_BITWISE_OR, uint8);
  kernels.operation(TENON_OP_MULTIPLY, boolean) = kernels.operation(TENON_OP_BITWISE_AND, uint8);
  constexpr auto invert = [](std::uint8_t x) { return x == 0; };
  kernels.set(TENON_OP_BITWISE_INVERT, boolean, loops::by_chunks<decltype(invert), std::uint8_t>,
              cheap);
}

/// These need no float32: they only touch the sign bit.
void add_half_kernels(Kernels& kernels, DType dtype) {
  constexpr auto abs = [](std::uint16_t x) { return static_cast<std::uint16_t>(x & 0x7fffU); };
  constexpr auto negative = [](std::uint16_t x) { return static_cast<std::uint16_t>(x ^ 0x8000U); };
  kernels.set(TENON_OP_ABS, dtype, loops::by_chunks<decltype(abs), std::uint16_t>, cheap);
  kernels.set(TENON_OP_NEGATIVE, dtype, loops::by_chunks<decltype(negative), std::uint16_t>, cheap);
}

}  // namespace

void add_portable_operations(Kernels& kernels) {
#define TENON_ADD_KERNELS(constant, name, ...) \
  add_kernels<TENON_OP_##constant, decltype(formula::name)>(kernels, KernelTypes{});
  TENON_ELEMENTWISE_OPS(TENON_ADD_KERNELS)
#undef TENON_ADD_KERNELS
  add_kernels<TENON_OP_NEXTAFTER, decltype(formula::nextafter)>(kernels,
                                                                Types<Float16, BFloat16>{});
  add_bool_kernels(kernels);
  add_half_kernels(kernels, float16);
  add_half_kernels(kernels, bfloat16);

  constexpr std::array<Kernel, 5> select_by_size{
      loops::select<std::uint8_t>, loops::select<std::uint16_t>, loops::select<std::uint32_t>,
      loops::select<std::uint64_t>, loops::select<std::array<std::uint64_t, 2>>};
  for (const DType dtype : all_dtypes) {
    const int size_class = std::countr_zero(static_cast<unsigned>(itemsize(dtype)));
    kernels.set(TENON_OP_WHERE, dtype, select_by_size[size_class], moderate);
  }
}

}  // namespace tenon::cpu::map
