#include "random/batch.hpp"

#include <limits>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "random/batch.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::random::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
inline constexpr hn::ScalableTag<T> tag;
template <class T>
inline constexpr std::int64_t lanes = hn::MaxLanes(tag<T>);
template <class T>
using Vector = hn::Vec<hn::ScalableTag<T>>;

/// Each step waits for the one before, so as many vectors as the registers hold take turns.
inline constexpr int abreast = HWY_TARGET == HWY_AVX3 ? 4 : 2;
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares k
#define TENON_EACH(k) _Pragma("GCC unroll 4") for (int k = 0; k < abreast; ++k)

// ---- Philox4x32-10 ----

/// Each lane holds one 32-bit word in its low half. The high half is of no account.
using Words = Vector<std::uint64_t>;

HWY_INLINE Words splat(std::uint64_t value) { return hn::Set(tag<std::uint64_t>, value); }

HWY_INLINE Words high(Words pair) {
#if HWY_ARCH_X86 && HWY_TARGET != HWY_SCALAR
  // More of the processor's ports shuffle than shift.
  return hn::BitCast(tag<std::uint64_t>, hn::Shuffle2301(hn::BitCast(tag<std::uint32_t>, pair)));
#else
  return hn::ShiftRight<32>(pair);
#endif
}

