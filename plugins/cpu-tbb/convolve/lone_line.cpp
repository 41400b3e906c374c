// One filter along one line, as in `convolve` of two vectors. It needs no packing.
#include <algorithm>
#include <optional>

#include "convolve/kernels.hpp"
#include "convolve/problem.hpp"

namespace tenon::cpu::convolution {
namespace {

constexpr int64_t places_per_block = 2048;

/// Elements side by side: where they lie if that will do, or else in a copy.
template <class T>
class Window {
 public:
  explicit Window(Pool& pool, int64_t most) : pool_(pool), most_(most) {}

  /// `count` of them from `first`, with 0 for those outside the `length` that there are.
  const T* onto(const T* line, int64_t step, int64_t length, int64_t first, int64_t count) {
    if (step == 1 && first >= 0 && first + count <= length) {
      return line + first;
    }
    if (most_ > std::ssize(few_) && !many_) {
      many_.emplace(pool_, most_);
    }
    T* copy = many_ ? many_->data() : few_.data();
    const int64_t begin = std::clamp<int64_t>(-first, 0, count);
    const int64_t end = std::clamp(length - first, begin, count);
    std::fill(copy, copy + begin, T{});
    if (step == 1 && begin < end) {
      std::copy_n(line + first + begin, end - begin, copy + begin);
    } else {
      for (int64_t i = begin; i < end; ++i) {
        copy[i] = line[(first + i) * step];
      }
    }
    std::fill(copy + end, copy + count, T{});
    return copy;
  }

 private:
  Pool& pool_;
  int64_t most_;
  std::array<T, 256> few_;
  std::optional<Scratch<T>> many_;
};

}  // namespace

template <class T>
void respond_along(Device& device, const Axis& axis, const T* x, const T* w, T* y) {
  const auto slide = kernels_for<T>(device.isa).slide;
  Window<T> filter(device.pool, axis.taps);
  const T* weights = filter.onto(w, axis.step.w, axis.taps, 0, axis.taps);
  const int64_t reach = (axis.taps - 1) * axis.dilation;
  // Long filters get shorter blocks, so that even a few places are shared out.
  const int64_t block = axis.taps > 512 ? places_per_block / 8 : places_per_block;
  const int64_t grain = block * (1 + (400'000 / (block * (axis.taps + 8))));
  device.threads.parallel_for(axis.places, grain, [&](int64_t begin, int64_t end) {
    Window<T> window(device.pool, std::min(block, axis.places) + reach);
    for (int64_t first = begin; first < end; first += block) {
      if (axis.taps > 512) {
        device.threads.allow_interrupt();
      }
      const int64_t count = std::min(block, end - first);
      const T* signal =
          window.onto(x, axis.step.x, axis.length, first - axis.padding, count + reach);
      slide({signal, weights, axis.taps, axis.dilation}, y + first, count);
    }
  });
}

template void respond_along(Device&, const Axis&, const float*, const float*, float*);
template void respond_along(Device&, const Axis&, const double*, const double*, double*);

}  // namespace tenon::cpu::convolution
