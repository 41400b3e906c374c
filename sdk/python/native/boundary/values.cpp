#include "native/boundary/values.hpp"

#include <algorithm>
#include <cmath>

#include "functions/convert.hpp"
#include "native/boundary/slots.hpp"

namespace tenon::python {

using functions::Number;
using functions::Sequence;
using functions::Value;

namespace {

/// Stands for any integer beyond 64 bits.
constexpr functions::Integer huge = functions::Integer{1} << 100;
constexpr int deepest = 64;

std::int64_t slice_part(PyObject* part) {
  if (const std::optional<std::int64_t> plain = plain_integer_in(part)) {
    return std::max(*plain, -PY_SSIZE_T_MAX);
  }
  const Py_ssize_t clamped = PyNumber_AsSsize_t(part, nullptr);
  if (clamped == -1 && PyErr_Occurred() != nullptr) {
    throw nb::python_error();
  }
  return std::max(clamped, -PY_SSIZE_T_MAX);
}

/// Judging by the first item at each depth.
bool holds_many_numbers(PyObject* object) {
  double count = 1;
  for (int depth = 0; depth < deepest && (PyList_Check(object) || PyTuple_Check(object)); ++depth) {
    if (PySequence_Fast_GET_SIZE(object) == 0) {
      return false;
    }
    count *= static_cast<double>(PySequence_Fast_GET_SIZE(object));
    object = PySequence_Fast_GET_ITEM(object, 0);
  }
  return count >= 32 && (PyLong_Check(object) || PyFloat_Check(object) || PyComplex_Check(object) ||
                         numpy_scalar_in(object));
}

}  // namespace

Slice slice_in(nb::handle slice) {
  const auto* parts = reinterpret_cast<PySliceObject*>(slice.ptr());
  Slice range;
  if (parts->start != Py_None) {
    range.start = slice_part(parts->start);
  }
  if (parts->stop != Py_None) {
    range.stop = slice_part(parts->stop);
  }
  if (parts->step != Py_None) {
    range.step = slice_part(parts->step);
  }
  return range;
}

Value Reader::read(nb::handle object, int depth) {
  PyObject* given = object.ptr();
  if (Py_IS_TYPE(given, tensor_type)) {
    return read_tensor(self_of(given));
  }
  if (given == Py_None) {
    return {};
  }
  if (PyLong_Check(given)) {
    return read_integer(object);
  }
  if (PyFloat_CheckExact(given)) {
    work_ = std::max(work_, std::abs(PyFloat_AS_DOUBLE(given)));  // It may be the end of a range.
    return Number::of_real(PyFloat_AS_DOUBLE(given));
  }
  if (PyUnicode_Check(given)) {
    return text_in(object);
  }
  if (PyTuple_Check(given) || PyList_Check(given)) {
    return read_items(object, depth);
  }
  return read_other(object, depth);
}

Value Reader::read_array(nb::handle object, nb::handle dtype) {
  if (PyIter_Check(object.ptr()) != 0 && PyObject_HasAttrString(object.ptr(), "__array__") == 0) {
    raise(PyExc_TypeError, std::string("expected an array, a number or a list of them, got ") +
                               Py_TYPE(object.ptr())->tp_name +
                               ", an iterator that may never end; make a list of it first");
  }
  if (holds_many_numbers(object.ptr())) {
    const std::optional<DType> wanted = known_dtype(dtype);
    if (Tensor plain = wanted || dtype.is_none() ? pack_numbers(object, wanted) : Tensor();
        plain.defined()) {
      has_copied_ = true;
      return read_tensor(std::move(plain));
    }
    const nb::object packed = from_package("tenon._coercion", "pack")(object, dtype);
    if (const Tensor* tensor = tensor_in(packed)) {
      has_copied_ = true;
      return read_tensor(*tensor);
    }
  }
  return read(object);
}

Value Reader::read_integer(nb::handle object) {
  if (PyBool_Check(object.ptr())) {
    return Number::of_bool(object.ptr() == Py_True);
  }
  if (const std::optional<std::int64_t> plain = plain_integer_in(object.ptr())) {
    work_ *= std::max(1.0, static_cast<double>(*plain));
    return Number{Number::Kind::integer, *plain, static_cast<double>(*plain)};
  }
  if (const std::optional<Scalar> value = integer_in(object)) {
    work_ *= std::max(1.0, value->as<double>());
    return value->dtype() == uint64 ? Number::of_integer(value->as<std::uint64_t>())
                                    : Number::of_integer(value->as<std::int64_t>());
  }
  const double rounded = PyLong_AsDouble(object.ptr());
  if (PyErr_Occurred() != nullptr) {
    throw nb::python_error();
  }
  has_huge_ = true;
  return Number{Number::Kind::integer, rounded < 0 ? -huge : huge, rounded};
}

Value Reader::read_items(nb::handle sequence, int depth) {
  if (depth > deepest) {
    raise(PyExc_ValueError, "the lists are nested too deeply for an array");
  }
  const auto is_tensor = [](PyObject* item) { return Py_IS_TYPE(item, tensor_type) != 0; };
  if (PyList_Check(sequence.ptr()) && !std::ranges::all_of(items_in(sequence.ptr()), is_tensor)) {
    // Another thread could take from the list what its values borrow.
    sequence = kept_.emplace_back(checked(PyList_AsTuple(sequence.ptr())));
  }
  Sequence items;
  items.reserve(items_in(sequence.ptr()).size());
  for (PyObject* item : items_in(sequence.ptr())) {
    items.push_back(read(item, depth + 1));
  }
  return {std::move(items)};
}

Value Reader::read_tensor(Tensor tensor) {
  work_ *= std::max(1.0, weight(tensor));
  has_inexact_ = has_inexact_ || is_inexact(tensor.dtype());
  return {std::move(tensor)};
}

Value Reader::read_dtype(DType dtype) {
  has_inexact_ = has_inexact_ || is_inexact(dtype);
  return dtype;
}

Value Reader::read_other(nb::handle object, int depth) {
  PyObject* given = object.ptr();
  if (is_ndarray(object)) {
    if (Tensor shared = adopt(object); shared.defined()) {
      return read_tensor(std::move(shared));
    }
  } else if (const std::optional<StrongScalar> scalar = numpy_scalar_in(object)) {
    has_copied_ = true;
    work_ *= is_integer(scalar->dtype) ? std::max(1.0, scalar->value().as<double>()) : 1;
    return read_tensor(scalar->tensor());
  } else if (const std::optional<DType> dtype = known_dtype(object)) {
    return read_dtype(*dtype);
  } else if (nb::isinstance<Generator>(object)) {
    return functions::SharedGenerator(std::shared_ptr<void>(), &nb::cast<Generator&>(object));
  } else if (const Tensor* tensor = tensor_in(object)) {
    return read_tensor(*tensor);
  } else if (PyFloat_Check(given)) {
    return Number::of_real(PyFloat_AS_DOUBLE(given));
  } else if (PyComplex_Check(given)) {
    return Number::of_complex({PyComplex_RealAsDouble(given), PyComplex_ImagAsDouble(given)});
  } else if (PySlice_Check(given)) {
    return Index(slice_in(object));
  } else if (given == Py_Ellipsis) {
    return ellipsis;
  }
  const nb::object outcome = from_package("tenon._coercion", "coerce")(object);
  has_copied_ = has_copied_ || nb::cast<bool>(outcome[1]);
  return read(kept_.emplace_back(outcome[0]), depth + 1);
}

void Reader::fit_huge_integers(Value& value) const {
  if (!has_huge_ || !has_inexact_) {
    return;
  }
  if (Sequence* items = value.get<Sequence>()) {
    for (Value& item : *items) {
      fit_huge_integers(item);
    }
  } else if (Number* number = value.get<Number>();
             number != nullptr && (number->integer == huge || number->integer == -huge)) {
    *number = Number::of_real(number->value.real());
  }
}

nb::object to_python(Value& value, bool has_scalars) {
  if (Tensor* tensor = value.get<Tensor>()) {
    return has_scalars ? to_result(std::move(*tensor)) : to_python(std::move(*tensor));
  }
  if (Sequence* items = value.get<Sequence>()) {
    nb::object tuple = checked(PyTuple_New(std::ssize(*items)));
    for (Py_ssize_t place = 0; place < std::ssize(*items); ++place) {
      PyTuple_SET_ITEM(tuple.ptr(), place, to_python((*items)[place], has_scalars).release().ptr());
    }
    return tuple;
  }
  if (const Number* number = value.get<Number>()) {
    return to_python(functions::to_scalar(*number));
  }
  if (const DType* dtype = value.get<DType>()) {
    return to_python(*dtype);
  }
  if (const std::string_view* text = value.get<std::string_view>()) {
    return nb::str(text->data(), text->size());
  }
  if (const auto* generator = value.get<functions::SharedGenerator>()) {
    return nb::cast(Generator(**generator));
  }
  return nb::none();
}

nb::object to_python(const Shape& shape) {
  nb::object tuple = checked(PyTuple_New(std::ssize(shape)));
  for (Py_ssize_t axis = 0; axis < std::ssize(shape); ++axis) {
    PyTuple_SET_ITEM(tuple.ptr(), axis, checked(PyLong_FromLongLong(shape[axis])).release().ptr());
  }
  return tuple;
}

Tensor to_tensor(nb::handle object) {
  if (const Tensor* tensor = tensor_in(object)) {
    return *tensor;
  }
  Reader reader;
  Value value = reader.read_array(object);
  return functions::to_tensor(value);
}

Shape to_shape(nb::handle object) {
  Reader reader;
  Value value = reader.read(object);
  return functions::to<Shape>(value);
}

}  // namespace tenon::python
