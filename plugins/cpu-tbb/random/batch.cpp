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

// ---- Philox4x32-10 ----

/// Each lane holds one 32-bit word in its low half. The high half is of no account.
using Words = Vector<std::uint64_t>;

HWY_INLINE Words splat(std::uint64_t value) { return hn::Set(tag<std::uint64_t>, value); }
HWY_INLINE Words high(Words pair) { return hn::ShiftRight<32>(pair); }
HWY_INLINE Words join(Words first, Words second) {
  return hn::Or(hn::And(first, splat(0xFFFF'FFFFU)), hn::ShiftLeft<32>(second));
}

HWY_INLINE Words multiply(Words word, std::uint32_t factor) {
  return hn::MulEven(hn::BitCast(tag<std::uint32_t>, word), hn::Set(tag<std::uint32_t>, factor));
}

/// One block in each lane.
struct Philox {
  HWY_INLINE Philox(Words position, Words nonce, Words key)
      : w0(position), w1(high(position)), w2(nonce), w3(high(nonce)), key0(key), key1(high(key)) {}

  HWY_INLINE void round() {
    const Words first = multiply(w0, 0xD251'1F53U);
    const Words second = multiply(w2, 0xCD9E'8D57U);
    w0 = hn::Xor(high(second), hn::Xor(w1, key0));
    w1 = second;
    w2 = hn::Xor(high(first), hn::Xor(w3, key1));
    w3 = first;
    key0 = key0 + splat(0x9E37'79B9U);
    key1 = key1 + splat(0xBB67'AE85U);
  }

  HWY_INLINE void store(std::uint64_t* out) const {
    hn::StoreInterleaved2(join(w0, w1), join(w2, w3), tag<std::uint64_t>, out);
  }

  Words w0;
  Words w1;
  Words w2;
  Words w3;
  Words key0;
  Words key1;
};

template <bool consecutive>
HWY_NOINLINE void write_blocks(const Batch& batch, std::uint64_t* HWY_RESTRICT out) {
  constexpr auto wide = tag<std::uint64_t>;
  constexpr std::int64_t width = lanes<std::uint64_t>;
  static_assert(Batch::group % (2 * width) == 0);
  const Words first_positions = hn::Iota(wide, 0) + splat(batch.positions[0]);
  const Words nonce = splat(batch.nonces[0]);
  const Words key = splat(batch.keys[0]);
  const auto start = [&](std::int64_t i) HWY_ATTR {
    return consecutive ? Philox(first_positions + splat(i), nonce, key)
                       : Philox(hn::Load(wide, &batch.positions[i]),
                                hn::Load(wide, &batch.nonces[i]), hn::Load(wide, &batch.keys[i]));
  };
  // Two at once, since each round must wait for the one before.
  for (std::int64_t i = 0, size = batch.size; i < size; i += 2 * width) {
    Philox first = start(i);
    Philox second = start(i + width);
#pragma GCC unroll 10
    for (int round = 0; round < 10; ++round) {
      first.round();
      second.round();
    }
    first.store(out + (2 * i));
    second.store(out + (2 * (i + width)));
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

/// The sum of coefficient(k) x^k for k in [first, end).
template <class T, double (*coefficient)(int), int first, int end>
HWY_INLINE Vector<T> series(Vector<T> x) {
  constexpr auto constant = static_cast<T>(coefficient(first));
  if constexpr (first + 1 == end) {
    return hn::Set(tag<T>, constant);
  } else {
    return hn::MulAdd(series<T, coefficient, first + 1, end>(x), x, hn::Set(tag<T>, constant));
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

/// sqrt(-2 log(x)) for x in (0, 1].
template <class T>
HWY_INLINE Vector<T> radius(Vector<T> x) {
  // x = m / 2^e, with m within a factor sqrt(2) of 1. Then -log(m) = 2 atanh((1 - m) / (1 + m)).
  constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;
  constexpr T whole_numbers = 1 / std::numeric_limits<T>::epsilon();
  const auto bits = hn::BitCast(tag<Bits<T>>, x);
  const auto e = hn::ShiftRight<fraction_bits>(bits_of(std::numbers::sqrt2_v<T>) - bits);
  const auto m = hn::BitCast(tag<T>, bits + hn::ShiftLeft<fraction_bits>(e));
  const auto exponent =
      hn::BitCast(tag<T>, hn::Or(e, bits_of(whole_numbers))) - hn::Set(tag<T>, whole_numbers);
  const auto one = hn::Set(tag<T>, 1);
  const auto s = (one - m) / (one + m);
  const auto near_one = s * series < T, atanh_term, 0, sizeof(T) == 8 ? 10 : 5 > (s * s);
  return hn::Sqrt(hn::MulAdd(exponent, hn::Set(tag<T>, 2 * std::numbers::ln2_v<T>), near_one));
}

/// Turns the point (r, 0) by `turns` in [0, 1), and stores its two coordinates.
template <class T>
HWY_INLINE void store_turned(Vector<T> r, Vector<T> turns, T* out) {
  // Adding this rounds to whole quarter turns, and leaves their number in the lowest bits.
  const auto rounder = hn::Set(tag<T>, 1 / std::numeric_limits<T>::epsilon());
  const auto quarters = turns * hn::Set(tag<T>, 4);
  const auto rounded = quarters + rounder;
  const auto rest = quarters - (rounded - rounder);
  const auto square = rest * rest;
  const auto x = r * series < T, cosine_term, 0, sizeof(T) == 8 ? 9 : 5 > (square);
  const auto y = r * rest * series < T, sine_term, 0, sizeof(T) == 8 ? 8 : 5 > (square);

  constexpr auto integers = tag<Bits<T>>;
  const auto quadrant = hn::BitCast(integers, rounded);
  const auto odd = hn::RebindMask(tag<T>, hn::TestBit(quadrant, hn::Set(integers, 1)));
  const auto half_turn = hn::And(hn::BitCast(tag<T>, hn::ShiftLeft<(8 * sizeof(T)) - 2>(quadrant)),
                                 hn::SignBit(tag<T>));
  hn::StoreInterleaved2(hn::Xor(hn::IfThenElse(odd, hn::Neg(y), x), half_turn),
                        hn::Xor(hn::IfThenElse(odd, x, y), half_turn), tag<T>, out);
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
  alignas(64) std::array<T, Batch::capacity * per_block / 2> radii;
  alignas(64) std::array<T, Batch::capacity * per_block / 2> turns;
  for (std::int64_t i = 0; i < count / 2; i += lanes<T>) {
    Vector<T> u;
    Vector<T> v;
    hn::LoadInterleaved2(tag<T>, numbers + (2 * i), u, v);
    hn::Store(radius<T>(hn::Set(tag<T>, 1) - uniform(u)), tag<T>, &radii[i]);
    hn::Store(uniform(v), tag<T>, &turns[i]);
  }
  for (std::int64_t i = 0; i < count / 2; i += lanes<T>) {
    store_turned(hn::Load(tag<T>, &radii[i]), hn::Load(tag<T>, &turns[i]), numbers + (2 * i));
  }
}

void generate_batch(const Batch& batch, DType dtype, bool normal, void* numbers) {
  if (batch.consecutive) {
    write_blocks<true>(batch, static_cast<std::uint64_t*>(numbers));
  } else {
    write_blocks<false>(batch, static_cast<std::uint64_t*>(numbers));
  }
  if (dtype == float32) {
    shape(static_cast<float*>(numbers), batch.size, normal);
  } else if (dtype == float64) {
    shape(static_cast<double*>(numbers), batch.size, normal);
  }
}

}  // namespace tenon::cpu::random::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::cpu::random {

HWY_EXPORT(generate_batch);

void generate(const Isa& isa, const Batch& batch, DType dtype, bool normal, void* numbers) {
  TENON_FOR_ISA(generate_batch, isa)(batch, dtype, normal, numbers);
}

}  // namespace tenon::cpu::random
#endif
