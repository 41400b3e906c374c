// The kernel of a chain, for each instruction set. Each link rounds as its own kernel would.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "map/kernels/vector_chains.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>

#include <utility>

#include "map/kernels/vector_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::map::HWY_NAMESPACE {

#ifndef TENON_SLEEF_FLOAT

void add_chains(Kernels& /*kernels*/) {}

#else

template <class T, class = std::make_index_sequence<8> >
class Strip;

/// Folds stand for loops, so that the compiler keeps every vector in a register.
template <class T, std::size_t... j>
class Strip<T, std::index_sequence<j...> > {
 public:
  using V = Vector<T>;
  static constexpr std::int64_t bytes = sizeof...(j) * sizeof(V);

  static void run(std::span<const Link> links, std::int64_t total) {
    Strip strip;
    ((strip.values_[j] = hn::Zero(tag<T>)), ...);  // Braces leave a NEON vector unset.
    for (std::int64_t offset = 0; offset < total; offset += bytes) {
      for (const Link& link : links) {
        strip.follow(link, offset);
      }
    }
  }

 private:
  static HWY_INLINE V replacement(V /*x*/, V y) { return y; }
  static HWY_INLINE V difference(V x, V y) { return x - y; }
  static HWY_INLINE V reversed_difference(V x, V y) { return y - x; }
  static HWY_INLINE V product(V x, V y) { return x * y; }
  static HWY_INLINE V quotient(V x, V y) { return x / y; }
  static HWY_INLINE V reversed_quotient(V x, V y) { return y / x; }

  static HWY_INLINE T* target(const Link& link, std::int64_t offset) {
    return reinterpret_cast<T*>(const_cast<std::byte*>(link.data) + offset);
  }

  /// Half a vector of reals, as complex numbers.
  static HWY_INLINE V load_real(const T* source) {
    static constexpr auto order = [] {
      std::array<hwy::MakeSigned<T>, lanes<T> > indices{};
      for (int lane = 0; lane < lanes<T>; ++lane) {
        indices[lane] = lane % 2 == 0 ? lane / 2 : lanes<T> - 1;
      }
      return indices;
    }();
    const V reals =
        hn::ZeroExtendVector(tag<T>, hn::LoadU(hn::Half<hn::ScalableTag<T> >(), source));
    return hn::TableLookupLanes(reals, hn::SetTableIndices(tag<T>, order.data()));
  }

  template <V (*function)(V, V), bool may_be_complex = true>
  HWY_INLINE void combine(const Link& link, std::int64_t offset) {
    if (link.source == Source::dense) {
      const T* source = reinterpret_cast<const T*>(link.data + offset);
      ((values_[j] = function(values_[j], hn::LoadU(tag<T>, source + (j * lanes<T>)))), ...);
    } else if (may_be_complex && link.source == Source::dense_real) {
      const T* source = reinterpret_cast<const T*>(link.data + (offset / 2));
      ((values_[j] = function(values_[j], load_real(source + (j * lanes<T> / 2)))), ...);
    } else {
      const T* source = reinterpret_cast<const T*>(link.data);
      const V other =
          link.source == Source::uniform ? hn::LoadU(tag<T>, source) : load_real(source);
      ((values_[j] = function(values_[j], other)), ...);
    }
  }

  HWY_INLINE void follow(const Link& link, std::int64_t offset) {
    switch (link.action) {
      case Action::load:
        return combine<replacement>(link, offset);
      case Action::store:
        return (hn::StoreU(values_[j], tag<T>, target(link, offset) + (j * lanes<T>)), ...);
      case Action::stream:
        return (hn::Stream(values_[j], tag<T>, target(link, offset) + (j * lanes<T>)), ...);
      case Action::prefetch:
        HWY_UNROLL(8)
        for (std::int64_t line = 0; line < bytes; line += 64) {
          hwy::Prefetch(link.data + offset + line);
        }
        return;
      case Action::add:
        return combine<sum<V> >(link, offset);
      case Action::subtract:
        return combine<difference>(link, offset);
      case Action::subtract_from:
        return combine<reversed_difference>(link, offset);
      case Action::multiply:
        return combine<product, false>(link, offset);
      case Action::multiply_complex:
        return combine<complex_product<V> >(link, offset);
      case Action::divide:
        return combine<quotient, false>(link, offset);
      case Action::divide_into:
        return combine<reversed_quotient, false>(link, offset);
      case Action::negate:
        ((values_[j] = hn::Neg(values_[j])), ...);
        return;
      case Action::conjugate:
        ((values_[j] = hn::OddEven(hn::Neg(values_[j]), values_[j])), ...);
        return;
    }
  }

  std::array<V, sizeof...(j)> values_{};
};

void add_chains(Kernels& kernels) {
  kernels.chain(float32) = {Strip<float>::run, Strip<float>::bytes, hwy::FlushStream};
  kernels.chain(float64) = {Strip<double>::run, Strip<double>::bytes, hwy::FlushStream};
}

#endif

}  // namespace tenon::cpu::map::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::cpu::map {

HWY_EXPORT(add_chains);

void add_vector_chains(Kernels& kernels, const Isa& isa) {
  TENON_FOR_ISA(add_chains, isa)(kernels);
}

}  // namespace tenon::cpu::map
#endif
