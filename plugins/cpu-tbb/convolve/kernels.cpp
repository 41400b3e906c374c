#include "convolve/kernels.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "convolve/kernels.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tenon::cpu::convolution::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
class Loops {
 public:
  static Kernels<T> table() { return {transfer, combine, correlate, slide}; }

 private:
  using D = hn::ScalableTag<T>;
  using V = hn::Vec<D>;
  static constexpr int64_t lanes = hn::MaxLanes(D{});
  // Highway's scalar target claims safe masks, but reads its one lane whatever the mask.
  static constexpr bool has_masks = !HWY_MEM_OPS_MIGHT_FAULT && lanes > 1;
  // A tile of sums fills 12 of 16 registers, or 24 of 32.
  static constexpr bool has_32_registers = HWY_TARGET == HWY_AVX3 || HWY_ARCH_ARM_A64;
  static constexpr int combined_filters = has_32_registers ? 6 : 3;
  static constexpr int combined_vectors = 4;
  static constexpr int correlated_filters = has_32_registers ? 4 : 3;
  static constexpr int correlated_terms = has_32_registers ? 6 : 4;

  static HWY_INLINE auto lanes_before(int64_t end) {
    return hn::FirstN(D{}, std::clamp<int64_t>(end, 0, lanes));
  }

  static void transfer(const T* source, T* target, const Transfer& copy) {
    const auto [planes, rows, run] = copy.extents;
    const bool is_contiguous = run.source_step == 1 && run.target_step == 1;
    if (has_masks && is_contiguous && run.count <= 4 * lanes) {
      for (int64_t start = 0; start < run.count; start += lanes) {
        transfer_vectors(source + copy.source + start, target + copy.target + start, copy, start);
      }
      return;
    }
    for (int64_t plane = 0; plane < planes.count; ++plane) {
      for (int64_t row = 0; row < rows.count; ++row) {
        const int64_t from = copy.source + (plane * planes.source_step) + (row * rows.source_step);
        T* to = target + copy.target + (plane * planes.target_step) + (row * rows.target_step);
        // Only a contiguous target is ever padded.
        const int64_t last = row >= rows.first && row < rows.last ? run.last : run.first;
        std::fill(to, to + run.first, T{});
        std::fill(to + last, to + run.count, T{});
        if (last > run.first) {
          copy_run(source + (from + (run.first * run.source_step)), to + run.first,
                   last - run.first, run);
        }
      }
    }
  }

  static HWY_INLINE void copy_run(const T* from, T* to, int64_t count, const Extent& run) {
    if (run.source_step == 1 && run.target_step == 1) {
      std::copy_n(from, count, to);
      return;
    }
    int64_t i = 0;
    if constexpr (lanes > 1) {
      // Not the last element, whose neighbour may not exist.
      for (; run.source_step == 2 && run.target_step == 1 && i + lanes < count; i += lanes) {
        const V high = hn::LoadU(D{}, from + (2 * i) + lanes);
        hn::StoreU(ConcatEven(D{}, high, hn::LoadU(D{}, from + (2 * i))), D{}, to + i);
      }
    }
    for (; i < count; ++i) {
      to[i * run.target_step] = from[i * run.source_step];
    }
  }

  /// One vector of each row. Lanes that are masked off touch no memory.
  static HWY_INLINE void transfer_vectors(const T* source, T* target, const Transfer& copy,
                                          int64_t start) {
    const auto [planes, rows, run] = copy.extents;
    const auto read = hn::AndNot(lanes_before(run.first - start), lanes_before(run.last - start));
    const auto written = lanes_before(run.count - start);
    for (int64_t plane = 0; plane < planes.count; ++plane) {
      const T* from = source + (plane * planes.source_step) + (rows.first * rows.source_step);
      T* to = target + (plane * planes.target_step);
      int64_t row = 0;
      for (; row < rows.first; ++row, to += rows.target_step) {
        hn::BlendedStore(hn::Zero(D{}), written, D{}, to);
      }
      for (; row < rows.last; ++row, to += rows.target_step, from += rows.source_step) {
        hn::BlendedStore(hn::MaskedLoad(read, D{}, from), written, D{}, to);
      }
      for (; row < rows.count; ++row, to += rows.target_step) {
        hn::BlendedStore(hn::Zero(D{}), written, D{}, to);
      }
    }
  }

  /// A strip of the terms' rows stays in the L1 cache while all filters pass over it.
  static void combine(const Block<T>& block, const T* weights, bool adds) {
    for (int64_t start = 0; start < block.length; start += combined_vectors * lanes) {
      for (int64_t filter = 0; filter < block.filters; filter += combined_filters) {
        if (start == 0) {
          prefetch_weights(block, filter + combined_filters, weights);
        }
        combine_tile<combined_filters>(block, filter, start, weights, adds);
      }
    }
  }

