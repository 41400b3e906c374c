#include "io/float_text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>

namespace tenon::core {
namespace {

/// The most digits after the point, within a tensor.
constexpr int precision = 8;

/// A magnitude in decimal. The digits stand for `whole`.`fraction` times 10 to the `exponent`.
struct Decimal {
  std::string whole;
  std::string fraction;
  int exponent = 0;
};

template <class Float, class... Options>
Decimal decimal(Float magnitude, Options... options) {
  std::array<char, 64> buffer{};
  std::to_chars(buffer.data(), &buffer.back(), magnitude, options...);
  const std::string_view text = buffer.data();
  const std::string_view digits = text.substr(0, text.find('e'));
  const std::size_t point = std::min(digits.find('.'), digits.size());
  return {std::string(digits.substr(0, point)),
          std::string(digits.substr(std::min(point + 1, digits.size()))),
          digits.size() < text.size() ? std::atoi(&text[digits.size() + 1]) : 0};
}

Decimal trimmed(Decimal number) {
  number.fraction.erase(number.fraction.find_last_not_of('0') + 1);
  return number;
}

double rounded_to(DType dtype, double value) {
  return visit(dtype, [&]<class T>() { return convert<double>(convert<T>(value)); });
}

/// The standard library has no 16-bit floats, so this tries one length after another.
Decimal shortest_half(double magnitude, DType dtype) {
  for (int digits = 0;; ++digits) {
    const Decimal nearest = decimal(magnitude, std::chars_format::scientific, digits);
    // Above a power of two the gap is twice as wide, so the decimal after the nearest may fit.
    for (const int step : {0, 1}) {
      const std::string text = std::to_string(std::stol(nearest.whole + nearest.fraction) + step) +
                               'e' + std::to_string(nearest.exponent - digits);
      double candidate = 0;
      std::from_chars(text.data(), text.data() + text.size(), candidate);
      if (rounded_to(dtype, candidate) == magnitude) {
        return decimal(candidate, std::chars_format::scientific);
      }
    }
  }
}

/// The fewest digits that read back as the same value, with one before the point.
Decimal shortest(double magnitude, DType dtype) {
  if (is_half(dtype)) {
    return shortest_half(magnitude, dtype);
  }
  return dtype == float32 ? decimal(static_cast<float>(magnitude), std::chars_format::scientific)
                          : decimal(magnitude, std::chars_format::scientific);
}

Decimal without_exponent(const Decimal& number) {
  std::string digits = number.whole + number.fraction;
  if (number.exponent < 0) {
    return {"0", std::string(-number.exponent - 1, '0') + digits};
  }
  const std::size_t point = number.exponent + 1;
  digits.resize(std::max(digits.size(), point), '0');
  return {digits.substr(0, point), digits.substr(point)};
}

std::string padded_left(std::string text, std::size_t width, char filler) {
  return text.insert(0, width - std::min(width, text.size()), filler);
}

std::string exponent_text(int exponent, std::size_t width) {
  return (exponent < 0 ? "e-" : "e+") + padded_left(std::to_string(std::abs(exponent)), width, '0');
}

std::string sign_text(double value, bool always) {
  if (std::signbit(value) && !std::isnan(value)) {
    return "-";
  }
  return always ? "+" : "";
}

std::string non_finite_text(double value) { return std::isnan(value) ? "nan" : "inf"; }

/// Where scientific notation starts: narrow types stop short of digits that they do not hold.
double scientific_from(DType dtype, double for_float64) {
  if (is_half(dtype)) {
    return 1e3;
  }
  return dtype == float32 ? 1e6 : for_float64;
}

/// `whole_suffix` follows a number that has neither a fraction nor an exponent.
std::string lone_text(double value, DType dtype, bool always_sign, const char* whole_suffix) {
  const std::string sign = sign_text(value, always_sign);
  if (!std::isfinite(value)) {
    return sign + non_finite_text(value);
  }
  const double magnitude = std::abs(value);
  const Decimal number = shortest(magnitude, dtype);
  if (magnitude != 0 && (magnitude < 1e-4 || magnitude >= scientific_from(dtype, 1e16))) {
    return sign + number.whole + (number.fraction.empty() ? "" : ".") + number.fraction +
           exponent_text(number.exponent, 2);
  }
  const Decimal plain = without_exponent(number);
  return sign + plain.whole + (plain.fraction.empty() ? whole_suffix : '.' + plain.fraction);
}

bool needs_scientific(std::span<const double> values, DType dtype) {
  double least = HUGE_VAL;
  double greatest = 0;
  for (const double value : values) {
    if (std::isfinite(value) && value != 0) {
      least = std::min(least, std::abs(value));
      greatest = std::max(greatest, std::abs(value));
    }
  }
  return greatest >= scientific_from(dtype, 1e8) || least < rounded_to(dtype, 1e-4) ||
         rounded_to(dtype, greatest / least) > 1000;
}

/// The notation and the widths that some real numbers share.
class Column {
 public:
  Column(std::span<const double> values, DType dtype, bool always_sign)
      : dtype_(dtype), always_sign_(always_sign), scientific_(needs_scientific(values, dtype)) {
    for (const double value : values) {
      const std::size_t sign = sign_text(value, always_sign).size();
      if (!std::isfinite(value)) {
        non_finite_width_ = std::max(non_finite_width_, sign + 3);
        continue;
      }
      const Decimal number = digits(std::abs(value));
      whole_width_ = std::max(whole_width_, sign + number.whole.size());
      fraction_width_ = std::max(fraction_width_, number.fraction.size());
      exponent_width_ = std::max(exponent_width_, std::to_string(std::abs(number.exponent)).size());
    }
  }

