// Loops over whole stretches, for instruction sets whose vectors hold more than a chunk of bytes.
// Highway includes this once for each instruction set, which the toggling guard allows.
#if defined(TENON_MAP_STRETCHES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_MAP_STRETCHES_INL
#undef TENON_MAP_STRETCHES_INL
#else
#define TENON_MAP_STRETCHES_INL
#endif

#include "map/kernels/loops-inl.hpp"

#undef TENON_STRETCHES
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
#define TENON_STRETCHES

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::map::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Makes a stretch of a uniform chunk, with stores as wide as the loads that will follow.
HWY_NOINLINE inline void repeat(std::byte* target, const void* uniform, std::int64_t size) {
  const hn::ScalableTag<std::uint8_t> bytes;
  constexpr auto lanes = static_cast<std::int64_t>(hn::MaxLanes(bytes));
  const auto pattern = hn::LoadDup128(bytes, static_cast<const std::uint8_t*>(uniform));
  for (std::int64_t i = 0; i < stretch * size; i += lanes) {
    hn::Store(pattern, bytes, reinterpret_cast<std::uint8_t*>(target + i));
  }
}

/// An operand whose uniform form is a whole stretch.
template <class T>
class Stretched {
 public:
  explicit Stretched(const Operand& operand) : operand_(operand) {
    if (operand.mask == Operand::uniform) {
      repeat(copies_.data(), operand.data, sizeof(T));
      operand_.data = copies_.data();
    }
  }

  [[nodiscard]] const T* at(std::int64_t i) const { return operand_.at<T>(i); }

 private:
  Operand operand_;
  alignas(64) std::array<std::byte, stretch * sizeof(T)> copies_;
};

/// Like `by_chunks`, where the operands or results are too narrow for a chunk to fill a vector.
template <class Formula, class T>
HWY_FLATTEN void by_stretches(void* result, const Operand* operands, std::int64_t count) {
  const Stretched<T> first(operands[0]);
  const Stretched<T> last(is_unary<Formula, T> ? Operand{operands[0].data} : operands[1]);
  for (std::int64_t i = 0; i < count; i += stretch) {
    const T* x = first.at(i);
    const T* y = last.at(i);
    auto* out = static_cast<ResultOf<Formula, T>*>(result) + i;
    TENON_VECTOR_LOOP
    for (int j = 0; j < stretch; ++j) {
      out[j] = evaluate<Formula>(x, y, j);
    }
  }
}

template <class T, class Formula>
void add_by_stretches(Kernels& kernels, tenon_op op, Formula /*formula*/) {
  kernels.operation(op, dtype_of<T>).by_stretches = by_stretches<Formula, formula::Stored<T>>;
  kernels.operation(op, dtype_of<T>).cost = cheap;
}

}  // namespace tenon::cpu::map::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
#endif
