// What the ranks of a collective must agree on.
#pragma once

#include <string>
#include <tenon/error.hpp>
#include <tenon/tensor.hpp>
#include <vector>

namespace tenon::mpi {

struct Term {
  std::string subject;  ///< Such as "shape".
  std::string value;    ///< One line.
  ErrorKind kind = ErrorKind::value;
};

/// Which term comes next may depend only on the values so far.
using Terms = std::vector<Term>;

/// Adds a dtype and a shape, in which the lengths of `free_axes` may differ. `of` ends the
/// subjects.
void add_form(Terms& terms, DType dtype, const Shape& shape, const Shape& free_axes = {},
              const std::string& of = {});

}  // namespace tenon::mpi
