// Python's literals, and its arithmetic where no tensor takes part.
#pragma once

#include <string_view>

#include "functions/number.hpp"

namespace tenon::expression {

using functions::Integer;
using functions::Number;

// These throw ValueError, or DTypeError for an operator that the kind lacks.

/// A literal without a sign: 12, 1_000, 0xff, 2.5e-3, 1j.
Number parse_number(std::string_view literal);
Number apply_unary(std::string_view symbol, const Number& x);
Number apply_binary(std::string_view symbol, const Number& x, const Number& y);

}  // namespace tenon::expression
