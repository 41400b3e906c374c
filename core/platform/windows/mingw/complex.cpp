// The complex functions behind std::complex, in place of MinGW's, which overflow early and lose
// small parts. These are the formulas of Kahan's "Branch Cuts for Complex Elementary Functions",
// in long double, where no square of a double overflows. Infinite and NaN arguments go to MinGW's
// long double versions, which follow Annex G of the C standard.
#include <algorithm>
#include <cmath>
#include <complex>

namespace {

using Real = long double;
using Complex = std::complex<Real>;

// An angle is a double, since only the double versions reduce it rightly.
Real sine(Real angle) { return std::sin(static_cast<double>(angle)); }
Real cosine(Real angle) { return std::cos(static_cast<double>(angle)); }

bool is_finite(Complex z) { return std::isfinite(z.real()) && std::isfinite(z.imag()); }

/// A product in which an exact 0 outweighs a size that has overflowed.
Real scaled(Real size, Real factor) {
  return factor * (factor == 0 ? std::copysign(1, size) : size);
}

Complex times_i(Complex z) { return {-z.imag(), z.real()}; }
Complex over_i(Complex z) { return {z.imag(), -z.real()}; }

Complex square_root(Complex z) {
  if (!is_finite(z) || z == Real{0}) {
    return std::sqrt(z);
  }
  const Real length = std::sqrt(std::norm(z));
  const Real larger = std::sqrt((length + std::abs(z.real())) / 2);
  const Real smaller = z.imag() / (2 * larger);
  return z.real() >= 0 ? Complex(larger, smaller)
                       : Complex(std::abs(smaller), std::copysign(larger, z.imag()));
}

Complex exponential(Complex z) {
  if (!is_finite(z)) {
    return std::exp(z);
  }
  const Real radius = std::exp(z.real());
  return {radius * cosine(z.imag()), scaled(radius, sine(z.imag()))};
}

Complex logarithm(Complex z) {
  if (!is_finite(z)) {
    return std::log(z);
  }
  const Real larger = std::max(std::abs(z.real()), std::abs(z.imag()));
  const Real smaller = std::min(std::abs(z.real()), std::abs(z.imag()));
  const Real log_of_square = larger > 0.5 && larger < 2
                                 ? std::log1p(((larger - 1) * (larger + 1)) + (smaller * smaller))
                                 : std::log((larger * larger) + (smaller * smaller));
  return {log_of_square / 2, std::atan2(z.imag(), z.real())};
}

Complex hyperbolic_sine(Complex z) {
  if (!is_finite(z)) {
    return std::sinh(z);
  }
  return {std::sinh(z.real()) * cosine(z.imag()), scaled(std::cosh(z.real()), sine(z.imag()))};
}

Complex circular_sine(Complex z) {
  const Complex result = over_i(hyperbolic_sine(times_i(z)));
  // The standard leaves this infinity's sign open. It is the one that Linux gives.
  const bool is_open = std::isnan(result.real()) && std::isinf(result.imag());
  return {result.real(), is_open ? std::abs(result.imag()) : result.imag()};
}

Complex hyperbolic_cosine(Complex z) {
  if (!is_finite(z)) {
    return std::cosh(z);
  }
  return {std::cosh(z.real()) * cosine(z.imag()), scaled(std::sinh(z.real()), sine(z.imag()))};
}

Complex hyperbolic_tangent(Complex z) {
  if (std::isnan(z.real()) || !std::isfinite(z.imag())) {
    const Complex result = std::tanh(z);
    return {z.real() == 0 ? z.real() : result.real(), result.imag()};
  }
  // Beyond this the result, as a double, no longer changes.
  const Real rise = std::sinh(std::clamp<Real>(z.real(), -1000, 1000));
  const Real tangent = std::tan(static_cast<double>(z.imag()));
  const Real secant_squared = 1 + (tangent * tangent);
  return Complex(secant_squared * std::sqrt(1 + (rise * rise)) * rise, tangent) /
         (1 + (secant_squared * rise * rise));
}

Complex arc_sine(Complex z) {
  if (!is_finite(z)) {
    return std::asin(z);
  }
  const Complex below = square_root({1 - z.real(), -z.imag()});
  const Complex above = square_root({1 + z.real(), z.imag()});
  return {std::atan2(z.real(), (below.real() * above.real()) - (below.imag() * above.imag())),
          std::asinh((below.real() * above.imag()) - (below.imag() * above.real()))};
}

Complex arc_cosine(Complex z) {
  if (!is_finite(z)) {
    return std::acos(z);
  }
  const Complex below = square_root({1 - z.real(), -z.imag()});
  const Complex above = square_root({1 + z.real(), z.imag()});
  return {2 * std::atan2(below.real(), above.real()),
          std::asinh((above.real() * below.imag()) - (above.imag() * below.real()))};
}

Complex area_cosine(Complex z) {
  const Complex angle = arc_cosine(z);
  return {std::abs(angle.imag()), std::copysign(angle.real(), z.imag())};
}

Complex area_tangent(Complex z) {
  if (!is_finite(z)) {
    return std::atanh(z);
  }
  const Real x = std::abs(z.real());
  const Real y = z.imag();
  return {std::copysign(std::log1p(4 * x / (((1 - x) * (1 - x)) + (y * y))) / 4, z.real()),
          std::atan2(2 * y, ((1 - x) * (1 + x)) - (y * y)) / 2};
}

template <class T, class Raw>
Raw power(Raw x, Raw y) {
  const Complex base = std::complex<T>(x);
  const Complex exponent = std::complex<T>(y);
  return std::complex<T>(exponential(exponent * logarithm(base))).__rep();
}

}  // namespace

#define TENON_COMPLEX_OF(T, name, formula)           \
  extern "C" __complex__ T name(__complex__ T raw) { \
    const Complex z = std::complex<T>(raw);          \
    return std::complex<T>(formula).__rep();         \
  }
#define TENON_COMPLEX(name, formula)      \
  TENON_COMPLEX_OF(double, name, formula) \
  TENON_COMPLEX_OF(float, name##f, formula)

TENON_COMPLEX(csqrt, square_root(z))
TENON_COMPLEX(cexp, exponential(z))
TENON_COMPLEX(clog, logarithm(z))
TENON_COMPLEX(csinh, hyperbolic_sine(z))
TENON_COMPLEX(ccosh, hyperbolic_cosine(z))
TENON_COMPLEX(ctanh, hyperbolic_tangent(z))
TENON_COMPLEX(csin, circular_sine(z))
TENON_COMPLEX(ccos, hyperbolic_cosine(times_i(z)))
TENON_COMPLEX(ctan, over_i(hyperbolic_tangent(times_i(z))))
TENON_COMPLEX(casin, arc_sine(z))
TENON_COMPLEX(cacos, arc_cosine(z))
TENON_COMPLEX(catan, over_i(area_tangent(times_i(z))))
TENON_COMPLEX(casinh, over_i(arc_sine(times_i(z))))
TENON_COMPLEX(cacosh, area_cosine(z))
TENON_COMPLEX(catanh, area_tangent(z))

extern "C" __complex__ double cpow(__complex__ double x, __complex__ double y) {
  return power<double>(x, y);
}

extern "C" __complex__ float cpowf(__complex__ float x, __complex__ float y) {
  return power<float>(x, y);
}
