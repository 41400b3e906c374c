#include "cases/values.hpp"

#include <array>
#include <cmath>
#include <limits>
#include <numbers>

namespace tenon::check {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

std::vector<Scalar> special_integers(DType dtype) {
  const int width = 8 * static_cast<int>(itemsize(dtype));
  const std::uint64_t top = std::uint64_t{1} << (width - 1U);
  return {0, 1, 2, 3, 7, -1, -2, -7, width - 1, width, width + 1, 64, top - 1, top, top + 1};
}

std::vector<Scalar> special_floats(DType dtype) {
  const auto [digits, min_exponent, max_exponent] = format_of(dtype);
  const double epsilon = std::ldexp(1, 1 - digits);
  const double smallest_normal = std::ldexp(1, min_exponent);
  const double largest = std::ldexp(2 - epsilon, max_exponent);
  std::vector<Scalar> values;
  for (const double magnitude : {0.0,
                                 smallest_normal * epsilon,
                                 smallest_normal,
                                 epsilon,
                                 0.5 - (epsilon / 4),
                                 0.5,
                                 1.0,
                                 1 + epsilon,
                                 1.5,
                                 std::numbers::pi / 2,
                                 2.0,
                                 2.5,
                                 3.0,
                                 std::log(largest) - 0.25,
                                 std::log(largest) + 0.25,
                                 (1 / epsilon) - 0.5,
                                 (1 / epsilon) + 1,
                                 0x1p31,
                                 0x1p63,
                                 std::sqrt(largest) * 2,
                                 largest,
                                 infinity,
                                 not_a_number}) {
    values.emplace_back(magnitude);
    values.emplace_back(-magnitude);
  }
  return values;
}

std::vector<Scalar> special_complex_numbers() {
  constexpr std::array parts{0.0, -0.0, 0.5, 1.0, -1.0, -2.5, infinity, -infinity, not_a_number};
  std::vector<Scalar> values;
  for (const double real : parts) {
    for (const double imag : parts) {
      values.emplace_back(std::complex(real, imag));
    }
  }
  return values;
}

Scalar draw_integer(Random& random, Values values) {
  if (values == Values::tied || random.one_in(2)) {
    const std::int64_t small = random.below(7) - 3;
    return values == Values::near_one ? small | 1 : small;
  }
  const auto any = static_cast<std::int64_t>(random.bits());
  return values == Values::near_one ? any | 1 : any >> random.below(64);
}

double draw_float(Random& random, DType dtype, Values values) {
  const double sign = random.one_in(2) ? 1 : -1;
  switch (values) {
    case Values::positive:
      return random.between(0, 1);
    case Values::near_one:
      return sign * std::exp(random.between(-0.01, 0.01));
    case Values::spread: {
      const Format format = format_of(dtype);
      return sign * std::exp2(is_complex(dtype)
                                  ? random.between(-12, 6)
                                  : random.between(format.min_exponent - format.digits,
                                                   format.max_exponent + 1));
    }
    case Values::tied:
      return sign * (random.one_in(24) ? random.pick({infinity, not_a_number})
                                       : static_cast<double>(random.below(4)));
    default:
      return random.between(-4, 4);
  }
}

}  // namespace

Format format_of(DType dtype) {
  switch (part_dtype(dtype)) {
    case float16:
      return {11, -14, 15};
    case bfloat16:
      return {8, -126, 127};
    case float32:
      return {24, -126, 127};
    default:
      return {53, -1022, 1023};
  }
}

const std::vector<Scalar>& special_values(DType dtype) {
  static const auto lists = [] {
    std::vector<std::vector<Scalar>> all;
    for (const DType each : all_dtypes) {
      if (is_inexact(each)) {
        all.push_back(is_complex(each) ? special_complex_numbers() : special_floats(each));
      } else {
        all.push_back(each == boolean ? std::vector<Scalar>{false, true} : special_integers(each));
      }
    }
    return all;
  }();
  return lists[static_cast<std::size_t>(dtype)];
}

Scalar draw(Random& random, DType dtype, Values values) {
  if (dtype == boolean || (values == Values::mixed && random.one_in(8))) {
    return random.pick(special_values(dtype));
  }
  if (is_integer(dtype)) {
    return draw_integer(random, values);
  }
  const double real = draw_float(random, dtype, values);
  if (!is_complex(dtype)) {
    return real;
  }
  if (values == Values::near_one) {
    return real * std::polar(1.0, random.between(0, std::numbers::pi));
  }
  return std::complex(real, draw_float(random, dtype, values));
}

Input draw_input(Random& random, DType dtype, const Shape& shape, Values values) {
  return draw_input(random, dtype, shape, values, any_layout(random));
}

Input draw_input(Random& random, DType dtype, const Shape& shape, Values values, Layout layout) {
  return {dtype, shape, layout, [&](std::int64_t) { return draw(random, dtype, values); }};
}

}  // namespace tenon::check
