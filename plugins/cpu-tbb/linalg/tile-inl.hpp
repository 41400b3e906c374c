// A tile of a product's sums, in registers. Compiled once per target.
#if defined(TENON_LINALG_TILE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TENON_LINALG_TILE_INL
#undef TENON_LINALG_TILE_INL
#else
#define TENON_LINALG_TILE_INL
#endif

#include "linalg/gemm_call.hpp"
#include "linalg/number-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::linalg::HWY_NAMESPACE {

/// Where a tile's rows start. Those past `count` repeat the last, so a short tile needs no kernel
/// of its own.
template <int rows>
struct RowOffsets {
  HWY_INLINE explicit RowOffsets(int64_t stride, int64_t count = rows) {
    at[0] = 0;
#pragma GCC unroll 8
    for (int row = 1; row < rows; ++row) {
      at[row] = at[row - 1] + (row < count ? stride : 0);
    }
  }

  int64_t at[rows];
};

/// `rows` rows of `vectors` vectors, which start `step` lanes apart. They may overlap, and so fit a
/// width that is no multiple of a vector's. a has elements of type A, and b is read as real.
/// A `partial` tile has one vector, of which only `step` lanes exist in memory.
template <class A, class D, int rows, int vectors, bool partial = false>
class Tile {
 public:
  HWY_INLINE explicit Tile(int64_t step = lane_count<D>) : step_(step) {
#pragma GCC unroll 32
    for (auto& sum : sums_) {
      sum = zero<A>(D{});
    }
  }

  /// Adds the product of a column of a and a contiguous row of b. If `elementwise`, each element of
  /// that column starts a contiguous row too.
  template <bool elementwise = false>
  HWY_INLINE void add(const A* a, const RowOffsets<rows>& a_rows, const Part<A>* b) {
    Number<D, false> b_row[vectors];
#pragma GCC unroll 8
    for (int vector = 0; vector < vectors; ++vector) {
      b_row[vector] = get(b + (vector * step_));
    }
#pragma GCC unroll 8
    for (int row = 0; row < rows; ++row) {
      const A* a_row = a + a_rows.at[row];
#pragma GCC unroll 8
      for (int vector = 0; vector < vectors; ++vector) {
        const auto factor = elementwise ? get(a_row + (vector * step_)) : broadcast(D{}, a_row);
        add_product(sums_[(row * vectors) + vector], factor, b_row[vector]);
      }
    }
  }

  HWY_INLINE void add(const Tile& other) {
#pragma GCC unroll 32
    for (int index = 0; index < count; ++index) {
      sums_[index] = plus(sums_[index], other.sums_[index]);
    }
  }

  /// A real C for a complex A means that both b and c hold the parts of complex numbers in turn.
  /// Then a `turn` of -1 conjugates a.
  template <class C>
  HWY_INLINE void write(C* c, const RowOffsets<rows>& c_rows, Update update,
                        Part<A> turn = 1) const {
    const auto place = [&](int index) __attribute__((always_inline)) {
      return c + c_rows.at[index / vectors] + (index % vectors * step_);
    };
    NumberOf<C, D> values[count];
#pragma GCC unroll 32
    for (int index = 0; index < count; ++index) {
      values[index] = value<C>(index, turn);
    }
    // Every load comes before any store, since places may repeat.
    if (update != Update::assign) {
      const Number<D, false> sign{hn::Set(D{}, update == Update::add ? 1 : -1), hn::Zero(D{})};
#pragma GCC unroll 32
      for (int index = 0; index < count; ++index) {
        auto old = get(place(index));
        add_product(old, sign, values[index]);
        values[index] = old;
      }
    }
#pragma GCC unroll 32
    for (int index = 0; index < count; ++index) {
      if constexpr (partial) {
        hn::BlendedStore(values[index].real, hn::FirstN(D{}, step_), D{}, place(index));
      } else {
        store(D{}, values[index], place(index));
      }
    }
  }

 private:
  static constexpr int count = rows * vectors;

  template <class T>
  [[nodiscard]] HWY_INLINE NumberOf<T, D> get(const T* source) const {
    if constexpr (partial && !is_complex_v<T>) {
      return {hn::MaskedLoad(hn::FirstN(D{}, step_), D{}, source), hn::Zero(D{})};
    } else {
      return load(D{}, source);
    }
  }

  template <class C>
  [[nodiscard]] HWY_INLINE NumberOf<C, D> value(int index, Part<A> turn) const {
    if constexpr (std::is_same_v<A, C>) {
      return sums_[index];
    } else if constexpr (lane_count<D> > 1) {
      return {joined(sums_[index], turn), hn::Zero(D{})};
    } else {
      // With one lane, the other part is the next vector or the one before.
      const auto sign = hn::Set(D{}, index % 2 == 0 ? -turn : turn);
      return {hn::MulAdd(sums_[(index ^ 1) % count].imag, sign, sums_[index].real), hn::Zero(D{})};
    }
  }

  int64_t step_;
  NumberOf<A, D> sums_[count];
};

}  // namespace tenon::cpu::linalg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
