#include <tenon/elementwise.hpp>

#include "ops/assign.hpp"

namespace tenon {

#define TENON_BINARY_OPERATOR(symbol, function) \
  Tensor operator symbol(const Operand& x, const Operand& y) { return function(x, y); }

#define TENON_ARITHMETIC_OPERATOR(symbol, function)           \
  TENON_BINARY_OPERATOR(symbol, function)                     \
  Tensor& operator symbol##=(Tensor & x, const Operand & y) { \
    function(x, y, x);                                        \
    return x;                                                 \
  }                                                           \
  void operator symbol##=(Tensor&& x, const Operand& y) {     \
    core::check_reaches_source(#function, x);                 \
    function(x, y, x);                                        \
  }

TENON_ARITHMETIC_OPERATOR(+, add)
TENON_ARITHMETIC_OPERATOR(-, subtract)
TENON_ARITHMETIC_OPERATOR(*, multiply)
TENON_ARITHMETIC_OPERATOR(/, divide)
TENON_ARITHMETIC_OPERATOR(%, remainder)
TENON_ARITHMETIC_OPERATOR(&, bitwise_and)
TENON_ARITHMETIC_OPERATOR(|, bitwise_or)
TENON_ARITHMETIC_OPERATOR(^, bitwise_xor)
TENON_ARITHMETIC_OPERATOR(<<, bitwise_left_shift)
TENON_ARITHMETIC_OPERATOR(>>, bitwise_right_shift)
TENON_BINARY_OPERATOR(==, equal)
TENON_BINARY_OPERATOR(!=, not_equal)
TENON_BINARY_OPERATOR(<, less)
TENON_BINARY_OPERATOR(<=, less_equal)
TENON_BINARY_OPERATOR(>, greater)
TENON_BINARY_OPERATOR(>=, greater_equal)

Tensor operator+(const Operand& x) { return positive(x); }
Tensor operator-(const Operand& x) { return negative(x); }
Tensor operator~(const Operand& x) { return bitwise_invert(x); }
Tensor operator!(const Operand& x) { return logical_not(x); }

}  // namespace tenon
