// A row of the table as a Python function, which also serves as a method.
#include "functions/function.hpp"

#include <structmember.h>

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <tenon/autograd.hpp>

#include "functions/table.hpp"
#include "native/boundary/slots.hpp"
#include "native/boundary/values.hpp"
#include "native/calls/descriptions.hpp"
#include "native/calls/elementwise.hpp"
#include "native/calls/shortcuts.hpp"

namespace tenon::python {
namespace {

using functions::Argument;
using functions::Function;
using functions::Value;

/// What NumPy's function of the same name gives where the result has no axes.
enum class NoAxes : std::uint8_t { scalar, array, as_given };

NoAxes no_axes_from(std::string_view name) {
  const auto is_among = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, name) != 0;
  };
  if (name.ends_with("_like") || is_among({"array", "asarray", "empty", "zeros", "ones", "full"})) {
    return NoAxes::array;
  }
  return is_among({"astype", "copy", "to_backend", "reshape", "squeeze", "transpose", "real",
                   "imag", "view", "as_strided", "broadcast_to", "broadcast_arrays"})
             ? NoAxes::as_given
             : NoAxes::scalar;
}

struct FunctionObject {
  PyObject head;
  vectorcallfunc call;
  PyObject* attributes;
  const Function* row;
  const Elementwise* elementwise;  ///< Null unless it is one.
  Shortcut shortcut;               ///< Or null.
  PyObject* result_type;           ///< A named tuple, or null.
  NoAxes no_axes;
  bool makes_arrays;  ///< `array` or `asarray`.
  bool gathers;       ///< As in `x.reshape(2, 3)`.
};

PyTypeObject* function_type = nullptr;

using Arguments = boost::container::small_vector<Argument, 5>;

bool knows_keywords(const Function& row, const Call& call) {
  for (Py_ssize_t place = 0; place < call.keyword_count(); ++place) {
    const auto spells = [keyword = call.keyword(place)](const Function::Formal& formal) {
      return std::ranges::count(formal.spellings, keyword) != 0;
    };
    if (std::ranges::none_of(row.formals(), spells)) {
      return false;
    }
  }
  return true;
}

nb::object call_with_numpy_keywords(PyObject* self, const Call& call) {
  const nb::list positional;
  const nb::dict keywords;
  for (PyObject* argument : call.positional) {
    PyList_Append(positional.ptr(), argument);
  }
  for (Py_ssize_t place = 0; place < call.keyword_count(); ++place) {
    keywords[nb::handle(PyTuple_GET_ITEM(call.keywords, place))] = nb::handle(call.value(place));
  }
  return from_package("tenon._keywords", "call")(nb::handle(self), positional, keywords);
}

/// The tensor that `f(x, y, out)` or `f(x, y, out=out)` writes to, if the call is one of those.
PyObject* only_output(const Call& call, int arity) {
  PyObject* out = nullptr;
  if (std::ssize(call.positional) == arity + 1 && call.keyword_count() == 0) {
    out = call.positional.back();
  } else if (std::ssize(call.positional) == arity && call.keyword_count() == 1 &&
             call.keyword(0) == "out") {
    out = call.value(0);
  }
  if (out != nullptr && PyTuple_Check(out) && PyTuple_GET_SIZE(out) == 1) {
    out = PyTuple_GET_ITEM(out, 0);
  }
  return out != nullptr && tensor_in(out) != nullptr ? out : nullptr;
}

/// Of a call to `array` or `asarray`.
PyObject* dtype_in(const Call& call) {
  for (Py_ssize_t place = 0; place < call.keyword_count(); ++place) {
    if (call.keyword(place) == "dtype") {
      return call.value(place);
    }
  }
  return call.positional.size() > 1 ? call.positional[1] : Py_None;
}

