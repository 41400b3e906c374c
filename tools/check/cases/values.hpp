// The numbers that operands hold.
#pragma once

#include <tenon/scalar.hpp>
#include <vector>

#include "cases/input.hpp"
#include "cases/random.hpp"

namespace tenon::check {

enum class Values {
  ordinary,  ///< Floats within 4 of zero; integers of every size.
  positive,  ///< Floats in [0, 1), so that errors in a sum do not cancel.
  near_one,  ///< Magnitudes whose long products stay in range; odd integers.
  spread,    ///< Floats of every exponent; complex parts from 2^-12 to 2^6.
  tied,      ///< A few small whole numbers, and now and then -0, an infinity or NaN.
  mixed,     ///< Ordinary ones, with special ones among them.
};

/// Zeros, ones, halves, the ends of the range, infinities and NaN; for complex, pairs of some.
const std::vector<Scalar>& special_values(DType dtype);

Scalar draw(Random& random, DType dtype, Values values);

/// In any layout, unless one is given.
Input draw_input(Random& random, DType dtype, const Shape& shape, Values values);
Input draw_input(Random& random, DType dtype, const Shape& shape, Values values, Layout layout);

/// The binary format of a float dtype, or of a complex one's parts.
struct Format {
  int digits;
  int min_exponent;  ///< Of the smallest normal number.
  int max_exponent;
};

Format format_of(DType dtype);

}  // namespace tenon::check
