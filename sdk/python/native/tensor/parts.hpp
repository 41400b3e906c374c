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

PyObject* as_complex(PyObject* self, PyObject* nothing);
PyObject* as_lists(PyObject* self, PyObject* nothing);
PyObject* as_bytes(PyObject* self, PyObject* nothing);
PyObject* fill(PyObject* self, PyObject* value);

PyObject* array_ufunc(PyObject* self, PyObject* const* given, Py_ssize_t count, PyObject* keywords);
PyObject* array_function(PyObject* self, PyObject* const* given, Py_ssize_t count);
void bind_protocols(nb::module_& module);

}  // namespace tenon::python
