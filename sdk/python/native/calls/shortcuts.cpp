#include "native/calls/shortcuts.hpp"

#include <algorithm>
#include <tenon/creation.hpp>
#include <tenon/reshaping.hpp>
#include <tenon/views.hpp>

#include "native/boundary/values.hpp"

namespace tenon::python {
namespace {

/// False unless the objects are plain integers, or are one tuple of them.
bool read_integers(std::span<PyObject* const> objects, Shape& integers) {
  if (objects.size() == 1 && PyTuple_CheckExact(objects[0])) {
    objects = items_in(objects[0]);
  }
  for (PyObject* object : objects) {
    const std::optional<std::int64_t> integer = plain_integer_in(object);
    if (!integer) {
      return false;
    }
    integers.push_back(*integer);
  }
  return true;
}

/// For `f(x, dtype=None, *, device=None)`. False if there is any other argument.
bool read_only_dtype(const Call& call, std::optional<DType>& dtype) {
  PyObject* given = call.positional.size() == 2 ? call.positional[1] : nullptr;
  for (Py_ssize_t place = 0; place < call.keyword_count(); ++place) {
    const std::string_view keyword = call.keyword(place);
    if (keyword == "dtype" && given == nullptr) {
      given = call.value(place);
    } else if (keyword != "device" || call.value(place) != Py_None) {
      return false;
    }
  }
  const bool is_given = given != nullptr && given != Py_None;
  dtype = is_given ? known_dtype(given) : std::nullopt;
  return dtype.has_value() == is_given && call.positional.size() <= 2;
}

/// Null unless the first argument is a tensor with axes, and there are no keywords.
const Tensor* subject_of(const Call& call) {
  const Tensor* x = call.keyword_count() == 0 ? tensor_in(call.positional[0]) : nullptr;
  return x != nullptr && x->rank() != 0 ? x : nullptr;
}

template <class Body>
nb::object array_from(const Body& body, bool may_be_long = false) {
  return to_python(run(body, may_be_long));
}

bool is_heavy(const Tensor& x) { return weight(x) >= long_work; }

template <Tensor (*Function)(const Tensor&)>
nb::object copying(const Call& call) {
  const Tensor* x = call.positional.size() == 1 ? subject_of(call) : nullptr;
  return x != nullptr ? array_from([&] { return Function(*x); }, is_heavy(*x)) : nb::object();
}

nb::object raveling(const Call& call) {
  const Tensor* x = call.positional.size() == 1 ? subject_of(call) : nullptr;
  return x != nullptr && x->is_contiguous() ? array_from([&] { return ravel(*x); }) : nb::object();
}

template <Tensor (*Function)(const Tensor&, const Axes&)>
nb::object along_axes(const Call& call) {
  const Tensor* x = subject_of(call);
  Shape axes;
  if (x == nullptr || !read_integers(call.positional.subspan(1), axes)) {
    return {};
  }
  return array_from(
      [&] { return call.positional.size() == 1 ? Function(*x, {}) : Function(*x, axes); });
}

nb::object reshaping(const Call& call) {
  const Tensor* x = call.positional.size() > 1 ? subject_of(call) : nullptr;
  Shape shape;
  if (x == nullptr || !read_integers(call.positional.subspan(1), shape)) {
    return {};
  }
  return array_from([&] { return reshape(*x, shape); }, !x->is_contiguous() && is_heavy(*x));
}

nb::object swapping(const Call& call) {
  const Tensor* x = call.positional.size() == 3 ? subject_of(call) : nullptr;
  Shape axes;
  if (x == nullptr || !read_integers(call.positional.subspan(1), axes)) {
    return {};
  }
  return array_from([&] { return swapaxes(*x, axes[0], axes[1]); });
}

nb::object taking_diagonal(const Call& call) {
  const Tensor* x = call.positional.size() == 1 ? subject_of(call) : nullptr;
  return x != nullptr ? array_from([&] { return diagonal(*x); }) : nb::object();
}

nb::object casting(const Call& call) {
  const Tensor* x = call.positional.size() == 2 ? subject_of(call) : nullptr;
  const std::optional<DType> dtype = x != nullptr ? known_dtype(call.positional[1]) : std::nullopt;
  return dtype ? array_from([&] { return astype(*x, *dtype); }, is_heavy(*x)) : nb::object();
}

template <Tensor (*Make)(const Shape&, DType)>
nb::object making(const Call& call) {
  Shape shape;
  std::optional<DType> dtype;
  if (!read_integers(call.positional.first(1), shape) || !read_only_dtype(call, dtype)) {
    return {};
  }
  double work = 1;
  for (const std::int64_t length : shape) {
    work *= static_cast<double>(length);
  }
  return array_from([&] { return Make(shape, dtype.value_or(float64)); }, work >= long_work);
}

template <Tensor (*Make)(const Tensor&, std::optional<DType>)>
nb::object making_like(const Call& call) {
  const Tensor* x = tensor_in(call.positional[0]);
  std::optional<DType> dtype;
  if (x == nullptr || !read_only_dtype(call, dtype)) {
    return {};
  }
  return array_from([&] { return Make(*x, dtype); }, is_heavy(*x));
}

/// `array` if it copies, and otherwise `asarray`.
template <bool Copies>
nb::object converting(const Call& call) {
  PyObject* given = call.positional[0];
  std::optional<DType> dtype;
  if (!read_only_dtype(call, dtype)) {
    return {};
  }
  if (const Tensor* x = tensor_in(given)) {
    if (dtype && *dtype != x->dtype()) {
      return array_from([&] { return astype(*x, *dtype); }, is_heavy(*x));
    }
    return Copies ? array_from([&] { return copy(*x); }, is_heavy(*x)) : nb::borrow(given);
  }
  Tensor made;
  if (!is_ndarray(given)) {
    made = pack_numbers(given, dtype);
  } else if (!dtype || dtype == ndarray_dtype(given)) {
    made = Copies ? copy_of_small(given) : adopt(given);
  }
  return made.defined() ? array_from([&] { return std::move(made); }) : nb::object();
}

/// So that `f(x, 2, 3)` stays an error where it is not `f(x, (2, 3))`.
template <Shortcut Gathering>
nb::object of_two(const Call& call) {
  return call.positional.size() <= 2 ? Gathering(call) : nb::object();
}

struct NamedShortcut {
  std::string_view name;
  Shortcut plain;
  Shortcut gathering = nullptr;
};

constexpr auto shortcuts = std::to_array<NamedShortcut>({
    {"array", converting<true>},
    {"asarray", converting<false>},
    {"astype", casting},
    {"copy", copying<copy>},
    {"diagonal", taking_diagonal},
    {"empty", making<empty>},
    {"empty_like", making_like<empty_like>},
    {"flatten", copying<flatten>},
    {"ones", making<ones>},
    {"ravel", raveling},
    {"reshape", of_two<reshaping>, reshaping},
    {"squeeze", of_two<along_axes<squeeze>>},
    {"swapaxes", swapping},
    {"transpose", of_two<along_axes<transpose>>, along_axes<transpose>},
    {"zeros", making<zeros>},
    {"zeros_like", making_like<zeros_like>},
});

}  // namespace

Shortcut find_shortcut(std::string_view name, bool gathers) {
  const auto* found = std::ranges::find(shortcuts, name, &NamedShortcut::name);
  if (found == shortcuts.end()) {
    return nullptr;
  }
  return gathers ? found->gathering : found->plain;
}

}  // namespace tenon::python
