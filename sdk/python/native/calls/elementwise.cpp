#include "native/calls/elementwise.hpp"

#include <algorithm>
#include <cmath>
#include <tenon/creation.hpp>
#include <tenon/elementwise.hpp>

#include "native/boundary/slots.hpp"
#include "native/boundary/values.hpp"

namespace tenon::python {
namespace {

#define TENON_ENTRY_1(name)                                         \
  {#name, 1, [](Operand x, Operand) { return name(std::move(x)); }, \
   [](Operand x, Operand, const Tensor& out) { name(std::move(x), out); }},
#define TENON_ENTRY_2(name) {#name, 2, name, name},
#define TENON_ENTRY(constant, name, number, arity, ...) TENON_ENTRY_##arity(name)

// clang-format off
const auto elementwise_functions = std::to_array<Elementwise>({
    TENON_ELEMENTWISE_OPS(TENON_ENTRY)
    TENON_ENTRY_1(positive)
    TENON_ENTRY_1(square)
    TENON_ENTRY_1(reciprocal)
    TENON_ENTRY_1(logical_not)
    TENON_ENTRY_2(logical_and)
    TENON_ENTRY_2(logical_or)
    TENON_ENTRY_2(logical_xor)
    TENON_ENTRY_2(greater)
    TENON_ENTRY_2(greater_equal)
});
// clang-format on

/// An integer beyond 64 bits counts only where NumPy would not have to store it as an integer.
Scalar huge_integer(nb::handle integer, const Tensor* partner, std::string_view function) {
  const bool compares = function.ends_with("equal") || function == "less" || function == "greater";
  const bool meets_floats = partner != nullptr && is_inexact(partner->dtype());
  if (compares && partner != nullptr && !meets_floats) {
    return integer < nb::int_(0) ? -INFINITY : INFINITY;
  }
  if (!meets_floats && function != "divide") {
    raise(PyExc_OverflowError, std::string(function) + ": the integer does not fit in 64 bits");
  }
  return nb::cast<double>(checked(PyNumber_Float(integer.ptr())));
}

/// Whether a weak number gives the same result, and so saves making a tensor.
bool may_be_weak(DType dtype, const Tensor* partner) {
  return partner != nullptr && (partner->dtype() == float64 ||
                                promote_types(partner->dtype(), dtype) == partner->dtype());
}

template <class Body>
auto with_operands(const Elementwise& function, nb::handle x, nb::handle y, const Body& body) {
  Input first(x, function.arity == 2 ? tensor_in(y) : nullptr, function.name);
  Input second(function.arity == 2 ? y : Py_False, tensor_in(x), function.name);
  const double one = first.work();
  const double other = second.work();
  return run([&] { return body(first.operand(), second.operand()); },
             (one == other ? one : one * other) >= long_work);
}

}  // namespace

const Elementwise* find_elementwise(std::string_view name) {
  const auto* found = std::ranges::find(elementwise_functions, name, &Elementwise::name);
  return found != elementwise_functions.end() ? found : nullptr;
}

nb::object apply(const Elementwise& function, nb::handle x, nb::handle y) {
  return to_result(with_operands(function, x, y, function.call));
}

void apply(const Elementwise& function, nb::handle x, nb::handle y, const Tensor& out) {
  with_operands(function, x, y, [&](Operand first, Operand second) {
    function.into(std::move(first), std::move(second), out);
  });
}

bool is_plain(nb::handle object) {
  PyObject* given = object.ptr();
  return Py_IS_TYPE(given, tensor_type) || PyFloat_CheckExact(given) || PyLong_Check(given) ||
         PyComplex_CheckExact(given) || is_ndarray(object) || numpy_scalar_in(object) ||
         PyList_Check(given) || PyTuple_Check(given) || tensor_in(object) != nullptr;
}

void Input::read(nb::handle object, const Tensor* partner, std::string_view function) {
  PyObject* given = object.ptr();
  if (PyFloat_CheckExact(given)) {
    number_ = PyFloat_AS_DOUBLE(given);
  } else if (PyBool_Check(given)) {
    number_ = given == Py_True;
  } else if (PyLong_Check(given)) {
    const std::optional<Scalar> integer = integer_in(object);
    number_ = integer ? *integer : huge_integer(object, partner, function);
  } else if (PyComplex_CheckExact(given)) {
    number_ = std::complex(PyComplex_RealAsDouble(given), PyComplex_ImagAsDouble(given));
  } else if (is_ndarray(object)) {
    Tensor copied = copy_of_small(object);
    owned_ = copied.defined() ? std::move(copied) : to_tensor(object);
  } else if (const std::optional<StrongScalar> scalar = numpy_scalar_in(object)) {
    if (may_be_weak(scalar->dtype, partner)) {
      number_ = scalar->value();
    } else {
      owned_ = scalar->tensor();
    }
  } else {
    owned_ = to_tensor(object);
  }
}

double Input::work() const {
  const Tensor& tensor = borrowed_ != nullptr ? *borrowed_ : owned_;
  return tensor.defined() ? weight(tensor) : 1;
}

}  // namespace tenon::python
