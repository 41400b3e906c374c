// What each function should give, from the C library's long double forms, and how closely.
#pragma once

#include <complex>
#include <string_view>
#include <vector>

namespace tenon::emulation {

using Wide = long double;
using WideComplex = std::complex<Wide>;

struct Oracle {
  std::string_view name;
  /// The greatest error, in ULP of the result's magnitude. With 0, the result is rounded correctly.
  double bound;
  WideComplex (*value)(WideComplex x, WideComplex y);
  /// What to take the ULP of, where that is more than the magnitude.
  Wide (*scale)(WideComplex x, WideComplex y) = nullptr;
  /// Only `tenon check` knows what this does with zeros, infinities and NaN.
  bool is_regular_only = false;
};

template <class Real>
std::vector<Oracle> oracles();

}  // namespace tenon::emulation
