// Dtypes and scalars, NumPy's and the package's.
#include <algorithm>
#include <cstring>
#include <tenon/creation.hpp>

#include "native/boundary/slots.hpp"
#include "native/boundary/values.hpp"

namespace tenon::python {
namespace {

// These are never released, since tensors may be used until the interpreter's very end.
std::array<nb::handle, all_dtypes.size()> own_dtypes;
std::array<std::pair<nb::handle, DType>, 16> scalar_types;
std::array<nb::handle, scalar_types.size()> numpy_dtypes;  ///< In the same order.
nb::handle ndarray_type;
nb::handle numpy_dtype_type;
nb::handle dtypes_by_alias;

}  // namespace

void learn_types() {
  const nb::module_ numpy = nb::module_::import_("numpy");
  const nb::module_ dtypes = nb::module_::import_("tenon._dtypes");
  const auto kept = [](nb::object object) { return object.release(); };
  for (const DType dtype : all_dtypes) {
    own_dtypes[static_cast<std::size_t>(dtype)] = kept(dtypes.attr("ALL")[static_cast<int>(dtype)]);
  }
  ndarray_type = kept(numpy.attr("ndarray"));
  numpy_dtype_type = kept(numpy.attr("dtype"));
  dtypes_by_alias = kept(dtypes.attr("BY_ALIAS"));
  // The commonest first.
  const std::string_view codes = "dDlfF?iqLQIhHbBe";
  for (std::size_t place = 0; place < codes.size(); ++place) {
    numpy_dtypes[place] = kept(numpy_dtype_type(nb::str(&codes[place], 1)));
    const nb::handle type = kept(numpy_dtypes[place].attr("type"));
    scalar_types[place] = {type, to_dtype(type)};
  }
}

bool is_ndarray(nb::handle object) { return object.type().is(ndarray_type); }

std::optional<DType> ndarray_dtype(nb::handle array) {
  const PyObject* dtype = reinterpret_cast<Ndarray*>(array.ptr())->dtype;
  for (std::size_t place = 0; place < numpy_dtypes.size(); ++place) {
    if (numpy_dtypes[place].ptr() == dtype) {
      return scalar_types[place].second;
    }
  }
  return std::nullopt;
}

nb::object to_python(DType dtype) {
  return nb::borrow(own_dtypes[static_cast<std::size_t>(dtype)]);
}

std::optional<DType> known_dtype(nb::handle object) {
  const bool is_own = object.type().is(own_dtypes[0].type());
  if (!is_own && (nb::isinstance<nb::type_object>(object) ||
                  PyObject_TypeCheck(object.ptr(), reinterpret_cast<PyTypeObject*>(
                                                       numpy_dtype_type.ptr())) != 0)) {
    object = PyDict_GetItem(dtypes_by_alias.ptr(), object.ptr());
  }
  for (const DType dtype : all_dtypes) {
    if (own_dtypes[static_cast<std::size_t>(dtype)].is(object)) {
      return dtype;
    }
  }
  return std::nullopt;
}

DType to_dtype(nb::handle object) {
  const std::optional<DType> known = known_dtype(object);
  return known ? *known : to_dtype(from_package("tenon._dtypes", "dtype")(object));
}

std::optional<StrongScalar> numpy_scalar_in(nb::handle object) {
  for (const auto& [type, dtype] : scalar_types) {
    if (object.type().is(type)) {
      // NumPy's ABI has the value right after the header.
      return StrongScalar{dtype, object.ptr() + 1};
    }
  }
  return std::nullopt;
}

Scalar StrongScalar::value() const {
  return visit(dtype, [&]<class T>() { return Scalar(*static_cast<const T*>(bytes)); });
}

Tensor StrongScalar::tensor() const { return from_memory(bytes, 1, dtype, {}); }

nb::object to_python(const Scalar& number) {
  switch (number.dtype()) {
    case boolean:
      return nb::bool_(number.as<bool>());
    case int64:
      return checked(PyLong_FromLongLong(number.as<std::int64_t>()));
    case uint64:
      return checked(PyLong_FromUnsignedLongLong(number.as<std::uint64_t>()));
    case float64:
      return checked(PyFloat_FromDouble(number.as<double>()));
    default:
      const auto value = number.as<std::complex<double>>();
      return checked(PyComplex_FromDoubles(value.real(), value.imag()));
  }
}

std::optional<Scalar> integer_in(nb::handle integer) {
  int overflow = 0;
  const std::int64_t value = PyLong_AsLongLongAndOverflow(integer.ptr(), &overflow);
  if (overflow == 0) {
    return value;
  }
  const std::uint64_t large = PyLong_AsUnsignedLongLong(integer.ptr());
  if (PyErr_Occurred() == nullptr) {
    return large;
  }
  PyErr_Clear();
  return std::nullopt;
}

}  // namespace tenon::python