  /// Weights are read where they lie, in runs too short for the hardware to fetch ahead.
  static HWY_INLINE void prefetch_weights(const Block<T>& block, int64_t first, const T* weights) {
    const int64_t end = std::min<int64_t>(first + combined_filters, block.filters);
    for (int64_t filter = first; filter < end; ++filter) {
      for (int64_t term = 0; term < block.term_count; term += 8) {
        hwy::Prefetch(weights + (filter * block.filter_step) + block.terms[term].weight);
      }
    }
  }

  template <int height>
  static HWY_NOINLINE void combine_tile(const Block<T>& block, int64_t filter, int64_t start,
                                        const T* weights, bool adds) {
    if constexpr (height > 1) {
      if (block.filters - filter < height) {
        combine_tile<height - 1>(block, filter, start, weights, adds);
        return;
      }
    }
    constexpr int size = height * combined_vectors;
    V sums[size];
#pragma GCC unroll 32
    for (V& sum : sums) {
      sum = hn::Zero(D{});
    }
    const T* signal = block.signal + start;
    const int64_t step = block.filter_step;
    weights += filter * step;
    for (const Term* term = block.terms; term != block.terms + block.term_count; ++term) {
      V factors[height];
#pragma GCC unroll 8
      for (int row = 0; row < height; ++row) {
        factors[row] = hn::Set(D{}, (weights + (row * step))[term->weight]);
      }
#pragma GCC unroll 8
      for (int vector = 0; vector < combined_vectors; ++vector) {
        const V x = hn::LoadU(D{}, signal + term->row + (vector * lanes));
#pragma GCC unroll 8
        for (int row = 0; row < height; ++row) {
          V& sum = sums[(row * combined_vectors) + vector];
          sum = hn::MulAdd(factors[row], x, sum);
        }
      }
    }
    const int64_t pitch = block.pitch;
    T* response = block.response + (filter * pitch) + start;
#pragma GCC unroll 32
    for (int index = 0; index < size; ++index) {
      T* place = response + (index / combined_vectors * pitch) + (index % combined_vectors * lanes);
      hn::Store(adds ? hn::Add(sums[index], hn::Load(D{}, place)) : sums[index], D{}, place);
    }
  }

  static void correlate(const Block<T>& block, T* weights) {
    for (int64_t term = 0; term < block.term_count; term += correlated_terms) {
      for (int64_t filter = 0; filter < block.filters; filter += correlated_filters) {
        correlate_tile<correlated_filters>(block, filter, term, weights);
      }
    }
  }

  template <int height>
  static HWY_NOINLINE void correlate_tile(const Block<T>& block, int64_t filter, int64_t term,
                                          T* weights) {
    if constexpr (height > 1) {
      if (block.filters - filter < height) {
        correlate_tile<height - 1>(block, filter, term, weights);
        return;
      }
    }
    const int64_t width = std::min<int64_t>(correlated_terms, block.term_count - term);
    const T* rows[correlated_terms];
#pragma GCC unroll 8
    for (int64_t column = 0; column < correlated_terms; ++column) {
      rows[column] = block.signal + block.terms[term + std::min(column, width - 1)].row;
    }
    V sums[height * correlated_terms];
#pragma GCC unroll 32
    for (V& sum : sums) {
      sum = hn::Zero(D{});
    }
    const T* response = block.response + (filter * block.pitch);
    int64_t start = 0;
    for (; start + lanes <= block.length; start += lanes) {
      add_products<height, false>(rows, response, block, start, sums);
    }
    if (start < block.length) {
      add_products<height, true>(rows, response, block, start, sums);
    }
    T totals[(height * correlated_terms) + lanes];
    add_lanes<height * correlated_terms, lanes>(sums, totals);
    for (int64_t column = 0; column < width; ++column) {
      T* weight = weights + (filter * block.filter_step) + block.terms[term + column].weight;
#pragma GCC unroll 8
      for (int row = 0; row < height; ++row) {
        weight[row * block.filter_step] += totals[(row * correlated_terms) + column];
      }
    }
  }

  template <int height, bool is_last>
  static HWY_INLINE void add_products(const T* const* rows, const T* response,
                                      const Block<T>& block, int64_t start, V* sums) {
    const auto kept = lanes_before(is_last ? block.length - start : lanes);
    V factors[height];
#pragma GCC unroll 8
    for (int row = 0; row < height; ++row) {
      const V y = hn::Load(D{}, response + (row * block.pitch) + start);
      factors[row] = is_last ? hn::IfThenElseZero(kept, y) : y;
    }
#pragma GCC unroll 8
    for (int column = 0; column < correlated_terms; ++column) {
      const V all = hn::LoadU(D{}, rows[column] + start);
      const V x = is_last ? hn::IfThenElseZero(kept, all) : all;
#pragma GCC unroll 8
      for (int row = 0; row < height; ++row) {
        V& sum = sums[(row * correlated_terms) + column];
        sum = hn::MulAdd(factors[row], x, sum);
      }
    }
  }

