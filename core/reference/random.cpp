// Random numbers, from Random123's Philox.
#include <Random123/philox.h>

#include <array>
#include <cmath>
#include <numbers>
#include <tenon/plugin/view.hpp>

#include "reference/slots.hpp"
#include "reference/walk.hpp"
#include "reference/wide.hpp"

namespace tenon::reference {
namespace {

using Words = philox4x32_ctr_t;

Words block_of(const tenon_stream& stream, Unsigned block) {
  const Unsigned position = stream.position + block;
  const Words counter{{static_cast<std::uint32_t>(position),
                       static_cast<std::uint32_t>(position >> 32U), stream.nonce[0],
                       stream.nonce[1]}};
  return philox4x32_R(10, counter, {{stream.key[0], stream.key[1]}});
}

/// d0 or d1.
Unsigned double_word(const Words& words, int which) {
  return words[2 * which] + (Unsigned{words[(2 * which) + 1]} << 32U);
}

std::array<double, 2> float64_uniforms(const Words& words) {
  const auto uniform = [&](int i) { return (double_word(words, i) >> 12U) * 0x1p-52; };
  return {uniform(0), uniform(1)};
}

std::array<double, 4> float32_uniforms(const Words& words) {
  const auto uniform = [&](int i) { return (words[i] >> 8U) * 0x1p-24; };
  return {uniform(0), uniform(1), uniform(2), uniform(3)};
}

Unsigned integer_below(Unsigned range, const Words& words) {
  if (range == 0) {
    return double_word(words, 1);
  }
  const __uint128_t low = __uint128_t{double_word(words, 0)} * range;
  const __uint128_t high = __uint128_t{double_word(words, 1)} * range;
  return static_cast<Unsigned>((high + (low >> 64U)) >> 64U);
}

template <std::size_t count>
std::array<double, count> box_muller(std::array<double, count> values) {
  for (std::size_t i = 0; i < count; i += 2) {
    const double radius = std::sqrt(-2 * std::log(1 - values[i]));
    const double angle = 2 * std::numbers::pi * values[i + 1];
    values[i] = radius * std::cos(angle);
    values[i + 1] = radius * std::sin(angle);
  }
  return values;
}

/// Fills the output with the arrays that `values_of` makes from each block.
template <class Values>
void generate(const tenon_call& call, Values values_of) {
  const tenon_random_params& params = *call.params.random;
  const std::int64_t run = tenon_view_numel(call.outputs[0]) / params.stream_count;
  Writer<typename std::invoke_result_t<Values, Words>::value_type> y(*call.outputs[0]);
  for (std::int64_t stream = 0; stream < params.stream_count; ++stream) {
    std::int64_t left = run;
    for (Unsigned block = 0; left > 0; ++block) {
      for (const auto value : values_of(block_of(params.streams[stream], block))) {
        if (left-- > 0) {
          y.put(value);
        }
      }
    }
  }
}

}  // namespace

void random(const tenon_call& call) {
  switch (plugin::dtype(*call.outputs[0])) {
    case float32:
      return generate(call, float32_uniforms);
    case float64:
      return generate(call, float64_uniforms);
    default:
      generate(call, [&](const Words& words) {
        return std::array{integer_below(call.params.random->range, words)};
      });
  }
}

void randn(const tenon_call& call) {
  if (plugin::dtype(*call.outputs[0]) == float32) {
    generate(call, [](const Words& words) { return box_muller(float32_uniforms(words)); });
  } else {
    generate(call, [](const Words& words) { return box_muller(float64_uniforms(words)); });
  }
}

}  // namespace tenon::reference
