// Operators, subscripts and attributes.
#pragma once

#include <string_view>

#include "functions/value.hpp"

namespace tenon::expression {

using functions::Sequence;
using functions::Value;

Value apply_unary(std::string_view symbol, Value x);
Value apply_binary(std::string_view symbol, Value x, Value y);
Value make_slice(Value start, Value stop, Value step);
Value subscript(Value object, Sequence indices);
Value attribute(Value object, std::string_view name);

}  // namespace tenon::expression