HWY_INLINE Words join(Words first, Words second) {
  return hn::OrAnd(hn::ShiftLeft<32>(second), first, splat(0xFFFF'FFFFU));
}

HWY_INLINE Words multiply(Words word, std::uint32_t factor) {
  return hn::MulEven(hn::BitCast(tag<std::uint32_t>, word), hn::Set(tag<std::uint32_t>, factor));
}

/// A round's key.
struct Key {
  Words first;
  Words second;

  HWY_INLINE static Key of(Words pair) { return {pair, high(pair)}; }
  HWY_INLINE Key next() const {
    return {first + splat(0x9E37'79B9U), second + splat(0xBB67'AE85U)};
  }
};

/// One block in each lane.
struct Philox {
  HWY_INLINE static Philox of(Words position, Words nonce) {
    return {position, high(position), nonce, high(nonce)};
  }

  HWY_INLINE void round(const Key& key) {
    const Words first = multiply(w0, 0xD251'1F53U);
    const Words second = multiply(w2, 0xCD9E'8D57U);
    w0 = hn::Xor3(high(second), w1, key.first);
    w1 = second;
    w2 = hn::Xor3(high(first), w3, key.second);
    w3 = first;
  }

  HWY_INLINE void store(std::uint64_t* out) const {
    hn::StoreInterleaved2(join(w0, w1), join(w2, w3), tag<std::uint64_t>, out);
  }

  Words w0;
  Words w1;
  Words w2;
  Words w3;
};

template <bool consecutive>
HWY_NOINLINE void write_blocks(const Batch& batch, std::uint64_t* HWY_RESTRICT out) {
  constexpr auto wide = tag<std::uint64_t>;
  constexpr std::int64_t width = lanes<std::uint64_t>;
  static_assert(Batch::group % (abreast * width) == 0);
  const Words first_positions = hn::Iota(wide, 0) + splat(batch.positions[0]);
  const Words nonce = splat(batch.nonces[0]);
  constexpr int rounds = 10;
  Key shared_keys[rounds];
  shared_keys[0] = Key::of(splat(batch.keys[0]));
#pragma GCC unroll 1
  for (int round = 1; consecutive && round < rounds; ++round) {
    shared_keys[round] = shared_keys[round - 1].next();
  }
  for (std::int64_t i = 0, size = batch.size; i < size; i += abreast * width) {
    Philox blocks[abreast];
    Key keys[abreast];
    TENON_EACH(k) {
      const std::int64_t at = i + (k * width);
      if constexpr (consecutive) {
        blocks[k] = Philox::of(first_positions + splat(at), nonce);
      } else {
        blocks[k] =
            Philox::of(hn::Load(wide, &batch.positions[at]), hn::Load(wide, &batch.nonces[at]));
        keys[k] = Key::of(hn::Load(wide, &batch.keys[at]));
      }
    }
#pragma GCC unroll 10
    for (const Key& shared : shared_keys) {
      TENON_EACH(k) {
        if constexpr (consecutive) {
          blocks[k].round(shared);
        } else {
          blocks[k].round(keys[k]);
          keys[k] = keys[k].next();
        }
      }
    }
    TENON_EACH(k) { blocks[k].store(out + (2 * (i + (k * width)))); }
  }
}

// ---- Integers ----

/// Replaces each block by floor(its 128 bits * range / 2^128), and closes the gaps.
HWY_NOINLINE void scale(std::uint64_t* numbers, std::int64_t count, std::uint64_t range) {
  if (range != 0 && range <= std::numeric_limits<std::uint32_t>::max()) {
    const auto factor = static_cast<std::uint32_t>(range);
    for (std::int64_t i = 0; i < count; i += lanes<std::uint64_t>) {
      Words first;
      Words second;
      hn::LoadInterleaved2(tag<std::uint64_t>, numbers + (2 * i), first, second);
      Words carry = hn::ShiftRight<32>(multiply(first, factor));
      carry = hn::ShiftRight<32>(multiply(high(first), factor) + carry);
      carry = hn::ShiftRight<32>(multiply(second, factor) + carry);
      carry = hn::ShiftRight<32>(multiply(high(second), factor) + carry);
      hn::StoreU(carry, tag<std::uint64_t>, numbers + i);
    }
    return;
  }
  using Wide = __uint128_t;
  for (std::int64_t i = 0; i < count; ++i) {
    const std::uint64_t upper = numbers[(2 * i) + 1];
    const Wide product = (Wide{upper} * range) + ((Wide{numbers[2 * i]} * range) >> 64U);
    numbers[i] = range == 0 ? upper : static_cast<std::uint64_t>(product >> 64U);
  }
}

// ---- Uniforms and normals ----

template <class T>
using Bits = hwy::MakeUnsigned<T>;

template <class T>
HWY_INLINE Vector<Bits<T>> bits_of(T value) {
  return hn::BitCast(tag<Bits<T>>, hn::Set(tag<T>, value));
}

/// The uniforms for vectors of random bits, which were loaded as floats.
HWY_INLINE Vector<double> uniform(Vector<double> raw) {
  const auto fraction = hn::ShiftRight<12>(hn::BitCast(tag<std::uint64_t>, raw));
  return hn::BitCast(tag<double>, hn::Or(fraction, bits_of(1.0))) - hn::Set(tag<double>, 1);
}

HWY_INLINE Vector<float> uniform(Vector<float> raw) {
  const auto whole = hn::ShiftRight<8>(hn::BitCast(tag<std::uint32_t>, raw));
  return hn::ConvertTo(tag<float>, hn::BitCast(tag<std::int32_t>, whole)) *
         hn::Set(tag<float>, 0x1p-24F);
}

template <class T>
using Several = Vector<T>[abreast];

/// The sums of coefficient(k) x^k for k in [first, end).
template <class T, double (*coefficient)(int), int end, int first = 0>
HWY_INLINE void series(const Several<T>& x, Several<T>& sums) {
  constexpr auto constant = static_cast<T>(coefficient(first));
  if constexpr (first + 1 == end) {
#pragma GCC unroll 4
    for (Vector<T>& sum : sums) {
      sum = hn::Set(tag<T>, constant);
    }
  } else {
    series<T, coefficient, end, first + 1>(x, sums);
    TENON_EACH(k) { sums[k] = hn::MulAdd(sums[k], x[k], hn::Set(tag<T>, constant)); }
  }
}

/// (pi / 2)^n / n!, with the sign that it has in the series of the sine or the cosine.
constexpr double quarter_turn_term(int n) {
  long double term = n % 4 < 2 ? 1 : -1;
  for (int k = 1; k <= n; ++k) {
    term *= std::numbers::pi_v<long double> / 2 / k;
  }
  return static_cast<double>(term);
}

constexpr double sine_term(int k) { return quarter_turn_term((2 * k) + 1); }
constexpr double cosine_term(int k) { return quarter_turn_term(2 * k); }
constexpr double atanh_term(int k) { return 4.0 / ((2 * k) + 1); }

/// Swaps the odd lanes of x with the even lanes of y. That parts the members of pairs, or joins
/// them again.
template <class T>
HWY_INLINE void exchange(Vector<T>& x, Vector<T>& y) {
  if constexpr (lanes<T> > 1) {
    const Vector<T> evens = OddEven(DupEven(y), x);
    y = OddEven(y, DupOdd(x));
    x = evens;
  }
}

/// The first step of Box and Muller's method, from two vectors of bits to a radius's logarithm in
/// two parts and a fraction of a turn.
template <class T>
HWY_INLINE void part(const T* bits, T* exponents, T* ratios, T* turns) {
  Vector<T> u = hn::LoadU(tag<T>, bits);
  Vector<T> v = hn::LoadU(tag<T>, bits + lanes<T>);
  exchange<T>(u, v);
  // 1 - u = m / 2^e, with m within a factor sqrt(2) of 1. Then -log(m) = 2 atanh((1 - m) / (1 +
  // m)).
  constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;
  constexpr T whole_numbers = 1 / std::numeric_limits<T>::epsilon();
  const auto one = hn::Set(tag<T>, 1);
  const auto x = hn::BitCast(tag<Bits<T>>, one - uniform(u));
  const auto e = hn::ShiftRight<fraction_bits>(bits_of(std::numbers::sqrt2_v<T>) - x);
  const auto m = hn::BitCast(tag<T>, x + hn::ShiftLeft<fraction_bits>(e));
  hn::Store(hn::BitCast(tag<T>, hn::Or(e, bits_of(whole_numbers))) - hn::Set(tag<T>, whole_numbers),
            tag<T>, exponents);
  hn::Store((one - m) / (one + m), tag<T>, ratios);
  hn::Store(uniform(v), tag<T>, turns);
}

/// sqrt(-2 log(1 - u)).
template <class T>
HWY_INLINE void find_radii(const T* exponents, const T* ratios, Several<T>& radii) {
  Several<T> s;
  Several<T> squares;
  TENON_EACH(k) {
    s[k] = hn::Load(tag<T>, ratios + (k * lanes<T>));
    squares[k] = s[k] * s[k];
  }
  series<T, atanh_term, sizeof(T) == 8 ? 10 : 5>(squares, radii);
  TENON_EACH(k) {
    radii[k] = hn::Sqrt(hn::MulAdd(hn::Load(tag<T>, exponents + (k * lanes<T>)),
                                   hn::Set(tag<T>, 2 * std::numbers::ln2_v<T>), s[k] * radii[k]));
  }
}

/// Turns the points (r, 0) by `turns` in [0, 1), and stores their coordinates.
template <class T>
HWY_INLINE void store_turned(const Several<T>& r, const T* turns, T* out) {
  // Adding this rounds to whole quarter turns, and leaves their number in the lowest bits.
  const auto rounder = hn::Set(tag<T>, 1 / std::numeric_limits<T>::epsilon());
  Several<T> rounded;
  Several<T> rests;
  Several<T> squares;
  TENON_EACH(k) {
    const auto quarters = hn::Load(tag<T>, turns + (k * lanes<T>)) * hn::Set(tag<T>, 4);
    rounded[k] = quarters + rounder;
    rests[k] = quarters - (rounded[k] - rounder);
    squares[k] = rests[k] * rests[k];
  }
  Several<T> cosines;
  Several<T> sines;
  series<T, cosine_term, sizeof(T) == 8 ? 9 : 5>(squares, cosines);
  series<T, sine_term, sizeof(T) == 8 ? 8 : 5>(squares, sines);
  TENON_EACH(k) {
    const auto x = r[k] * cosines[k];
    const auto y = r[k] * rests[k] * sines[k];
    constexpr auto integers = tag<Bits<T>>;
    const auto quadrant = hn::BitCast(integers, rounded[k]);
    const auto odd = hn::RebindMask(tag<T>, hn::TestBit(quadrant, hn::Set(integers, 1)));
    const auto half_turn = hn::And(
        hn::BitCast(tag<T>, hn::ShiftLeft<(8 * sizeof(T)) - 2>(quadrant)), hn::SignBit(tag<T>));
    Vector<T> first = hn::Xor(hn::IfThenElse(odd, hn::Neg(y), x), half_turn);
    Vector<T> second = hn::Xor(hn::IfThenElse(odd, x, y), half_turn);
    exchange<T>(first, second);
    hn::StoreU(first, tag<T>, out + (2 * k * lanes<T>));
    hn::StoreU(second, tag<T>, out + (((2 * k) + 1) * lanes<T>));
  }
}

/// Replaces random bits by uniforms, or by Box and Muller's normals.
template <class T>
HWY_NOINLINE void shape(T* numbers, std::int64_t block_count, bool normal) {
  constexpr std::int64_t per_block = block_bytes / sizeof(T);
  const std::int64_t count = block_count * per_block;
  if (!normal) {
    for (std::int64_t i = 0; i < count; i += lanes<T>) {
      hn::StoreU(uniform(hn::LoadU(tag<T>, numbers + i)), tag<T>, numbers + i);
    }
    return;
  }
  // In two passes, the processor sees far enough ahead to overlap the long chains of each.
  constexpr std::int64_t step = abreast * lanes<T>;
  const std::int64_t pairs = ((count / 2) + step - 1) / step * step;
  alignas(64) std::array<T, Batch::capacity * per_block / 2> exponents;
  alignas(64) std::array<T, Batch::capacity * per_block / 2> ratios;
  alignas(64) std::array<T, Batch::capacity * per_block / 2> turns;
  for (std::int64_t i = 0; i < pairs; i += lanes<T>) {
    part(numbers + (2 * i), &exponents[i], &ratios[i], &turns[i]);
  }
  for (std::int64_t i = 0; i < pairs; i += step) {
    Several<T> radii;
    find_radii(&exponents[i], &ratios[i], radii);
    store_turned(radii, &turns[i], numbers + (2 * i));
  }
}

void generate_batch(const Batch& batch, const Distribution& wanted, void* numbers) {
  if (batch.consecutive) {
    write_blocks<true>(batch, static_cast<std::uint64_t*>(numbers));
  } else {
    write_blocks<false>(batch, static_cast<std::uint64_t*>(numbers));
  }
  if (wanted.dtype == float32) {
    shape(static_cast<float*>(numbers), batch.size, wanted.normal);
  } else if (wanted.dtype == float64) {
    shape(static_cast<double*>(numbers), batch.size, wanted.normal);
  } else {
    scale(static_cast<std::uint64_t*>(numbers), batch.size, wanted.range);
  }
}

}  // namespace tenon::cpu::random::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::cpu::random {

HWY_EXPORT(generate_batch);

void generate(const Isa& isa, const Batch& batch, const Distribution& wanted, void* numbers) {
  TENON_FOR_ISA(generate_batch, isa)(batch, wanted, numbers);
}

}  // namespace tenon::cpu::random
#endif
