// NumPy's functions on tensors. Only the usual case is here; tenon/_numpy.py has the others.
#include <algorithm>

#include "native/boundary/values.hpp"
#include "native/calls/elementwise.hpp"
#include "native/tensor/parts.hpp"

namespace tenon::python {
namespace {

/// From NumPy's functions and ufuncs to Tenon's. It is filled in as they are met.
nb::handle forwards;

/// Whether to leave a failed call to the slow way, which finds out if NumPy can do it. This error
/// comes before anything is written.
bool may_be_a_gap() {
  const bool may = PyErr_ExceptionMatches(PyExc_TypeError) != 0;
  if (may) {
    PyErr_Clear();
  }
  return may;
}

PyObject* slowly(const char* name, PyObject* const* given, Py_ssize_t count, PyObject* keywords) {
  return guarded([&] {
    return checked(
        PyObject_Vectorcall(from_package("tenon._numpy", name).ptr(), given, count, keywords));
  });
}

bool are_plain_types(PyObject* types) {
  return PyTuple_Check(types) &&
         std::all_of(
             &PyTuple_GET_ITEM(types, 0), &PyTuple_GET_ITEM(types, PyTuple_GET_SIZE(types)),
             [](PyObject* type) {
               const auto* named = reinterpret_cast<PyTypeObject*>(type);
               return named == tensor_type ||
                      (PyType_Check(type) && std::string_view(named->tp_name) == "numpy.ndarray");
             });
}

}  // namespace

PyObject* array_ufunc(PyObject* /*self*/, PyObject* const* given, Py_ssize_t count,
                      PyObject* keywords) {
  const bool is_call = count > 2 && PyUnicode_Check(given[1]) &&
                       PyUnicode_CompareWithASCIIString(given[1], "__call__") == 0;
  PyObject* function = is_call ? PyDict_GetItem(forwards.ptr(), given[0]) : nullptr;
  if (function != nullptr && std::all_of(given + 2, given + count, is_plain)) {
    PyObject* result = PyObject_Vectorcall(function, given + 2, count - 2, keywords);
    if (result != nullptr || !may_be_a_gap()) {
      return result;
    }
  }
  return slowly("array_ufunc", given, count, keywords);
}

PyObject* array_function(PyObject* /*self*/, PyObject* const* given, Py_ssize_t count) {
  const bool is_sound = count == 4 && PyTuple_Check(given[2]) && PyDict_Check(given[3]);
  PyObject* function = is_sound ? PyDict_GetItem(forwards.ptr(), given[0]) : nullptr;
  if (function != nullptr && are_plain_types(given[1])) {
    PyObject* result = PyObject_Call(function, given[2], given[3]);
    if (result != nullptr || !may_be_a_gap()) {
      return result;
    }
  }
  return slowly("array_function", given, count, nullptr);
}

void bind_protocols(nb::module_& module) {
  forwards = nb::dict().release();
  module.attr("forwards") = forwards;
}

}  // namespace tenon::python
