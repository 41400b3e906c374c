// What a file of bindings needs. Tensor, DType and Shape serve as nanobind's arguments and results,
// as does Generator, and Tenon's errors become Python's. A Tensor argument takes any array-like.
//
//   module.def("solve", [](const Tensor& a, const Tensor& b) {
//     return run([&] { return solve(a, b); });
//   });
#pragma once

#include <nanobind/nanobind.h>

#include <exception>
#include <tenon/tensor.hpp>

#include "native/boundary/threads.hpp"

namespace tenon::python {

namespace nb = nanobind;

struct TensorObject {
  PyObject head;
  Tensor tensor;
  PyObject* weak_references;
  /// It stands where NumPy has a scalar, so `s += 1` makes a new tensor. Other 0-d ones are arrays.
  bool is_scalar;
};

/// `tenon.Tensor`. It is a plain heap type, for speed: add to it with `nb::setattr`.
extern PyTypeObject* tensor_type;

/// Null if the object is something else.
inline Tensor* tensor_in(nb::handle object) {
  return PyObject_TypeCheck(object.ptr(), tensor_type) != 0
             ? &reinterpret_cast<TensorObject*>(object.ptr())->tensor
             : nullptr;
}

/// None for a tensor that holds nothing.
nb::object to_python(Tensor tensor, PyTypeObject* type = tensor_type);
/// For what was computed or picked: a scalar if it is 0-d.
nb::object to_result(Tensor tensor);
nb::object to_python(DType dtype);
nb::object to_python(const Shape& shape);

/// As `tenon.asarray`.
Tensor to_tensor(nb::handle object);
DType to_dtype(nb::handle object);
Shape to_shape(nb::handle object);

/// Drops a reference from any thread, even under one of Tenon's locks, where waiting for the GIL
/// could deadlock. It takes effect at the next `catch_up`.
void release_later(PyObject* object);

/// Drops those references, and issues the warnings that have been logged, which may raise.
void catch_up();

/// Calls Tenon, without the GIL if that may take long, and then catches up.
template <class Body>
auto run(const Body& body, bool may_be_long = true) {
  const auto unlocked = [&] {
    const WithoutGil others(may_be_long);
    return body();
  };
  if constexpr (std::is_void_v<decltype(body())>) {
    unlocked();
    catch_up();
  } else {
    auto result = unlocked();
    catch_up();
    return result;
  }
}

// Each adds its part to `tenon._native`.
void bind_boundary(nb::module_& module);
void bind_tensor(nb::module_& module);
void bind_functions(nb::module_& module);
void bind_nn(nb::module_& module);
void bind_dlpack(nb::module_& module);
void bind_files(nb::module_& module);
void bind_runtime(nb::module_& module);
void bind_generator(nb::module_& module);
void bind_gradients(nb::module_& module);

}  // namespace tenon::python

namespace nanobind::detail {

template <class T, T (*Read)(handle)>
struct TenonCaster {
  NB_TYPE_CASTER(T, const_name("object"))

  bool from_python(handle source, std::uint32_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    try {
      value = Read(source);
      return true;
    } catch (const std::exception&) {
      return false;
    }
  }
  static handle from_cpp(const T& result, rv_policy /*policy*/,
                         cleanup_list* /*cleanup*/) noexcept {
    try {
      return tenon::python::to_python(result).release();
    } catch (const std::exception&) {
      return PyErr_NoMemory();
    }
  }
};

template <>
struct type_caster<tenon::Tensor> : TenonCaster<tenon::Tensor, tenon::python::to_tensor> {};
template <>
struct type_caster<tenon::DType> : TenonCaster<tenon::DType, tenon::python::to_dtype> {};
template <>
struct type_caster<tenon::Shape> : TenonCaster<tenon::Shape, tenon::python::to_shape> {};

}  // namespace nanobind::detail
