// The parts of the type `tenon.Tensor`.
#pragma once

#include <vector>

#include "native/boundary/slots.hpp"

namespace tenon::python {

using Slots = std::vector<PyType_Slot>;

void add_operators(Slots& slots);
void add_indexing(Slots& slots);
void add_readout(Slots& slots);
void add_properties(Slots& slots);

/// The only element, as one of Python's numbers.
nb::object item_of(const Tensor& tensor);

PyObject* array_ufunc(PyObject* self, PyObject* const* given, Py_ssize_t count, PyObject* keywords);
PyObject* array_function(PyObject* self, PyObject* const* given, Py_ssize_t count);
void bind_protocols(nb::module_& module);

}  // namespace tenon::python
