// Brackets, `len` and iteration.
#include <boost/container/small_vector.hpp>

#include "native/boundary/values.hpp"
#include "native/calls/elementwise.hpp"
#include "native/tensor/parts.hpp"

namespace tenon::python {
namespace {

Index position_in(PyObject* object) {
  const Py_ssize_t position = PyNumber_AsSsize_t(object, PyExc_IndexError);
  if (position == -1 && PyErr_Occurred() != nullptr) {
    throw nb::python_error();
  }
  return position;
}

Index array_index_in(PyObject* object) {
  try {
    Reader reader;
    functions::Value value = reader.read_array(object);
    return functions::to_indices(value);
  } catch (const functions::ArgumentError&) {  // NOLINT(bugprone-empty-catch): see below
  } catch (const OverflowError&) {             // NOLINT(bugprone-empty-catch)
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_TypeError)) {
      throw;
    }
  }
  raise(PyExc_IndexError,
        std::string("index: expected integers, slices, `...`, None, or arrays of integers or "
                    "bools, got ") +
            Py_TYPE(object)->tp_name);
}

Index index_in(PyObject* object) {
  if (PySlice_Check(object)) {
    return slice_in(object);
  }
  if (const std::optional<std::int64_t> position = plain_integer_in(object)) {
    return *position;
  }
  if (object == Py_None) {
    return newaxis;
  }
  if (object == Py_Ellipsis) {
    return ellipsis;
  }
  if (const Tensor* tensor = tensor_in(object)) {
    return *tensor;
  }
  const std::optional<StrongScalar> scalar = numpy_scalar_in(object);
  const bool is_position = scalar ? is_integer(scalar->dtype)
                                  : PyIndex_Check(object) != 0 && !PyBool_Check(object) &&
                                        PyObject_HasAttrString(object, "shape") == 0;
  return is_position ? position_in(object) : array_index_in(object);
}

struct Key {
  explicit Key(PyObject* key) {
    const bool is_tuple = PyTuple_Check(key);
    const std::span items(is_tuple ? &PyTuple_GET_ITEM(key, 0) : &key,
                          is_tuple ? PyTuple_GET_SIZE(key) : 1);
    for (PyObject* item : items) {
      has_ellipsis = has_ellipsis || item == Py_Ellipsis;
      const Index& index = indices.emplace_back(index_in(item));
      work += index.tensor() != nullptr ? weight(*index.tensor()) : 0;
      integers += index.kind() == Index::Kind::integer ? 1 : 0;
    }
  }

  [[nodiscard]] std::span<const Index> all() const { return {indices.data(), indices.size()}; }

  boost::container::small_vector<Index, 4> indices;
  double work = 0;  ///< None for a view.
  int integers = 0;
  bool has_ellipsis = false;
};

PyObject* get_item(PyObject* self, PyObject* object) {
  return guarded([&] {
    const Tensor& x = self_of(self);
    if (const std::optional<std::int64_t> position = plain_integer_in(object)) {
      return to_result(run([&] { return x[*position]; }, false));
    }
    const Key key(object);
    Tensor picked =
        run([&] { return x.at(key.all()); }, key.work > 0 && key.work + weight(x) >= long_work);
    return key.has_ellipsis ? to_python(std::move(picked)) : to_result(std::move(picked));
  });
}

int set_item(PyObject* self, PyObject* object, PyObject* given) {
  return guarded([&] {
    if (given == nullptr) {
      raise(PyExc_ValueError, "a tensor's elements cannot be deleted; see tenon.delete");
    }
    const Tensor& x = self_of(self);
    const Key key(object);
    // A list is read in the target's dtype, so that its integers are checked and stay exact.
    const nb::object source = PyList_Check(given) || PyTuple_Check(given)
                                  ? from_package("tenon", "asarray")(nb::handle(given), x.dtype())
                                  : nb::borrow(given);
    Input value(source, &x, "assign");
    const bool is_instant = key.integers == x.rank() && tenon::detail::is_for_cpu(x) &&
                            tenon::detail::is_at_hand(x) && value.is_number();
    run([&] { x.set(key.all(), value.operand()); },
        !is_instant && key.work + weight(x) >= long_work);
    return 0;
  });
}

Py_ssize_t length_of(PyObject* self) {
  if (self_of(self).rank() == 0) {
    PyErr_SetString(PyExc_TypeError, "a 0-d tensor has no length, and no rows to go through");
    return -1;
  }
  return self_of(self).shape()[0];
}

PyObject* row_of(PyObject* self, Py_ssize_t row) {
  const Tensor& x = self_of(self);
  // Every loop ends here, and a C++ exception is slow.
  if (x.rank() > 0 && (row < 0 || row >= x.shape()[0])) {
    return PyErr_Format(PyExc_IndexError, "index: there is no row %zd", row);
  }
  return guarded([&] { return to_result(run([&] { return x[row]; }, false)); });
}

PyObject* rows_of(PyObject* self) { return length_of(self) < 0 ? nullptr : PySeqIter_New(self); }

}  // namespace

PyObject* fill(PyObject* self, PyObject* value) {
  return set_item(self, Py_Ellipsis, value) == 0 ? Py_NewRef(Py_None) : nullptr;
}

void add_indexing(Slots& slots) {
  slots.insert(slots.end(), {slot(Py_mp_subscript, get_item), slot(Py_mp_ass_subscript, set_item),
                             slot(Py_mp_length, length_of), slot(Py_sq_length, length_of),
                             slot(Py_sq_item, row_of), slot(Py_tp_iter, rows_of)});
}

}  // namespace tenon::python
