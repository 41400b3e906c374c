#include "cases/compare.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <sstream>
#include <tenon/error.hpp>
#include <tenon/views.hpp>

#include "cases/values.hpp"

namespace tenon::check {
namespace {

using Complex = std::complex<double>;

Tensors make_inputs(const Case& example) {
  Tensors tensors;
  for (const Input& input : example.inputs) {
    tensors.push_back(input.make());
  }
  return tensors;
}

Scalar element(const Outcome& outcome, std::int64_t position) {
  return visit(outcome.dtype, [&]<class T>() {
    return Scalar(reinterpret_cast<const T*>(outcome.elements.data())[position]);
  });
}

std::string text_of(const Scalar& value) {
  std::ostringstream out;
  out.precision(17);
  if (value.dtype() == complex128) {
    out << value.as<Complex>();
  } else if (value.dtype() == float64) {
    out << value.as<double>();
  } else if (value.dtype() == uint64) {
    out << value.as<std::uint64_t>();
  } else {
    out << value.as<std::int64_t>();
  }
  return out.str();
}

double ulp(DType dtype, double magnitude) {
  const Format format = format_of(dtype);
  const int exponent = std::clamp(std::ilogb(magnitude), format.min_exponent, format.max_exponent);
  return std::ldexp(1, exponent + 1 - format.digits);
}

double finite_magnitude(double x) { return std::isfinite(x) ? std::abs(x) : 0; }

bool has_nan(Complex z) { return std::isnan(z.real()) || std::isnan(z.imag()); }

bool close(Complex actual, Complex expected, DType dtype, Tolerance tolerance, double scale) {
  if (tolerance.one_complex_nan && has_nan(actual) && has_nan(expected)) {
    return true;
  }
  const double magnitude =
      std::hypot(finite_magnitude(expected.real()), finite_magnitude(expected.imag()));
  double allowed = tolerance.ulps * ulp(is_half(dtype) ? float32 : dtype,
                                        std::max(magnitude, finite_magnitude(scale)));
  if (is_half(dtype) && tolerance.ulps > 0) {
    allowed += ulp(dtype, magnitude);
  }
  const double smallest_normal = std::ldexp(1, format_of(dtype).min_exponent);
  const auto part_is_close = [&](double a, double b) {
    if (tolerance.flushes && dtype != float16 && a != b &&
        std::abs(a - b) <= allowed + smallest_normal) {
      return true;
    }
    if (a == b) {
      return !tolerance.signed_zeros || std::signbit(a) == std::signbit(b);
    }
    return (std::isnan(a) && std::isnan(b)) || std::abs(a - b) <= allowed;
  };
  return part_is_close(actual.real(), expected.real()) &&
         part_is_close(actual.imag(), expected.imag());
}

std::string summary(const Outcome& outcome) {
  return outcome.error ? "the error '" + *outcome.error + "'"
                       : std::string(name(outcome.dtype)) + " " + to_string(outcome.shape);
}

}  // namespace

Outcome outcome_of(const Tensor& result) {
  Outcome outcome{{}, result.dtype(), result.shape(), {}};
  outcome.elements.resize(result.numel() * itemsize(result.dtype()));
  result.copy_to(outcome.elements.data(), result.dtype());
  return outcome;
}

Outcome run(const Case& example, const Runtime& runtime) {
  const Use scope = use(runtime);
  try {
    // The inputs are released first, while work on them may still be queued.
    const Tensor result = example.run(make_inputs(example));
    // Reading a deferred value keeps its inputs until it is done, and synchronizing does not. The
    // other half of the cases leave the waiting to `to_host`.
    if (example.size() % 2 == 1) {
      result.synchronize();
    }
    return outcome_of(result);
  } catch (const FallbackError& error) {
    return {.error = error.what(), .fell_back = true};
  } catch (const Error& error) {
    return {error.what()};
  }
}

Expectation::Expectation(const Case& example, const Runtime& oracle)
    : case_(example), oracle_(oracle) {
  if (!example.scale) {
    expected_ = run(example, oracle);
    return;
  }
  const Use scope = use(oracle);
  const Tensors inputs = make_inputs(example);
  const Tensor result = example.run(inputs);
  expected_ = outcome_of(result);
  if (result.numel() > 0) {
    scale_ = broadcast_to(example.scale(inputs, result), result.shape()).to_vec<double>();
  }
}

Expectation::Expectation(const Case& example, const Runtime& oracle, Outcome expected)
    : case_(example), oracle_(oracle), expected_(std::move(expected)) {}

std::string Expectation::mismatch(const Outcome& actual) const {
  return first_difference(actual, false);
}

std::string Expectation::bit_mismatch(const Outcome& actual) const {
  return first_difference(actual, true);
}

std::string Expectation::first_difference(const Outcome& actual, bool bitwise) const {
  if (expected_.error.has_value() != case_.throws) {
    return "the oracle gave " + summary(expected_);
  }
  if (summary(actual) != summary(expected_)) {
    return "expected " + summary(expected_) + ", got " + summary(actual);
  }
  const std::size_t size = itemsize(actual.dtype);
  for (std::size_t i = 0; i < actual.elements.size() / size; ++i) {
    if (std::memcmp(&actual.elements[i * size], &expected_.elements[i * size], size) == 0) {
      continue;
    }
    if (bitwise || !is_inexact(actual.dtype) ||
        !close(element(actual, i).as<Complex>(), element(expected_, i).as<Complex>(), actual.dtype,
               case_.tolerance, scale_.empty() ? 0 : scale_[i])) {
      return describe_element(actual, i);
    }
  }
  return {};
}

std::string Expectation::describe_element(const Outcome& actual, std::int64_t position) const {
  std::string text = "element " + std::to_string(position) + ": expected " +
                     text_of(element(expected_, position)) + ", got " +
                     text_of(element(actual, position));
  const Use scope = use(oracle_);
  for (const Tensor& input : make_inputs(case_)) {
    if (input.shape() == actual.shape) {
      text += "; an operand there is " + text_of(element(outcome_of(input), position));
    }
  }
  return text;
}

}  // namespace tenon::check