  /// `suffix` goes right after the number, before any padding.
  [[nodiscard]] std::string text(double value, const char* suffix) const {
    const std::size_t exponent_room = scientific_ ? 2 + exponent_width_ : 0;
    const std::size_t width =
        std::max(whole_width_ + 1 + fraction_width_ + exponent_room, non_finite_width_);
    const std::string sign = sign_text(value, always_sign_);
    if (!std::isfinite(value)) {
      return padded_left(sign + non_finite_text(value), width, ' ') + suffix;
    }
    Decimal number = digits(std::abs(value));
    if (scientific_ && number.fraction.size() < fraction_width_) {
      number = decimal(std::abs(value), std::chars_format::scientific,
                       static_cast<int>(fraction_width_));
    }
    const std::size_t padding = fraction_width_ - number.fraction.size();
    const std::string exponent = scientific_ ? exponent_text(number.exponent, exponent_width_) : "";
    return padded_left(sign + number.whole + '.' + number.fraction + exponent, width - padding,
                       ' ') +
           suffix + std::string(padding, ' ');
  }

 private:
  [[nodiscard]] Decimal digits(double magnitude) const {
    const Decimal unique = shortest(magnitude, dtype_);
    Decimal number = scientific_ ? unique : without_exponent(unique);
    if (number.fraction.size() <= precision) {
      return number;
    }
    const auto notation = scientific_ ? std::chars_format::scientific : std::chars_format::fixed;
    return trimmed(decimal(magnitude, notation, precision));
  }

  DType dtype_;
  bool always_sign_;
  bool scientific_;
  std::size_t whole_width_ = 0;
  std::size_t fraction_width_ = 0;
  std::size_t exponent_width_ = 2;
  std::size_t non_finite_width_ = 0;
};

}  // namespace

std::string scalar_text(std::complex<double> value, DType dtype) {
  if (!is_complex(dtype)) {
    return lone_text(value.real(), dtype, false, ".0");
  }
  const DType part = part_dtype(dtype);
  if (value.real() == 0 && !std::signbit(value.real())) {
    return lone_text(value.imag(), part, false, "") + 'j';
  }
  return '(' + lone_text(value.real(), part, false, "") + lone_text(value.imag(), part, true, "") +
         "j)";
}

std::vector<std::string> aligned_texts(std::span<const std::complex<double>> values, DType dtype) {
  std::vector<double> reals;
  std::vector<double> imaginaries;
  for (const std::complex<double> value : values) {
    reals.push_back(value.real());
    if (is_complex(dtype)) {
      imaginaries.push_back(value.imag());
    }
  }
  const Column real(reals, part_dtype(dtype), false);
  const Column imaginary(imaginaries, part_dtype(dtype), true);
  std::vector<std::string> texts;
  for (const std::complex<double> value : values) {
    texts.push_back(real.text(value.real(), "") +
                    (is_complex(dtype) ? imaginary.text(value.imag(), "j") : ""));
  }
  return texts;
}

}  // namespace tenon::core