/// A function without a result writes to its first argument. Null if there is no such argument.
PyObject* target_of(const Function& row, const Call& call) {
  if (row.result() != "None") {
    return nullptr;
  }
  for (Py_ssize_t place = 0; call.positional.empty() && place < call.keyword_count(); ++place) {
    if (std::ranges::count(row.formals().front().spellings, call.keyword(place)) != 0) {
      return call.value(place);
    }
  }
  return call.positional.empty() ? nullptr : call.positional.front();
}

/// The target cannot be a copy.
void check_target(const Function& row, const Call& call) {
  PyObject* target = target_of(row, call);
  if (target == nullptr || tensor_in(target) != nullptr) {
    return;
  }
  Reader reader;
  if (reader.read(target).get<Tensor>() == nullptr || reader.has_copied()) {
    raise(PyExc_TypeError, std::string(row.names().front()) +
                               ": expected a tensor to write to, or memory that can be shared");
  }
}

bool requires_grad(Value& value) {
  if (functions::Sequence* items = value.get<functions::Sequence>()) {
    return std::ranges::any_of(*items, requires_grad);
  }
  const Tensor* tensor = value.get<Tensor>();
  return tensor != nullptr && tensor->defined() && tensor->requires_grad();
}

/// Nor can it be another library's array, if the write has to be recorded.
void check_recordable(const Function& row, const Call& call, Arguments& arguments) {
  PyObject* target = target_of(row, call);
  if (target != nullptr && tensor_in(target) == nullptr && is_grad_enabled() &&
      std::ranges::any_of(arguments, requires_grad, &Argument::value)) {
    throw GradientError(
        std::string(row.names().front()) +
        ": a NumPy array cannot hold gradients; write to a tensor, or use detach()");
  }
}

void read_arguments(const FunctionObject& self, const Call& call, Reader& reader,
                    Arguments& arguments) {
  const bool gathers = self.gathers && call.positional.size() > 2;
  for (PyObject* argument : gathers ? call.positional.first(1) : call.positional) {
    const bool is_data = self.makes_arrays && arguments.empty();
    arguments.push_back(
        {{}, is_data ? reader.read_array(argument, dtype_in(call)) : reader.read(argument)});
  }
  if (gathers) {
    functions::Sequence rest;
    for (PyObject* argument : call.positional.subspan(1)) {
      rest.push_back(reader.read(argument));
    }
    arguments.push_back({{}, std::move(rest)});
  }
  for (Py_ssize_t place = 0; place < call.keyword_count(); ++place) {
    arguments.push_back({call.keyword(place), reader.read(call.value(place))});
    if (reader.has_copied() && call.value(place) == Py_False && call.keyword(place) == "copy" &&
        self.makes_arrays) {
      raise(PyExc_ValueError, "asarray: copy is False, and this needs a copy");
    }
  }
  for (Argument& argument : arguments) {
    reader.fit_huge_integers(argument.value);
  }
  check_recordable(*self.row, call, arguments);
}

nb::object call_row(const FunctionObject& self, const Call& call) {
  check_target(*self.row, call);
  Reader reader;
  Arguments arguments;
  read_arguments(self, call, reader, arguments);
  Value result = run(
      [&] {
        Value made = (*self.row)({arguments.data(), arguments.size()});
        arguments.clear();
        return made;
      },
      reader.work() >= long_work);
  // `asarray(x) is x`. Two handles to one tensor have one shape.
  const Tensor* first = call.positional.empty() ? nullptr : tensor_in(call.positional.front());
  const Tensor* made = result.get<Tensor>();
  if (first != nullptr && made != nullptr && made->defined() && &first->shape() == &made->shape()) {
    return nb::borrow(call.positional.front());
  }
  const bool keeps_scalar =
      self.no_axes == NoAxes::as_given && first != nullptr && is_scalar(call.positional.front());
  nb::object converted = to_python(result, self.no_axes == NoAxes::scalar || keeps_scalar);
  if (self.row->result().starts_with("list")) {
    return checked(PySequence_List(converted.ptr()));
  }
  if (self.result_type != nullptr && PyTuple_Check(converted.ptr()) &&
      nb::len(converted) == self.row->fields().size()) {
    return checked(PyObject_Call(self.result_type, converted.ptr(), nullptr));
  }
  return converted;
}

