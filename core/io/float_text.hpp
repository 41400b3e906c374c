// Floating-point numbers as text, in NumPy's style. Each takes a value that its dtype holds.
#pragma once

#include <complex>
#include <span>
#include <string>
#include <tenon/dtype.hpp>
#include <vector>

namespace tenon::core {

/// A number by itself, with the fewest digits that identify it: "1.0", "1e-05", "(1+2j)".
std::string scalar_text(std::complex<double> value, DType dtype);

/// The elements of one tensor, in one notation and padded so that their points line up.
std::vector<std::string> aligned_texts(std::span<const std::complex<double>> values, DType dtype);

}  // namespace tenon::core
