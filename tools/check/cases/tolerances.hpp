// How far a backend's result may lie from the reference's.
#pragma once

#include <string>
#include <string_view>
#include <tenon/dtype.hpp>

namespace tenon::check {

/// Whatever the tolerance, integers, infinities and the places of NaNs must agree.
struct Tolerance {
  /// In units of the last place; of a complex number, at its magnitude. 16-bit floats are computed
  /// in float32, so they get this many of its units, and one of their own if this is not 0.
  double ulps = 0;
  /// Whether -0 differs from 0.
  bool signed_zeros = true;
  /// Whether all complex numbers that have a NaN part count as equal.
  bool one_complex_nan = false;
  /// Whether a result may be off by the smallest normal number, as when denormals are flushed.
  bool flushes = false;
};

/// For a function or an op of the table, on operands of `dtype`. `terms` is the length of a sum or
/// product whose error grows with it. Throws std::out_of_range for any other name that has no
/// row.
Tolerance tolerance_of(std::string_view name, DType dtype, std::int64_t terms = 1);

/// The table of docs/check.md.
std::string tolerance_table();

}  // namespace tenon::check