  static void slide(const Sliding<T>& filter, T* response, int64_t count) {
    const bool are_long_sums = count < 4 * lanes && filter.dilation == 1 && filter.taps > 8 * count;
    if (count < lanes || are_long_sums) {
      for (int64_t place = 0; place < count; ++place) {
        response[place] = sum_at(filter, place);
      }
      return;
    }
    int64_t place = 0;
    for (; place + (4 * lanes) <= count; place += 4 * lanes) {
      slide_vectors<4>(filter, response, place);
    }
    for (; place < count; place += lanes) {
      slide_vectors<1>(filter, response, std::min(place, count - lanes));
    }
  }

  /// In runs of taps, whose sums keep the error of a long filter small.
  template <int width>
  static HWY_INLINE void slide_vectors(const Sliding<T>& filter, T* response, int64_t place) {
    constexpr int64_t run = 96;
    const T* signal = filter.signal + place;
    V totals[width];
    V sums[width];
#pragma GCC unroll 4
    for (int i = 0; i < width; ++i) {
      totals[i] = sums[i] = hn::Zero(D{});
    }
    for (int64_t tap = 0; tap < filter.taps;) {
      for (const int64_t end = std::min(tap + run, filter.taps); tap < end; ++tap) {
        const V weight = hn::Set(D{}, filter.weights[tap]);
#pragma GCC unroll 4
        for (int i = 0; i < width; ++i) {
          sums[i] = hn::MulAdd(
              weight, hn::LoadU(D{}, signal + (tap * filter.dilation) + (i * lanes)), sums[i]);
        }
      }
#pragma GCC unroll 4
      for (int i = 0; i < width; ++i) {
        totals[i] = hn::Add(totals[i], sums[i]);
        sums[i] = hn::Zero(D{});
      }
    }
#pragma GCC unroll 4
    for (int i = 0; i < width; ++i) {
      hn::StoreU(totals[i], D{}, response + place + (i * lanes));
    }
  }

  /// One place, with vectors along the taps and a pairwise sum of their runs.
  static T sum_at(const Sliding<T>& filter, int64_t place) {
    constexpr int64_t strip = 4 * lanes;
    const T* signal = filter.signal + place;
    if (filter.taps > (filter.dilation == 1 ? 64 * strip : 96)) {
      const int64_t half = (filter.taps / 2) + (-(filter.taps / 2) & (lanes - 1));
      return sum_at({signal, filter.weights, half, filter.dilation}, 0) +
             sum_at({signal, filter.weights + half, filter.taps - half, filter.dilation},
                    half * filter.dilation);
    }
    T total = 0;
    int64_t tap = 0;
    if (filter.dilation == 1 && filter.taps >= lanes) {
      V sums[4]{hn::Zero(D{}), hn::Zero(D{}), hn::Zero(D{}), hn::Zero(D{})};
      const auto add_products = [&](V& sum) HWY_ATTR {
        sum = hn::MulAdd(hn::LoadU(D{}, filter.weights + tap), hn::LoadU(D{}, signal + tap), sum);
        tap += lanes;
      };
      while (tap + strip <= filter.taps) {
        add_products(sums[0]);
        add_products(sums[1]);
        add_products(sums[2]);
        add_products(sums[3]);
      }
      while (tap + lanes <= filter.taps) {
        add_products(sums[0]);
      }
      total = hn::GetLane(
          hn::SumOfLanes(D{}, hn::Add(hn::Add(sums[0], sums[1]), hn::Add(sums[2], sums[3]))));
    }
    for (; tap < filter.taps; ++tap) {
      total += filter.weights[tap] * signal[tap * filter.dilation];
    }
    return total;
  }

  /// Writes the sum of each `run` lanes of `count` vectors. Two vectors share each addition.
  template <int count, int64_t run>
  static HWY_INLINE void add_lanes(const V* vectors, T* totals) {
    if constexpr (run == 1) {
#pragma GCC unroll 32
      for (int index = 0; index < count; ++index) {
        hn::StoreU(vectors[index], D{}, totals + (index * lanes));
      }
    } else {
      V halves[(count + 1) / 2];
#pragma GCC unroll 16
      for (int index = 0; index < count; index += 2) {
        const V low = vectors[index];
        const V high = vectors[std::min(index + 1, count - 1)];
        // Not qualified, since the target with one lane lacks them.
        halves[index / 2] = hn::Add(ConcatEven(D{}, high, low), ConcatOdd(D{}, high, low));
      }
      add_lanes<(count + 1) / 2, run / 2>(halves, totals);
    }
  }
};

Kernels<float> float32_kernels() { return Loops<float>::table(); }
Kernels<double> float64_kernels() { return Loops<double>::table(); }

}  // namespace
}  // namespace tenon::cpu::convolution::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::cpu::convolution {

HWY_EXPORT(float32_kernels);
HWY_EXPORT(float64_kernels);

template <>
Kernels<float> kernels_for(Isa isa) {
  return TENON_FOR_ISA(float32_kernels, isa)();
}

template <>
Kernels<double> kernels_for(Isa isa) {
  return TENON_FOR_ISA(float64_kernels, isa)();
}

}  // namespace tenon::cpu::convolution
#endif