PyObject* call_function(PyObject* callable, PyObject* const* given, std::size_t flagged_count,
                        PyObject* keywords) {
  return guarded([&] {
    const auto& self = *reinterpret_cast<FunctionObject*>(callable);
    const Call call{{given, static_cast<std::size_t>(PyVectorcall_NARGS(flagged_count))}, keywords};
    if (const Elementwise* function = self.elementwise) {
      if (std::ssize(call.positional) == function->arity && call.keyword_count() == 0) {
        return apply(*function, given[0], call.positional.back());
      }
      if (PyObject* out = only_output(call, function->arity)) {
        apply(*function, given[0], given[function->arity - 1], self_of(out));
        return nb::borrow(out);
      }
    }
    if (self.shortcut != nullptr && !call.positional.empty()) {
      if (nb::object result = self.shortcut(call); result.is_valid()) {
        return result;
      }
    }
    return knows_keywords(*self.row, call) ? call_row(self, call)
                                           : call_with_numpy_keywords(callable, call);
  });
}

nb::object make_function(std::size_t place, nb::handle result_type, bool gathers) {
  const Function& row = functions::table().rows().at(place);
  nb::object made = checked(PyType_GenericAlloc(function_type, 0));
  auto& self = *reinterpret_cast<FunctionObject*>(made.ptr());
  self.call = call_function;
  self.row = &row;
  self.elementwise = find_elementwise(row.names().front());
  made.attr("_is_elementwise") = self.elementwise != nullptr;
  self.result_type = result_type.is_none() ? nullptr : result_type.inc_ref().ptr();
  self.shortcut = find_shortcut(row.names().front(), gathers);
  self.makes_arrays = row.names().front() == "asarray" || row.names().front() == "array";
  self.no_axes = no_axes_from(row.names().front());
  self.gathers = gathers;
  return made;
}

void free_function(PyObject* object) {
  auto& self = *reinterpret_cast<FunctionObject*>(object);
  Py_XDECREF(self.attributes);
  Py_XDECREF(self.result_type);
  PyObject_Free(object);
  Py_DECREF(function_type);
}

PyObject* bound_to(PyObject* self, PyObject* owner, PyObject* /*type*/) {
  return owner == nullptr || owner == Py_None ? Py_NewRef(self) : PyMethod_New(self, owner);
}

PyTypeObject* make_function_type() {
  static std::array<PyMemberDef, 3> members{{
      {"__vectorcalloffset__", T_PYSSIZET, offsetof(FunctionObject, call), READONLY},
      {"__dictoffset__", T_PYSSIZET, offsetof(FunctionObject, attributes), READONLY},
  }};
  std::array slots{slot(Py_tp_call, PyVectorcall_Call), slot(Py_tp_descr_get, bound_to),
                   slot(Py_tp_dealloc, free_function), slot(Py_tp_members, members.data()),
                   PyType_Slot{}};
  PyType_Spec spec{"tenon._native.Function", sizeof(FunctionObject), 0,
                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_VECTORCALL | Py_TPFLAGS_METHOD_DESCRIPTOR |
                       Py_TPFLAGS_DISALLOW_INSTANTIATION,
                   slots.data()};
  return reinterpret_cast<PyTypeObject*>(checked(PyType_FromSpec(&spec)).release().ptr());
}

}  // namespace

void bind_functions(nb::module_& module) {
  function_type = make_function_type();
  module.attr("Function") = nb::handle(reinterpret_cast<PyObject*>(function_type));
  module.def("make_function", make_function, nb::arg(), nb::arg().none(), nb::arg());
  bind_descriptions(module);
}

}  // namespace tenon::python
