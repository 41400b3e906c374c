// A tensor's attributes.
#include <tenon/views.hpp>

#include "native/calls/elementwise.hpp"
#include "native/tensor/parts.hpp"

namespace tenon::python {
namespace {

template <class Getter>
PyGetSetDef property(const char* name, const char* summary, Getter /*stateless*/) {
  const getter get = [](PyObject* self, void*) {
    return guarded([&] { return Getter{}(self_of(self)); });
  };
  return {name, get, nullptr, summary, nullptr};
}

template <Tensor (*Part)(const Tensor&)>
PyObject* get_part(PyObject* self, void* /*closure*/) {
  return guarded([&] {
    Tensor part = run([&] { return Part(self_of(self)); }, false);
    return is_scalar(self) ? to_result(std::move(part)) : to_python(std::move(part));
  });
}

template <Tensor (*Part)(const Tensor&)>
int set_part(PyObject* self, PyObject* given, void* /*closure*/) {
  return guarded([&] {
    if (given == nullptr) {
      raise(PyExc_AttributeError, "a tensor's parts cannot be deleted");
    }
    const Tensor part = Part(self_of(self));
    Input value(given, &part, "assign");
    run([&] { part.assign(value.operand()); }, weight(part) >= long_work);
    return 0;
  });
}

nb::object strides_in_bytes(const Tensor& x) {
  Shape strides = x.strides();
  for (std::int64_t& stride : strides) {
    stride *= itemsize(x.dtype());
  }
  return to_python(strides);
}

nb::object matrices_transposed(const Tensor& x) {
  if (x.rank() < 2) {
    raise(PyExc_ValueError, "mT: expected at least two axes, got shape " + to_string(x.shape()));
  }
  return to_python(swapaxes(x, -1, -2));
}

}  // namespace

void add_properties(Slots& slots) {
  using X = const Tensor&;
  static std::array properties{
      property("dtype", "The type of the elements.", [](X x) { return to_python(x.dtype()); }),
      property("shape", "The length of each axis.", [](X x) { return to_python(x.shape()); }),
      property("ndim", "The number of axes.", [](X x) { return nb::int_(x.rank()); }),
      property("size", "The number of elements.", [](X x) { return nb::int_(x.numel()); }),
      property("itemsize", "The bytes in one element.",
               [](X x) { return nb::int_(itemsize(x.dtype())); }),
      property("nbytes", "The bytes in all elements.",
               [](X x) { return nb::int_(x.numel() * itemsize(x.dtype())); }),
      property("strides", "The bytes from one element to the next, along each axis.",
               [](X x) { return strides_in_bytes(x); }),
      property("is_contiguous", "Whether the elements lie side by side in row-major order.",
               [](X x) { return nb::bool_(x.is_contiguous()); }),
      property("is_writable", "False for a broadcast, and for constant memory.",
               [](X x) { return nb::bool_(x.is_writable()); }),
      property("device", "The device that was asked for, such as 'cpu' or 'cuda:0'.",
               [](X x) { return nb::str(x.device().c_str()); }),
      property("backend_type", "The backend that computed the value, which this waits for.",
               [](X x) { return nb::str(run([&] { return x.backend_type(); }).c_str()); }),
      property("T", "A view with the axes reversed.", [](X x) { return to_python(transpose(x)); }),
      property("mT", "A view with the last two axes exchanged.",
               [](X x) { return matrices_transposed(x); }),
      PyGetSetDef{"real", get_part<real>, set_part<real>, "A view of the real parts."},
      PyGetSetDef{"imag", get_part<imag>, set_part<imag>, "A view of the imaginary parts."},
      PyGetSetDef{}};
  slots.push_back(slot(Py_tp_getset, properties.data()));
}

}  // namespace tenon::python
