// The type `tenon.Tensor`. The package adds its rarer methods, and those from the table.
#include <Python.h>
#include <structmember.h>

#include "native/boundary/mail.hpp"
#include "native/boundary/values.hpp"
#include "native/tensor/parts.hpp"

namespace tenon::python {

PyTypeObject* tensor_type = nullptr;

namespace {

PyObject* new_tensor(PyTypeObject* type, PyObject* given, PyObject* keywords) {
  return guarded([&] {
    if (PyTuple_GET_SIZE(given) != 1 || (keywords != nullptr && PyDict_GET_SIZE(keywords) != 0)) {
      raise(PyExc_TypeError, "Tensor: expected one array-like; see tenon.asarray");
    }
    return to_python(to_tensor(PyTuple_GET_ITEM(given, 0)), type);
  });
}

void free_tensor(PyObject* object) {
  auto* self = reinterpret_cast<TensorObject*>(object);
  PyTypeObject* type = Py_TYPE(object);
  if (self->weak_references != nullptr) {
    PyObject_ClearWeakRefs(object);
  }
  self->tensor.~Tensor();
  type->tp_free(object);
  Py_DECREF(type);
  release_due();
}

PyObject* item(PyObject* self, PyObject* const* given, Py_ssize_t count) {
  return guarded([&] {
    const Tensor& x = self_of(self);
    if (count == 0) {
      return item_of(x);
    }
    if (const std::optional<std::int64_t> position = plain_integer_in(given[0]);
        position && count == 1 && x.rank() == 1) {
      return item_of(run([&] { return x[*position]; }, false));
    }
    const bool is_flat = count == 1 && !PyTuple_Check(given[0]);
    const nb::list key;
    for (PyObject* position : std::span(given, count)) {
      PyList_Append(key.ptr(), position);
    }
    const nb::object whole = is_flat ? to_python(x.reshape({-1})) : nb::borrow(self);
    return item_of(to_tensor(whole[count == 1 ? nb::borrow(given[0]) : nb::tuple(key)]));
  });
}

PyObject* synchronize(PyObject* self, PyObject* /*nothing*/) {
  return guarded([&] {
    const Tensor& x = self_of(self);
    run([&] { x.synchronize(); }, !tenon::detail::is_at_hand(x));
    return nb::none();
  });
}

template <class Function>
PyMethodDef method(const char* name, Function* function, int flags, const char* summary) {
  return {name, reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(function)), flags,
          summary};
}

/// Into an array of the tensor's size, whose dtype is `dtype` or stands for it.
void copy_into(const Tensor& x, DType dtype, nb::handle target) {
  const nb::object view = checked(PyMemoryView_FromObject(target.ptr()));
  const Py_buffer& buffer = *PyMemoryView_GET_BUFFER(view.ptr());
  if (buffer.readonly != 0 || PyBuffer_IsContiguous(&buffer, 'C') == 0 ||
      buffer.len != x.numel() * itemsize(dtype)) {
    raise(PyExc_ValueError, "copy_into: expected writable, contiguous memory of the same size");
  }
  read_values(x, buffer.buf, dtype);
}

}  // namespace

nb::object to_python(Tensor tensor, PyTypeObject* type) {
  if (!tensor.defined()) {
    return nb::none();
  }
  nb::object made =
      checked(type == tensor_type ? PyObject_New(PyObject, type) : type->tp_alloc(type, 0));
  auto* self = reinterpret_cast<TensorObject*>(made.ptr());
  new (&self->tensor) Tensor(std::move(tensor));
  self->weak_references = nullptr;
  self->is_scalar = false;
  return made;
}

nb::object to_result(Tensor tensor) {
  const bool is_0d = tensor.defined() && tensor.rank() == 0;
  nb::object made = to_python(std::move(tensor));
  if (is_0d) {
    reinterpret_cast<TensorObject*>(made.ptr())->is_scalar = true;
  }
  return made;
}

void bind_tensor(nb::module_& module) {
  static std::array<PyMemberDef, 2> members{
      {{"__weaklistoffset__", T_PYSSIZET, offsetof(TensorObject, weak_references), READONLY}}};
  static std::array methods{
      method("item", item, METH_FASTCALL,
             "The only element, or the one at a position, as a number."),
      method("synchronize", synchronize, METH_NOARGS,
             "Computes the value if it is still deferred, and waits for its device."),
      method("tolist", as_lists, METH_NOARGS, "The values as nested lists of Python's numbers."),
      method("tobytes", as_bytes, METH_NOARGS, "The elements' bytes, in row-major order."),
      method("fill", fill, METH_O, "Writes one value to every element."),
      method("__complex__", as_complex, METH_NOARGS, nullptr),
      method("__array_ufunc__", array_ufunc, METH_FASTCALL | METH_KEYWORDS, nullptr),
      method("__array_function__", array_function, METH_FASTCALL, nullptr),
      PyMethodDef{}};
  static std::string summary = "An array of numbers that behaves as NumPy's does, on any backend.";
  Slots slots{slot(Py_tp_new, new_tensor), slot(Py_tp_dealloc, free_tensor),
              slot(Py_tp_members, members.data()), slot(Py_tp_methods, methods.data()),
              slot(Py_tp_doc, summary.data())};
  add_operators(slots);
  add_indexing(slots);
  add_readout(slots);
  add_properties(slots);
  slots.emplace_back();
  PyType_Spec spec{"tenon.Tensor", sizeof(TensorObject), 0,
                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots.data()};
  const nb::handle type = checked(PyType_FromSpec(&spec)).release();
  tensor_type = reinterpret_cast<PyTypeObject*>(type.ptr());
  module.attr("Tensor") = type;
  module.def("copy_into", copy_into);
  bind_protocols(module);
}

}  // namespace tenon::python
