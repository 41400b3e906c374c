// A convolution in the terms of the passes over it.
#pragma once

#include <array>
#include <cstdint>

#include "device/device.hpp"

namespace tenon::cpu::convolution {

using std::int64_t;

/// The distance between neighbours in the signal, the filters and the response, in elements.
struct Steps {
  int64_t x = 0;
  int64_t w = 0;
  int64_t y = 0;
};

/// Tap k at place o meets the signal at o * stride + k * dilation - padding.
struct Axis {
  int64_t length = 1;
  int64_t taps = 1;
  int64_t places = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t padding = 0;  ///< May be negative.
  Steps step;
};

struct Problem {
  int64_t samples = 1;
  int64_t groups = 1;
  int64_t channels = 1;  ///< In one group, like `filters`.
  int64_t filters = 1;
  Steps sample_step;
  Steps group_step;
  Steps channel_step;
  Steps filter_step;
  std::array<Axis, 3> axes;

  [[nodiscard]] int64_t taps() const { return axes[0].taps * axes[1].taps * axes[2].taps; }
};

/// y from x and w.
template <class T>
void respond(Device& device, const Problem& problem, const T* x, const T* w, T* y);

/// The same for one sample, channel, filter and axis, with no stride and a dense y.
template <class T>
void respond_along(Device& device, const Axis& axis, const T* x, const T* w, T* y);

/// A dense w from x and y.
template <class T>
void fit_filters(Device& device, const Problem& problem, const T* x, const T* y, T* w);

}  // namespace tenon::cpu::convolution
