// Running a case, and judging what came of it.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <tenon/runtime.hpp>
#include <vector>

#include "cases/case.hpp"

namespace tenon::check {

/// A result copied out of its runtime, or the error that took its place.
struct Outcome {
  std::optional<std::string> error;
  DType dtype = float64;
  Shape shape;
  std::vector<std::byte> elements;
  bool fell_back = false;  ///< The error is a FallbackError.
};

Outcome outcome_of(const Tensor& result);
Outcome run(const Case& example, const Runtime& runtime);

/// What one runtime makes of a case, as the standard for others.
class Expectation {
 public:
  /// The case must outlive this.
  Expectation(const Case& example, const Runtime& oracle);
  /// With a result that came from elsewhere. `oracle` serves only to describe a difference.
  Expectation(const Case& example, const Runtime& oracle, Outcome expected);

  /// The first difference beyond the tolerance; empty if there is none.
  [[nodiscard]] std::string mismatch(const Outcome& actual) const;
  /// The same for a difference in any bit.
  [[nodiscard]] std::string bit_mismatch(const Outcome& actual) const;

 private:
  [[nodiscard]] std::string first_difference(const Outcome& actual, bool bitwise) const;
  [[nodiscard]] std::string describe_element(const Outcome& actual, std::int64_t position) const;

  const Case& case_;
  Runtime oracle_;
  Outcome expected_;
  std::vector<double> scale_;
};

}  // namespace tenon::check
