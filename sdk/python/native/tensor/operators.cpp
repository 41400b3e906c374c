// Arithmetic and comparisons.
#include <tenon/elementwise.hpp>
#include <tenon/linalg.hpp>

#include "native/calls/elementwise.hpp"
#include "native/tensor/parts.hpp"

namespace tenon::python {
namespace {

/// Whether the other operand should have its turn instead.
bool yields_to(PyObject* object) {
  return !is_plain(object) &&
         !nb::cast<bool>(from_package("tenon._coercion", "is_operand")(nb::handle(object)));
}

/// `[0] * n` is a longer list, as with NumPy's integers.
bool repeats(const Elementwise& function, PyObject* list, PyObject* count) {
  return (PyList_Check(list) || PyTuple_Check(list)) && function.name == "multiply" &&
         is_scalar(count) && is_integer(self_of(count).dtype());
}

PyObject* binary(const Elementwise& function, PyObject* x, PyObject* y) {
  return guarded([&] {
    return yields_to(x) || yields_to(y) || repeats(function, x, y) || repeats(function, y, x)
               ? nb::borrow(Py_NotImplemented)
               : apply(function, x, y);
  });
}

PyObject* in_place(const Elementwise& function, PyObject* x, PyObject* y) {
  // A leaf is a variable, however its first value was made.
  if (is_scalar(x) && !(self_of(x).requires_grad() && self_of(x).is_leaf())) {
    return binary(function, x, y);
  }
  return guarded([&] {
    if (yields_to(y)) {
      return nb::borrow(Py_NotImplemented);
    }
    apply(function, x, y, self_of(x));
    return nb::borrow(x);
  });
}

/// C++ takes a write to `x[i]` for a mistake, except by an operator or by `assign` to a variable,
/// which makes the element a tensor like any other. Python writes it back.
Tensor writable(const Tensor& x) {
  if (x.rank() == 0) {
    x.assign(x);
  }
  return x;
}

constexpr Elementwise floor_division{
    "floor_divide", 2, floor_divide,
    [](Operand x, Operand y, const Tensor& out) { floor_divide(x, std::move(y), writable(out)); }};
constexpr Elementwise power{"pow", 2, pow, [](Operand x, Operand y, const Tensor& out) {
                              pow(x, std::move(y), writable(out));
                            }};

template <const Elementwise& Function>
void add_arithmetic(Slots& slots, int plain, int augmented) {
  slots.push_back(slot(plain, +[](PyObject* x, PyObject* y) { return binary(Function, x, y); }));
  slots.push_back(
      slot(augmented, +[](PyObject* x, PyObject* y) { return in_place(Function, x, y); }));
}

template <Tensor (*Function)(Operand)>
PyObject* unary(PyObject* self) {
  return guarded([&] {
    const Tensor& x = self_of(self);
    return to_result(run([&] { return Function(x); }, weight(x) >= long_work));
  });
}

template <PyObject* (*Way)(const Elementwise&, PyObject*, PyObject*)>
PyObject* raised(PyObject* x, PyObject* y, PyObject* modulus) {
  return modulus == Py_None ? Way(power, x, y) : Py_NewRef(Py_NotImplemented);
}

PyObject* compare(PyObject* x, PyObject* y, int relation) {
  // In the order of Py_LT and the rest.
  static const std::array relations{find_elementwise("less"),    find_elementwise("less_equal"),
                                    find_elementwise("equal"),   find_elementwise("not_equal"),
                                    find_elementwise("greater"), find_elementwise("greater_equal")};
  return binary(*relations[relation], x, y);
}

PyObject* matrix_product(PyObject* x, PyObject* y) {
  return guarded([&] {
    if (yields_to(x) || yields_to(y)) {
      return nb::borrow(Py_NotImplemented);
    }
    Tensor made_a;
    Tensor made_b;
    const Tensor& a = tensor_in(x) != nullptr ? self_of(x) : made_a = to_tensor(x);
    const Tensor& b = tensor_in(y) != nullptr ? self_of(y) : made_b = to_tensor(y);
    return to_result(run([&] { return matmul(a, b); }, weight(a) * weight(b) >= 16 * long_work));
  });
}

}  // namespace

void add_operators(Slots& slots) {
#define TENON_ADD_ARITHMETIC(function, symbol, plain, augmented)                                   \
  static constexpr Elementwise function##_operator{#function, 2, function,                         \
                                                   [](Operand, Operand y, const Tensor& out) {     \
                                                     const_cast<Tensor&>(out) symbol std::move(y); \
                                                   }};                                             \
  add_arithmetic<function##_operator>(slots, plain, augmented)

  TENON_ADD_ARITHMETIC(add, +=, Py_nb_add, Py_nb_inplace_add);
  TENON_ADD_ARITHMETIC(subtract, -=, Py_nb_subtract, Py_nb_inplace_subtract);
  TENON_ADD_ARITHMETIC(multiply, *=, Py_nb_multiply, Py_nb_inplace_multiply);
  TENON_ADD_ARITHMETIC(divide, /=, Py_nb_true_divide, Py_nb_inplace_true_divide);
  TENON_ADD_ARITHMETIC(remainder, %=, Py_nb_remainder, Py_nb_inplace_remainder);
  TENON_ADD_ARITHMETIC(bitwise_and, &=, Py_nb_and, Py_nb_inplace_and);
  TENON_ADD_ARITHMETIC(bitwise_or, |=, Py_nb_or, Py_nb_inplace_or);
  TENON_ADD_ARITHMETIC(bitwise_xor, ^=, Py_nb_xor, Py_nb_inplace_xor);
  TENON_ADD_ARITHMETIC(bitwise_left_shift, <<=, Py_nb_lshift, Py_nb_inplace_lshift);
  TENON_ADD_ARITHMETIC(bitwise_right_shift, >>=, Py_nb_rshift, Py_nb_inplace_rshift);
#undef TENON_ADD_ARITHMETIC
  add_arithmetic<floor_division>(slots, Py_nb_floor_divide, Py_nb_inplace_floor_divide);
  slots.insert(slots.end(),
               {slot(Py_nb_power, raised<binary>), slot(Py_nb_inplace_power, raised<in_place>),
                slot(Py_nb_negative, unary<negative>), slot(Py_nb_positive, unary<positive>),
                slot(Py_nb_absolute, unary<abs>), slot(Py_nb_invert, unary<bitwise_invert>),
                slot(Py_nb_matrix_multiply, matrix_product), slot(Py_tp_richcompare, compare)});
}

}  // namespace tenon::python
