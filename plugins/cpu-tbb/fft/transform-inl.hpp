// The mixed-radix transform of a tile. Included once for each instruction set.
#if defined(TENON_FFT_TRANSFORM_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_FFT_TRANSFORM_INL
#undef TENON_FFT_TRANSFORM_INL
#else
#define TENON_FFT_TRANSFORM_INL
#endif

#include "fft/butterflies-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::fourier::HWY_NAMESPACE {

/// A block of this size goes through all of its stages while it is in the first-level cache.
inline constexpr std::int64_t block_bytes = 16384;

/// Elements [begin, end) of a transform's output.
template <class T>
struct Block {
  const Stages<T>& plan;
  bool real;
  const T* in;
  T* out;
  std::int64_t begin;
  std::int64_t end;
};

/// The first stage reads the input in digit-reversed order, so that the others work in place.
template <int radix, Source source, class T>
HWY_INLINE void first_stage(const Stage<T>& stage, const Block<T>& block) {
  constexpr std::int64_t element = source == Source::real ? lanes<T> : pack_size<T>;
  const int count = radix == any_radix ? stage.radix : radix;
  const std::complex<T>* roots = stage.roots.data();
  const std::int64_t stride = static_cast<std::int64_t>(block.plan.starts.size()) * element;
  const std::int64_t* start = block.plan.starts.data() + (block.begin / count);
  const T* in = block.in;
  T* const end = block.out + (block.end * pack_size<T>);
  for (T* out = block.out + (block.begin * pack_size<T>); out < end; out += count * pack_size<T>) {
    const Operands<T, source> operands{in + (*start++ * element), stride, nullptr};
    butterfly<radix>(operands, roots, count, Results<T>{out, pack_size<T>});
  }
}

/// Fills the gaps that `later_stage` leaves in the first half of a real line's spectrum.
template <class T>
HWY_NOINLINE void mirror(T* bins, std::int64_t span, std::int64_t length) {
  for (std::int64_t row = 0; row + span <= length / 2; row += span) {
    for (std::int64_t k = row + (span / 2) + 1; k < row + span; ++k) {
      store_pack(conjugate(load_pack(bins + ((length - k) * pack_size<T>))),
                 bins + (k * pack_size<T>));
    }
  }
}

/// Real lines need half of the butterflies, since the others give the conjugates.
template <int radix, class T>
HWY_INLINE void later_stage(const Stage<T>& stage, const Block<T>& block) {
  const int count = radix == any_radix ? stage.radix : radix;
  const std::complex<T>* roots = stage.roots.data();
  const std::int64_t stride = stage.span * pack_size<T>;
  const std::int64_t needed = (block.real ? (stage.span / 2) + 1 : stage.span) * pack_size<T>;
  T* const end = block.out + (block.end * pack_size<T>);
  for (T* bins = block.out + (block.begin * pack_size<T>); bins < end; bins += count * stride) {
    butterfly<radix>(Operands<T, Source::plain>{bins, stride, nullptr}, roots, count,
                     Results<T>{bins, stride});
    const std::complex<T>* twiddles = stage.twiddles.data();
    for (T* bin = bins + pack_size<T>; bin < bins + needed; bin += pack_size<T>) {
      twiddles += count - 1;
      butterfly<radix>(Operands<T, Source::twiddled>{bin, stride, twiddles}, roots, count,
                       Results<T>{bin, stride});
    }
    if (block.real) {
      mirror(bins, stage.span, stage.span * count);
    }
  }
}

template <int radix, class T>
HWY_NOINLINE void run_radix(const Stage<T>& stage, const Block<T>& block) {
  if constexpr (radix == leading_radix) {
    first_stage<radix, Source::plain>(stage, block);
  } else if (stage.span > 1) {
    later_stage<radix>(stage, block);
  } else if (!block.real) {
    first_stage<radix, Source::plain>(stage, block);
  } else if constexpr (radix == any_radix || radix % 2 == 1) {
    first_stage<radix, Source::real>(stage, block);
  }
}

template <class T>
void run_stage(const Stage<T>& stage, const Block<T>& block) {
  switch (stage.radix) {
    case 2:
      return run_radix<2>(stage, block);
    case 3:
      return run_radix<3>(stage, block);
    case 4:
      return run_radix<4>(stage, block);
    case 5:
      return run_radix<5>(stage, block);
    case 7:
      return run_radix<7>(stage, block);
    case 8:
      return run_radix<8>(stage, block);
    case leading_radix:
      return run_radix<leading_radix>(stage, block);
    default:
      return run_radix<any_radix>(stage, block);
  }
}

/// Takes a block through the stages up to `last`, depth first.
template <class T>
void run_stages(const Stage<T>* last, const Block<T>& block) {
  const Stage<T>* first = block.plan.stages.data();
  const std::int64_t bytes = (block.end - block.begin) * pack_size<T> * std::int64_t{sizeof(T)};
  if (last == first || bytes <= block_bytes) {
    for (const Stage<T>* stage = first; stage < last; ++stage) {
      run_stage(*stage, block);
    }
  } else {
    Block<T> part = block;
    for (; part.begin < block.end; part.begin = part.end) {
      part.end = part.begin + last->span;
      run_stages(last - 1, part);
    }
  }
  run_stage(*last, block);
}

template <class T>
void transform(const Stages<T>& plan, bool real, const T* in, T* out) {
  run_stages(&plan.stages.back(), Block<T>{plan, real, in, out, 0, plan.length});
}

}  // namespace tenon::cpu::fourier::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
