// For functions that CPython calls directly, without nanobind between.
#pragma once

#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <tenon/residence.hpp>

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
  if (PyUnicode_Check(string.ptr()) && PyUnicode_IS_COMPACT_ASCII(string.ptr()) != 0) {
    return {static_cast<const char*>(PyUnicode_DATA(string.ptr())),
            static_cast<std::size_t>(PyUnicode_GET_LENGTH(string.ptr()))};
  }
  Py_ssize_t size = 0;
  const char* text = PyUnicode_AsUTF8AndSize(string.ptr(), &size);
  if (text == nullptr) {
    throw nb::python_error();
  }
  return {text, static_cast<std::size_t>(size)};
}

/// Of a list or a tuple.
inline std::span<PyObject* const> items_in(PyObject* list) {
  return {PySequence_Fast_ITEMS(list), static_cast<std::size_t>(PySequence_Fast_GET_SIZE(list))};
}

/// Empty unless it is an `int` itself, and fits.
inline std::optional<std::int64_t> plain_integer_in(PyObject* object) {
  int overflow = 1;
  const std::int64_t value =
      PyLong_CheckExact(object) ? PyLong_AsLongLongAndOverflow(object, &overflow) : 0;
  return overflow == 0 ? std::optional(value) : std::nullopt;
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
  return tenon::detail::is_for_cpu(tensor) ? static_cast<double>(tensor.numel()) : long_work;
}

}  // namespace tenon::python
