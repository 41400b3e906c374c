#include <numbers>
#include <tenon/elementwise.hpp>
#include <tenon/math.hpp>
#include <tenon/signal.hpp>

#include "ops/math/composing.hpp"

namespace tenon {
namespace core {
namespace {

/// `shape` of evenly spaced points from -1 to 1, which mirror each other exactly.
template <class Formula>
Tensor window(std::string_view op, std::int64_t length, const Formula& shape) {
  const Composing call(op, TENON_SLOT_MAP, {});
  if (length <= 1) {
    return ones({std::max<std::int64_t>(length, 0)});
  }
  const auto last = static_cast<double>(length - 1);
  return shape(((positions(call.request(), {length}) * 2.0) - last) / last);
}

Tensor harmonic(const Tensor& t, int number) { return cos(t * (number * std::numbers::pi)); }

}  // namespace
}  // namespace core

using core::harmonic;
using core::window;

Tensor hanning(std::int64_t length) {
  return window("hanning", length, [](const Tensor& t) { return 0.5 + (0.5 * harmonic(t, 1)); });
}

Tensor hamming(std::int64_t length) {
  return window("hamming", length, [](const Tensor& t) { return 0.54 + (0.46 * harmonic(t, 1)); });
}

Tensor blackman(std::int64_t length) {
  return window("blackman", length, [](const Tensor& t) {
    return 0.42 + (0.5 * harmonic(t, 1)) + (0.08 * harmonic(t, 2));
  });
}

Tensor bartlett(std::int64_t length) {
  return window("bartlett", length, [](const Tensor& t) { return 1 - abs(t); });
}

Tensor kaiser(std::int64_t length, double beta) {
  return window("kaiser", length,
                [&](const Tensor& t) { return i0(beta * sqrt(1 - square(t))) / i0(beta); });
}

}  // namespace tenon
