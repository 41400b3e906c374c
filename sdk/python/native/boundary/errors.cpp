// Tenon's errors as those that NumPy raises.
#include "functions/choice_error.hpp"
#include "functions/value.hpp"
#include "native/boundary/slots.hpp"
#include "native/boundary/values.hpp"

namespace tenon::python {
namespace {

template <class Kind>
bool is(const Error& error) {
  return dynamic_cast<const Kind*>(&error) != nullptr;
}

nb::object class_of(const Error& error) {
  const auto own = [](const char* name) { return from_package("tenon._errors", name); };
  switch (error.kind()) {
    case ErrorKind::shape:
      return nb::borrow(PyExc_ValueError);
    case ErrorKind::dtype:
      return nb::borrow(PyExc_TypeError);
    case ErrorKind::index:
      return is<AxisError>(error) ? own("AxisError") : nb::borrow(PyExc_IndexError);
    case ErrorKind::value:
      if (is<functions::ArgumentError>(error)) {
        return nb::borrow(PyExc_TypeError);
      }
      if (is<functions::ChoiceError>(error)) {
        return own("ChoiceError");
      }
      return nb::borrow(is<OverflowError>(error) ? PyExc_OverflowError : PyExc_ValueError);
    case ErrorKind::linalg:
      return own("LinAlgError");
    case ErrorKind::config:
      return own("ConfigError");
    case ErrorKind::plugin:
      return own(is<FallbackError>(error) ? "FallbackError" : "PluginError");
    case ErrorKind::out_of_memory:
      return nb::borrow(PyExc_MemoryError);
    case ErrorKind::device_lost:
      return own("DeviceLostError");
    case ErrorKind::io:
      return nb::borrow(PyExc_OSError);
    case ErrorKind::gradient:
      break;
  }
  return own("GradientError");
}

/// A message may quote a file, and so be anything but UTF-8.
void set_error(nb::handle type, const std::string& message) {
  const nb::object text =
      nb::steal(PyUnicode_DecodeUTF8(message.data(), std::ssize(message), "backslashreplace"));
  if (text.is_valid()) {
    PyErr_SetObject(type.ptr(), text.ptr());
  }
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    set_error(class_of(error), error.what());
  }
}

}  // namespace

void raise_current() noexcept {
  try {
    translate(std::current_exception(), nullptr);
  } catch (nb::python_error& error) {
    error.restore();
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::length_error&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    set_error(PyExc_RuntimeError, error.what());
  }
}

void raise(PyObject* type, const std::string& message) {
  set_error(type, message);
  throw nb::python_error();
}

nb::object from_package(const char* module, const char* name) {
  return nb::module_::import_(module).attr(name);
}

void bind_boundary(nb::module_& module) {
  nb::register_exception_translator(translate);
  learn_types();
  module.def("adopt_as", adopt_as);
  module.def("bits_of", bits_of);
}

}  // namespace tenon::python
