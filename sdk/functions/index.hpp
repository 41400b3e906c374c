#pragma once

#include "functions/value.hpp"

namespace tenon::functions {

/// One item of a subscript, as NumPy reads it: None is `newaxis`, and a bool or a list is a tensor.
Index to_index(Value& value);

}  // namespace tenon::functions
