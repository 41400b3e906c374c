#include "arithmetic.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <compare>
#include <optional>
#include <sstream>
#include <string>

#include "failure.hpp"

namespace tenon::expression {
namespace {

using Complex = std::complex<double>;
using Kind = Number::Kind;

void check_fits(bool fits) {
  if (!fits) {
    throw ValueError("the integer is too large; write it as a float, such as 1e40");
  }
}

void check_divisor(bool nonzero) {
  if (!nonzero) {
    throw ValueError("division by zero");
  }
}

[[noreturn]] void unsupported(std::string_view symbol, Kind kind) {
  const char* const plural = kind == Kind::complex ? "complex numbers" : "floats";
  throw DTypeError(quoted(symbol) + " does not take " + (symbol == "@" ? "plain numbers" : plural));
}

Integer plus(Integer x, Integer y) {
  check_fits(!__builtin_add_overflow(x, y, &x));
  return x;
}

Integer times(Integer x, Integer y) {
  check_fits(!__builtin_mul_overflow(x, y, &x));
  return x;
}

template <class T, class Multiply>
T power_by_squaring(T base, Integer exponent, const Multiply& multiply) {
  T result = 1;
  for (; exponent > 0; exponent /= 2) {
    result = exponent % 2 == 1 ? multiply(result, base) : result;
    base = exponent > 1 ? multiply(base, base) : base;
  }
  return result;
}

Integer shift(bool left, Integer x, Integer count) {
  if (count < 0) {
    throw ValueError("expected a shift count that is not negative");
  }
  if (left) {
    return x == 0 ? 0 : times(x, power_by_squaring(Integer{2}, count, times));
  }
  return x >> std::min<Integer>(count, 127);
}

Integer integer_arithmetic(std::string_view symbol, Integer x, Integer y) {
  if (symbol == "+" || symbol == "-") {
    return plus(x, symbol == "+" ? y : times(y, -1));
  }
  if (symbol == "*" || symbol == "**") {
    return symbol == "*" ? times(x, y) : power_by_squaring(x, y, times);
  }
  if (symbol == "//" || symbol == "%") {
    check_divisor(y != 0);
    const Integer truncated = y == -1 ? times(x, -1) : x / y;
    const Integer rest = x - (truncated * y);
    const Integer correction = rest != 0 && (rest < 0) != (y < 0) ? 1 : 0;
    return symbol == "//" ? truncated - correction : rest + (correction * y);
  }
  if (symbol == "<<" || symbol == ">>") {
    return shift(symbol == "<<", x, y);
  }
  if (symbol == "&" || symbol == "|") {
    return symbol == "&" ? x & y : x | y;
  }
  if (symbol != "^") {
    unsupported(symbol, Kind::integer);
  }
  return x ^ y;
}

double floor_arithmetic(bool quotient, double x, double y) {
  check_divisor(y != 0);
  const double rest = std::fmod(x, y);
  const bool corrected = rest != 0 && (rest < 0) != (y < 0);
  if (quotient) {
    const double result = std::round((x - rest) / y) - (corrected ? 1 : 0);
    return result == 0 ? std::copysign(0, x / y) : result;
  }
  return corrected ? rest + y : std::copysign(rest, y);
}

Complex complex_power(Complex x, Complex y) {
  check_divisor(x != 0.0 || (y.real() >= 0 && y.imag() == 0));
  // Small whole powers are multiplied out, as in Python, so that 1j**2 is exactly -1.
  if (y.imag() == 0 && std::abs(y.real()) <= 100 && y.real() == std::floor(y.real())) {
    const Complex result =
        power_by_squaring(x, static_cast<Integer>(std::abs(y.real())), std::multiplies());
    return y.real() < 0 ? Complex(1) / result : result;
  }
  return std::pow(x, y);
}

Number real_power(double x, double y) {
  if (x < 0 && std::isfinite(x) && std::isfinite(y) && y != std::floor(y)) {
    return Number::of_complex(complex_power(x, y));
  }
  check_divisor(x != 0 || !(y < 0));
  return Number::of_real(std::pow(x, y));
}

template <class T>
T field_arithmetic(std::string_view symbol, T x, T y, Kind kind) {
  if (symbol == "+" || symbol == "-") {
    return symbol == "+" ? x + y : x - y;
  }
  if (symbol == "*") {
    return x * y;
  }
  if (symbol != "/") {
    unsupported(symbol, kind);
  }
  check_divisor(y != T{0});
  return x / y;
}

std::partial_ordering order(const Number& x, const Number& y) {
  // Rounding keeps the order, so only a tie between the rounded values needs a closer look.
  const auto exact = [](const Number& number) {
    return number.is_exact() ? number.integer : static_cast<Integer>(number.value.real());
  };
  if (x.value.imag() != y.value.imag()) {
    return std::partial_ordering::unordered;
  }
  if (x.value == y.value && (x.is_exact() || y.is_exact()) && std::abs(x.value.real()) < 0x1p127) {
    return exact(x) <=> exact(y);
  }
  return x.value.real() <=> y.value.real();
}

/// Empty if the symbol is not a comparison.
std::optional<bool> compare(std::string_view symbol, const Number& x, const Number& y) {
  const std::partial_ordering ordering = order(x, y);
  if (symbol == "==" || symbol == "!=") {
    return std::is_eq(ordering) == (symbol == "==");
  }
  if (std::max(x.kind, y.kind) == Kind::complex) {
    return std::nullopt;
  }
  if (symbol == "<" || symbol == "<=") {
    return symbol == "<" ? std::is_lt(ordering) : std::is_lteq(ordering);
  }
  if (symbol == ">" || symbol == ">=") {
    return symbol == ">" ? std::is_gt(ordering) : std::is_gteq(ordering);
  }
  return std::nullopt;
}

std::optional<Integer> parse_integer(std::string_view digits) {
  constexpr std::string_view alphabet = "0123456789abcdef";
  std::size_t base = 10;
  for (const auto& [prefix, radix] : {std::pair{"0x", 16}, {"0o", 8}, {"0b", 2}}) {
    base = digits.size() > 2 && digits.starts_with(prefix) ? radix : base;
  }
  digits.remove_prefix(base == 10 ? 0 : 2);
  if (digits.find_first_not_of(alphabet.substr(0, base)) != std::string_view::npos) {
    return std::nullopt;
  }
  Integer value = 0;
  for (const char digit : digits) {
    value = plus(times(value, base), alphabet.find(digit));
  }
  return value;
}

}  // namespace

Number parse_number(std::string_view literal) {
  std::string text;
  for (const unsigned char c : literal) {
    text.append(c == '_' ? 0 : 1, static_cast<char>(std::tolower(c)));
  }
  if (const std::optional<Integer> integer = parse_integer(text)) {
    return Number::of_integer(*integer);
  }
  const bool imaginary = text.ends_with('j');
  std::istringstream stream(text.substr(0, text.size() - (imaginary ? 1 : 0)));
  stream.imbue(std::locale::classic());
  double value = 0;
  stream >> value;
  // A stream reports overflow as a failure with the greatest value. In Python that is infinity.
  const bool overflow = stream.fail() && value != 0;
  if (!stream.eof() || (stream.fail() && !overflow)) {
    throw ValueError("expected a number, got " + quoted(literal));
  }
  value = overflow ? HUGE_VAL : value;
  return imaginary ? Number::of_complex({0, value}) : Number::of_real(value);
}

Number apply_unary(std::string_view symbol, const Number& x) {
  if (x.is_exact()) {
    return Number::of_integer(symbol == "~" ? ~x.integer
                                            : times(x.integer, symbol == "-" ? -1 : 1));
  }
  if (symbol == "~") {
    unsupported(symbol, x.kind);
  }
  if (symbol == "+") {
    return x;
  }
  return x.kind == Kind::real ? Number::of_real(-x.value.real()) : Number::of_complex(-x.value);
}

Number apply_binary(std::string_view symbol, const Number& x, const Number& y) {
  if (const std::optional<bool> truth = compare(symbol, x, y)) {
    return Number::of_bool(*truth);
  }
  const Kind kind = std::max(x.kind, y.kind);
  if (kind == Kind::complex) {
    return Number::of_complex(symbol == "**" ? complex_power(x.value, y.value)
                                             : field_arithmetic(symbol, x.value, y.value, kind));
  }
  const bool gives_fraction = symbol == "/" || (symbol == "**" && y.integer < 0);
  if (kind != Kind::real && !gives_fraction) {
    const Integer result = integer_arithmetic(symbol, x.integer, y.integer);
    const bool logical = kind == Kind::boolean && symbol.find_first_of("&|^") == 0;
    return logical ? Number::of_bool(result != 0) : Number::of_integer(result);
  }
  const double left = x.value.real();
  const double right = y.value.real();
  if (symbol == "//" || symbol == "%") {
    return Number::of_real(floor_arithmetic(symbol == "//", left, right));
  }
  return symbol == "**" ? real_power(left, right)
                        : Number::of_real(field_arithmetic(symbol, left, right, kind));
}

}  // namespace tenon::expression
