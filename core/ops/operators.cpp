#include <tenon/elementwise.hpp>

#include "ops/assign.hpp"

namespace tenon {

#define TENON_BINARY_OPERATOR(symbol, function) \
  Tensor operator symbol(Operand x, Operand y) { return function(std::move(x), std::move(y)); }

#define TENON_ARITHMETIC_OPERATOR(symbol, function)   \
  TENON_BINARY_OPERATOR(symbol, function)             \
  Tensor& operator symbol##=(Tensor & x, Operand y) { \
    core::release_from_source(x);                     \
    function(x, std::move(y), x);                     \
    return x;                                         \
  }                                                   \
  void operator symbol##=(Tensor&& x, Operand y) { function(x, std::move(y), x); }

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

Tensor operator+(Operand x) { return positive(std::move(x)); }
Tensor operator-(Operand x) { return negative(std::move(x)); }
Tensor operator~(Operand x) { return bitwise_invert(std::move(x)); }
Tensor operator!(Operand x) { return logical_not(std::move(x)); }

}  // namespace tenon
