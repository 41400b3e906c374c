#pragma once

#include <tenon/error.hpp>

namespace tenon::functions {

/// A string that is none of a parameter's choices. NumPy may have more of them.
class ChoiceError : public ValueError {
 public:
  using ValueError::ValueError;
};

}  // namespace tenon::functions
