// The loops around the elementary functions, which pass what those leave out to a library.
// Highway includes this once for each instruction set, which the toggling guard allows.
#if defined(TENON_MAP_MATH_KERNELS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_MAP_MATH_KERNELS_INL
#undef TENON_MAP_MATH_KERNELS_INL
#else
#define TENON_MAP_MATH_KERNELS_INL
#endif

#include <utility>

#include "map/kernels/math/circular-inl.hpp"
#include "map/kernels/math/logarithm-inl.hpp"

#ifdef TENON_OWN_MATH

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::map::HWY_NAMESPACE::math {

/// So many vectors are worked on at once, to hide the wait for each result.
inline constexpr std::size_t ways = HWY_TARGET == HWY_AVX3 ? 3 : 2;
inline constexpr int unbounded = std::numeric_limits<int>::min();

/// The operands and results of those vectors.
template <class T>
struct Group {
  std::array<T, ways * lanes<T>> x;
  std::array<T, ways * lanes<T>> y;
  std::array<T, ways * lanes<T>> results;
};

/// Asks the library about each NaN, unless its argument is NaN or under `least`.
template <class T>
HWY_NOINLINE void mend(Group<T>& group, Kernel library, T least, bool is_unary) {
  for (std::size_t i = 0; i < group.x.size(); i += lanes<T>) {
    const auto value = hn::LoadU(tag<T>, &group.results[i]);
    const auto is_open =
        is_unary
            ? hn::And(hn::IsNaN(value), hn::LoadU(tag<T>, &group.x[i]) >= hn::Set(tag<T>, least))
            : hn::IsNaN(value);
    if (!hn::AllFalse(tag<T>, is_open)) {
      const std::array operands{Operand{&group.x[i]}, Operand{&group.y[i]}};
      std::array<T, lanes<T>> answers;
      library(answers.data(), operands.data(), lanes<T>);
      hn::StoreU(hn::IfThenElse(is_open, hn::LoadU(tag<T>, answers.data()), value), tag<T>,
                 &group.results[i]);
    }
  }
}

template <class T, int arity, class Function, std::size_t... j>
HWY_INLINE void by_groups(void* result, const Operand* operands, std::int64_t count,
                          const Function& function, Kernel library, T least,
                          std::index_sequence<j...> /*ways*/) {
  const Operand first = operands[0];
  const Operand second = operands[arity - 1];
  const std::int64_t last = (count - 1) & -std::int64_t{lanes<T>};
  for (std::int64_t i = 0; i < count; i += ways * lanes<T>) {
    // At the end, several ways take the last vector.
    const std::array starts{std::min<std::int64_t>(i + (j * lanes<T>), last)...};
    const auto load = [](const Operand& operand, std::int64_t start)
                          HWY_ATTR { return hn::LoadU(tag<T>, operand.at<T>(start)); };
    std::array values{function(load(first, starts[j]), load(second, starts[j]))...};
    // Infinities of both signs raise a false alarm, which does no harm.
    if (HWY_UNLIKELY(!hn::AllFalse(tag<T>, hn::IsNaN((values[j] + ...))))) {
      Group<T> group;
      (hn::StoreU(load(first, starts[j]), tag<T>, &group.x[j * lanes<T>]), ...);
      (hn::StoreU(load(second, starts[j]), tag<T>, &group.y[j * lanes<T>]), ...);
      (hn::StoreU(values[j], tag<T>, &group.results[j * lanes<T>]), ...);
      mend(group, library, least, arity == 1);
      values = {hn::LoadU(tag<T>, &group.results[j * lanes<T>])...};
    }
    (hn::StoreU(values[j], tag<T>, static_cast<T*>(result) + starts[j]), ...);
  }
}

/// Under `least`, the function is NaN.
template <class T, Vector<T> (*function)(Vector<T>), Kernel library, int least>
HWY_FLATTEN void unary_kernel(void* result, const Operand* operands, std::int64_t count) {
  by_groups<T, 1>(
      result, operands, count,
      [](Vector<T> x, Vector<T> /*unused*/) HWY_ATTR { return function(x); }, library,
      least == unbounded ? -std::numeric_limits<T>::infinity() : static_cast<T>(least),
      std::make_index_sequence<ways>());
}

template <class T, Kernel library>
HWY_FLATTEN void atan2_kernel(void* result, const Operand* operands, std::int64_t count) {
  by_groups<T, 2>(
      result, operands, count, [](Vector<T> y, Vector<T> x) HWY_ATTR { return atan2(y, x); },
      library, T{0}, std::make_index_sequence<ways>());
}

/// Where the exponent is one to which the library has a shorter way.
template <class V>
HWY_INLINE auto is_short_power(V y) {
  const auto is_short = hn::Or(hn::Or(y == all<V>(2), y == all<V>(0.5)), y == all<V>(-1));
#ifdef TENON_WITHOUT_SLEEF
  return is_short;
#else
  return hn::Or(is_short, y == all<V>(3));
#endif
}

template <class T, Kernel library>
HWY_FLATTEN void power_kernel(void* result, const Operand* operands, std::int64_t count) {
  using V = Vector<T>;
  if (operands[1].mask == Operand::uniform &&
      hn::AllTrue(tag<T>, is_short_power(all<V>(*operands[1].at<T>(0))))) {
    library(result, operands, count);
    return;
  }
  const auto raise = [](const Base<V>& base, V y)
                         HWY_ATTR { return only_where(hn::Not(is_short_power(y)), pow(base, y)); };
  if (operands[0].mask == Operand::uniform) {
    const Base<V> base = prepare_base(hn::LoadU(tag<T>, operands[0].at<T>(0)));
    by_groups<T, 2>(
        result, operands, count, [&](V /*x*/, V y) HWY_ATTR { return raise(base, y); }, library,
        T{0}, std::make_index_sequence<ways>());
  } else {
    by_groups<T, 2>(
        result, operands, count, [&](V x, V y) HWY_ATTR { return raise(prepare_base(x), y); },
        library, T{0}, std::make_index_sequence<ways>());
  }
}

}  // namespace tenon::cpu::map::HWY_NAMESPACE::math
HWY_AFTER_NAMESPACE();

#endif
#endif
