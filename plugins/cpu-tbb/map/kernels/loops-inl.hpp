// Loops that make a kernel of a formula, written so that the compiler vectorises them.
// Highway includes this once for each instruction set, which the toggling guard allows.
#if defined(TENON_MAP_LOOPS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_MAP_LOOPS_INL
#undef TENON_MAP_LOOPS_INL
#else
#define TENON_MAP_LOOPS_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <type_traits>

#include "map/kernels/formulas.hpp"
#include "map/kernels/table.hpp"

// For a short loop whose iterations are independent, even though its arrays may coincide.
#ifdef __clang__
#define TENON_VECTOR_LOOP _Pragma("clang loop vectorize(assume_safety)")
#else
#define TENON_VECTOR_LOOP _Pragma("GCC ivdep") _Pragma("GCC unroll 4")
#endif

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::map::HWY_NAMESPACE {

template <class Formula, class T>
inline constexpr bool is_unary = std::is_invocable_v<Formula, T>;

template <class Formula, class T>
HWY_INLINE auto evaluate(const T* x, const T* y, std::int64_t i) {
  if constexpr (is_unary<Formula, T>) {
    return Formula{}(x[i]);
  } else {
    return Formula{}(x[i], y[i]);
  }
}

template <class Formula, class T>
using ResultOf = formula::Stored<decltype(evaluate<Formula, T>(nullptr, nullptr, 0))>;

/// The kernel for a formula of a few machine instructions.
template <class Formula, class T>
HWY_FLATTEN void by_chunks(void* result, const Operand* operands, std::int64_t count) {
  const Operand first = operands[0];
  const Operand last = operands[is_unary<Formula, T> ? 0 : 1];
  for (std::int64_t i = 0; i < count; i += chunk) {
    const T* x = first.at<T>(i);
    const T* y = last.at<T>(i);
    auto* out = static_cast<ResultOf<Formula, T>*>(result) + i;
    TENON_VECTOR_LOOP
    for (int j = 0; j < chunk; ++j) {
      out[j] = evaluate<Formula>(x, y, j);
    }
  }
}

/// The kernel for a formula that branches or calls.
template <class Formula, class T>
void by_elements(void* result, const Operand* operands, std::int64_t count) {
  const Operand first = operands[0];
  const Operand last = operands[is_unary<Formula, T> ? 0 : 1];
  auto* out = static_cast<ResultOf<Formula, T>*>(result);
  for (std::int64_t i = 0; i < count; ++i) {
    out[i] = evaluate<Formula>(first.at<T>(i), last.at<T>(i), 0);
  }
}

/// The kernel of `where`.
template <class T>
void select(void* result, const Operand* operands, std::int64_t count) {
  const std::array<Operand, 3> sources{operands[0], operands[1], operands[2]};
  for (std::int64_t i = 0; i < count; i += chunk) {
    const auto* condition = sources[0].at<std::uint8_t>(i);
    const T* x = sources[1].at<T>(i);
    const T* y = sources[2].at<T>(i);
    T* out = static_cast<T*>(result) + i;
    TENON_VECTOR_LOOP
    for (int j = 0; j < chunk; ++j) {
      if constexpr (std::is_unsigned_v<T>) {
        const T chosen = x[j];
        const T other = y[j];
        // GCC does not vectorise the plain choice.
        out[j] = other ^ (static_cast<T>(-static_cast<T>(condition[j] != 0)) & (chosen ^ other));
      } else {
        // With no branch, which a mask would defeat.
        out[j] = std::array{y, x}[condition[j] != 0][j];
      }
    }
  }
}

}  // namespace tenon::cpu::map::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
