#pragma once

#include <span>
#include <string_view>

#include "native/boundary/slots.hpp"

namespace tenon::python {

/// A call as vectorcall lays it out.
struct Call {
  std::span<PyObject* const> positional;
  PyObject* keywords;

  [[nodiscard]] Py_ssize_t keyword_count() const {
    return keywords != nullptr ? PyTuple_GET_SIZE(keywords) : 0;
  }
  [[nodiscard]] std::string_view keyword(Py_ssize_t place) const {
    return text_in(PyTuple_GET_ITEM(keywords, place));
  }
  [[nodiscard]] PyObject* value(Py_ssize_t place) const {
    return positional.data()[std::ssize(positional) + place];
  }
};

}  // namespace tenon::python
