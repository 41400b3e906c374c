// A tensor's values as Python's numbers, and its memory through the buffer protocol.
#include "native/boundary/mail.hpp"
#include "native/boundary/values.hpp"
#include "native/tensor/parts.hpp"

namespace tenon::python {
namespace {

nb::object number_of(PyObject* self) {
  const Tensor& x = self_of(self);
  if (x.rank() != 0) {
    raise(PyExc_TypeError,
          "only a 0-d tensor is a number, got shape " + to_string(x.shape()) + "; see item()");
  }
  return item_of(x);
}

template <PyObject* (*Convert)(PyObject*)>
PyObject* as_number(PyObject* self) {
  return guarded([&] { return checked(Convert(number_of(self).ptr())); });
}

PyObject* as_index(PyObject* self) {
  if (!is_integer(self_of(self).dtype())) {
    return PyErr_Format(PyExc_TypeError, "only a tensor of integers is an index, got %s",
                        std::string(name(self_of(self).dtype())).c_str());
  }
  return as_number<PyNumber_Index>(self);
}

int truth_of(PyObject* self) {
  return guarded([&] {
    const Tensor& x = self_of(self);
    if (x.numel() != 1) {
      raise(PyExc_ValueError, "the truth value of a tensor of shape " + to_string(x.shape()) +
                                  " is ambiguous; use any() or all()");
    }
    return PyObject_IsTrue(item_of(x).ptr());
  });
}

Py_hash_t hash_of(PyObject* self) {
  if (self_of(self).rank() != 0) {
    return PyObject_HashNotImplemented(self);
  }
  return guarded([&] {
    const nb::object number = item_of(self_of(self));
    // The hash of a NaN is that of its object, which here would be another each time.
    return number.not_equal(number) ? Py_hash_t{0} : PyObject_Hash(number.ptr());
  });
}

PyObject* printed(PyObject* self) {
  return guarded([&] { return nb::str(run([&] { return to_string(self_of(self)); }).c_str()); });
}

struct Loan {
  HostAccess access;
  Shape shape;
  Shape strides;
};

void check_order(const Py_buffer& buffer, int flags) {
  const auto wants = [&](int flag) { return (flags & flag) == flag; };
  const auto is = [&](char order) { return PyBuffer_IsContiguous(&buffer, order) != 0; };
  if (((!wants(PyBUF_STRIDES) || wants(PyBUF_C_CONTIGUOUS)) && !is('C')) ||
      (wants(PyBUF_F_CONTIGUOUS) && !is('F')) || (wants(PyBUF_ANY_CONTIGUOUS) && !is('A'))) {
    raise(PyExc_BufferError, "the tensor is not contiguous; copy it first");
  }
}

int lend_buffer(PyObject* self, Py_buffer* buffer, int flags) {
  buffer->obj = nullptr;
  return guarded([&] {
    const Tensor& x = self_of(self);
    check_may_share(x);
    if (x.dtype() == bfloat16) {
      raise(PyExc_BufferError, "the buffer protocol has no bfloat16; use DLPack, or astype");
    }
    if ((flags & PyBUF_WRITABLE) != 0 && !x.is_writable()) {
      raise(PyExc_BufferError, "the tensor is read-only");
    }
    auto loan = std::make_unique<Loan>(
        run([&] { return x.access(); }, !tenon::detail::is_at_hand(x)), x.shape(), x.strides());
    for (std::int64_t& stride : loan->strides) {
      stride *= itemsize(x.dtype());
    }
    *buffer = {
        .buf = const_cast<void*>(loan->access.bytes()),
        .len = x.numel() * itemsize(x.dtype()),
        .itemsize = itemsize(x.dtype()),
        .readonly = x.is_writable() ? 0 : 1,
        .ndim = x.rank(),
        .format = (flags & PyBUF_FORMAT) != 0 ? const_cast<char*>(format_of(x.dtype())) : nullptr,
        .shape = loan->shape.data(),
        .strides = loan->strides.data()};
    check_order(*buffer, flags);
    buffer->strides = (flags & PyBUF_STRIDES) == PyBUF_STRIDES ? buffer->strides : nullptr;
    if ((flags & PyBUF_ND) == 0) {
      buffer->shape = nullptr;
      buffer->ndim = 1;
    }
    buffer->internal = loan.release();
    buffer->obj = Py_NewRef(self);
    return 0;
  });
}

void end_loan(PyObject* /*self*/, Py_buffer* buffer) {
  delete static_cast<Loan*>(buffer->internal);
  release_due();
}

}  // namespace

PyObject* as_complex(PyObject* self, PyObject* /*nothing*/) {
  return guarded([&] {
    nb::object number = number_of(self);
    return PyComplex_CheckExact(number.ptr())
               ? number
               : checked(PyComplex_FromDoubles(PyFloat_AsDouble(number.ptr()), 0));
  });
}

PyObject* as_lists(PyObject* self, PyObject* /*nothing*/) {
  return guarded([&] { return list_of(self_of(self)); });
}

PyObject* as_bytes(PyObject* self, PyObject* /*nothing*/) {
  return guarded([&] {
    const Tensor& x = self_of(self);
    nb::object bytes = checked(PyBytes_FromStringAndSize(nullptr, x.numel() * itemsize(x.dtype())));
    read_values(x, PyBytes_AS_STRING(bytes.ptr()), x.dtype());
    return bytes;
  });
}

void add_readout(Slots& slots) {
  slots.insert(slots.end(),
               {slot(Py_nb_float, as_number<PyNumber_Float>),
                slot(Py_nb_int, as_number<PyNumber_Long>), slot(Py_nb_index, as_index),
                slot(Py_nb_bool, truth_of), slot(Py_tp_hash, hash_of), slot(Py_tp_str, printed),
                slot(Py_bf_getbuffer, lend_buffer), slot(Py_bf_releasebuffer, end_loan)});
}

}  // namespace tenon::python
