#include <tenon/math.hpp>

#include "functions/rows/rows.hpp"

namespace tenon::functions {
namespace {

template <auto Test>
auto closeness(Operand x, Operand y, double rtol, double atol, bool equal_nan) {
  return Test(x, y, {rtol, atol, equal_nan});
}

std::vector<Tensor> both(const std::pair<Tensor, Tensor>& pair) {
  return {pair.first, pair.second};
}

Tensor without_nan(Operand x, bool copies, double nan, std::optional<double> posinf,
                   std::optional<double> neginf) {
  Tensor result = nan_to_num(x, nan, posinf, neginf);
  if (copies || x.tensor() == nullptr) {
    return result;
  }
  x.tensor()->assign(std::move(result));
  return *x.tensor();
}

}  // namespace

void add_math(Table& table) {
  table.add("nan_to_num(x, copy=True, nan=0.0, posinf=None, neginf=None)",
            "With finite numbers in the place of NaN and the infinities.", without_nan);
  table.add("isclose(x|a, y|b, rtol=1e-05, atol=1e-08, equal_nan=False)",
            "For each element: whether abs(x - y) <= atol + rtol * abs(y).", closeness<isclose>);
  table.add("allclose(x|a, y|b, rtol=1e-05, atol=1e-08, equal_nan=False)",
            "Whether isclose holds for every element.", closeness<allclose>);
  table.add("angle(z, deg=False)", "The angle from the positive real axis.", angle);
  table.add("isreal(x)", "For each element: whether its imaginary part is 0.", isreal);
  table.add("iscomplex(x)", "For each element: whether its imaginary part is not 0.", iscomplex);
  table.add("real_if_close(x|a, tol=100.0)",
            "The real part, if every imaginary part is under tol epsilons.", real_if_close);
  table.add("isposinf(x)", "For each element: whether it is inf.", isposinf);
  table.add("isneginf(x)", "For each element: whether it is -inf.", isneginf);
  table.add("fmax(x|x1, y|x2)", "For each element: the greater, passing over NaN.", fmax);
  table.add("fmin(x|x1, y|x2)", "For each element: the lesser, passing over NaN.", fmin);
  table.add("round|around(x|a, decimals=0)", "Rounded to that many places, with ties to even.",
            static_cast<Tensor (*)(Operand, Int)>(round));
  table.add("rint(x)", "For each element: the nearest integer, as a float.", rint);
  table.add("sinc(x)", "For each element: sin(pi x) / (pi x).", sinc);
  table.add("fabs(x)", "For each element: the magnitude of a real number, as a float.", fabs);
  table.add("deg2rad|radians(x)", "For each element: degrees as radians.", deg2rad);
  table.add("rad2deg|degrees(x)", "For each element: radians as degrees.", rad2deg);
  table.add("i0(x)", "For each element: the modified Bessel function of order 0.", i0);
  table.add("heaviside(x|x1, y|x2)", "For each element: 0 below 0, y at 0, and 1 above.",
            heaviside);
  table.add("fmod(x|x1, y|x2)", "For each element: x mod y with x's sign.", fmod);
  table.add("modf(x)", "The fractional and the whole parts.",
            [](Operand x) { return both(modf(x)); });
  table.add("divmod(x|x1, y|x2)", "x // y and x % y.",
            [](Operand x, Operand y) { return both(divmod(x, y)); });
}

}  // namespace tenon::functions
