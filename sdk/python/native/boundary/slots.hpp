// For functions that CPython calls directly, without nanobind between.
#pragma once

#include <cstring>
#include <string>

#include "native/binding.hpp"

namespace tenon::python {

/// Sets Python's error from the exception that is being handled.
void raise_current() noexcept;

[[noreturn]] void raise(PyObject* type, const std::string& message);

/// Takes over a new reference, or throws the error that a null one stands for.
inline nb::object checked(PyObject* object) {
  if (object == nullptr) {
    throw nb::python_error();
  }
  return nb::steal(object);
}

/// What `body` returns, or else Python's mark of failure: null for an object, -1 for a number.
template <class Body>
auto guarded(const Body& body) {
  constexpr bool is_number = std::is_arithmetic_v<decltype(body())>;
  try {
    if constexpr (is_number) {
      return body();
    } else {
      return nb::object(body()).release().ptr();
    }
  } catch (const std::exception&) {
    raise_current();
    if constexpr (is_number) {
      return decltype(body()){-1};
    } else {
      return static_cast<PyObject*>(nullptr);
    }
  }
}

template <class Function>
PyType_Slot slot(int number, Function* function) {
  return {number, reinterpret_cast<void*>(function)};
}

/// A name from one of the package's modules, which hold the rare and slow cases.
nb::object from_package(const char* module, const char* name);

/// It borrows from the string. A lone surrogate raises UnicodeEncodeError.
inline std::string_view text_in(nb::handle string) {
  Py_ssize_t size = 0;
  const char* text = PyUnicode_AsUTF8AndSize(string.ptr(), &size);
  if (text == nullptr) {
    throw nb::python_error();
  }
  return {text, static_cast<std::size_t>(size)};
}

inline std::string path_in(const nb::bytes& path) {
  if (std::strlen(path.c_str()) != path.size()) {
    raise(PyExc_ValueError, "expected a path, got one with a null byte in it");
  }
  return path.c_str();
}

inline const Tensor& self_of(PyObject* self) {
  return reinterpret_cast<TensorObject*>(self)->tensor;
}

inline bool is_scalar(nb::handle object) {
  return tensor_in(object) != nullptr && reinterpret_cast<TensorObject*>(object.ptr())->is_scalar;
}

/// Beside work on this many elements, handing the GIL over and taking it back costs little.
inline constexpr double long_work = 8192;

/// The tensor's share in the work of a call. A device may always make its caller wait.
inline double weight(const Tensor& tensor) {
  return tensor.device() == "cpu" ? static_cast<double>(tensor.numel()) : long_work;
}

}  // namespace tenon::python
