// Between tensors and nested lists of Python's numbers.
#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <cstring>
#include <tenon/creation.hpp>
#include <tenon/residence.hpp>

#include "native/boundary/slots.hpp"
#include "native/boundary/values.hpp"

namespace tenon::python {
namespace {

/// Uninitialised memory for elements of any dtype, which for a few needs no heap.
class Elements {
 public:
  explicit Elements(std::int64_t bytes)
      : units_((bytes / sizeof(Unit)) + 1, boost::container::default_init) {}
  [[nodiscard]] void* data() { return units_.data(); }

 private:
  using Unit = std::uint64_t;
  boost::container::small_vector<Unit, 64> units_;
};

bool is_plain_list(PyObject* object) {
  return PyList_CheckExact(object) || PyTuple_CheckExact(object);
}

/// Calls `take` on each number. False as soon as that is, or if the lists have another shape.
template <class Take>
bool each_number(PyObject* object, std::span<const std::int64_t> shape, const Take& take) {
  if (shape.empty()) {
    return take(object);
  }
  if (!is_plain_list(object) || PySequence_Fast_GET_SIZE(object) != shape[0]) {
    return false;
  }
  return std::ranges::all_of(items_in(object), [&](PyObject* item) {
    return shape.size() == 1 ? take(item) : each_number(item, shape.subspan(1), take);
  });
}

/// Empty for anything but one of Python's own numbers, and for an integer beyond int64.
std::optional<DType> dtype_of_number(PyObject* object) {
  if (PyFloat_CheckExact(object)) {
    return float64;
  }
  if (PyBool_Check(object)) {
    return boolean;
  }
  if (PyComplex_CheckExact(object)) {
    return complex128;
  }
  return plain_integer_in(object) ? std::optional(int64) : std::nullopt;
}

template <class T>
void write_numbers(PyObject* object, const Shape& shape, void* target) {
  auto* next = static_cast<T*>(target);
  each_number(object, shape, [&](PyObject* number) {
    if (PyFloat_CheckExact(number)) {
      *next++ = convert<T>(PyFloat_AS_DOUBLE(number));
    } else if (PyComplex_CheckExact(number)) {
      const Py_complex value = reinterpret_cast<PyComplexObject*>(number)->cval;
      *next++ = convert<T>(std::complex(value.real, value.imag));
    } else {
      *next++ = convert<T>(static_cast<std::int64_t>(PyLong_AsLongLong(number)));
    }
    return true;
  });
}

using NumberWriter = void (*)(PyObject* object, const Shape& shape, void* target);

/// Null for a dtype that is rare, or whose range would have to be checked.
NumberWriter writer_for(DType dtype) {
  switch (dtype) {
    case boolean:
      return write_numbers<bool>;
    case int64:
      return write_numbers<std::int64_t>;
    case float32:
      return write_numbers<float>;
    case float64:
      return write_numbers<double>;
    case complex128:
      return write_numbers<std::complex<double>>;
    default:
      return nullptr;
  }
}

template <class T>
PyObject* number_at(const std::byte* element) {
  T value;
  std::memcpy(static_cast<void*>(&value), element, sizeof value);
  if constexpr (std::is_same_v<T, bool>) {
    return PyBool_FromLong(value ? 1 : 0);
  } else if constexpr (std::is_unsigned_v<T>) {
    return PyLong_FromUnsignedLongLong(value);
  } else if constexpr (std::is_integral_v<T>) {
    return PyLong_FromLongLong(value);
  } else if constexpr (is_complex_v<T>) {
    return PyComplex_FromDoubles(value.real(), value.imag());
  } else {
    return PyFloat_FromDouble(convert<double>(value));
  }
}

/// Hands out the elements of a dense array in order.
struct NumberReader {
  NumberReader(const void* first, DType dtype)
      : next(static_cast<const std::byte*>(first)),
        step(itemsize(dtype)),
        read(visit(dtype, []<class T>() { return &number_at<T>; })) {}

  nb::object number() { return checked(read(std::exchange(next, next + step))); }

  nb::object list(std::span<const std::int64_t> shape) {
    nb::object made = checked(PyList_New(shape[0]));
    for (std::int64_t place = 0; place < shape[0]; ++place) {
      nb::object item = shape.size() == 1 ? number() : list(shape.subspan(1));
      PyList_SET_ITEM(made.ptr(), place, item.release().ptr());
    }
    return made;
  }

  const std::byte* next;
  std::int64_t step;
  PyObject* (*read)(const std::byte* element);
};

}  // namespace

Tensor pack_numbers(nb::handle object, std::optional<DType> dtype) {
  // Lists that repeat their rows may stand for more than could ever be gone through.
  constexpr std::int64_t most_numbers = std::int64_t{1} << 31;
  Shape shape;
  std::int64_t count = 1;
  for (PyObject* first = object.ptr(); is_plain_list(first); first = items_in(first)[0]) {
    const std::int64_t length = PySequence_Fast_GET_SIZE(first);
    count *= std::min(length, most_numbers + 1);
    if (count == 0 || count > most_numbers || shape.size() == TENON_MAX_RANK) {
      return {};
    }
    shape.push_back(length);
  }
  DType widest = boolean;
  const bool are_plain = each_number(object.ptr(), shape, [&](PyObject* number) {
    const std::optional<DType> own = dtype_of_number(number);
    widest = std::max(widest, own.value_or(boolean));
    return own.has_value();
  });
  const DType wanted = dtype.value_or(widest);
  const NumberWriter write = writer_for(wanted);
  if (!are_plain || write == nullptr || kind_of(wanted) < kind_of(widest)) {
    return {};
  }
  Elements elements(count * itemsize(wanted));
  write(object.ptr(), shape, elements.data());
  return from_memory(elements.data(), count, wanted, shape);
}

void read_values(const Tensor& x, void* target, DType dtype) {
  run([&] { x.copy_to(target, dtype); }, !tenon::detail::is_at_hand(x) || x.numel() >= long_work);
}

nb::object list_of(const Tensor& x) {
  Elements elements(x.numel() * itemsize(x.dtype()));
  read_values(x, elements.data(), x.dtype());
  NumberReader reader(elements.data(), x.dtype());
  return x.rank() == 0 ? reader.number() : reader.list(x.shape());
}

nb::object item_of(const Tensor& x) {
  // Even one element may wait for a large program, or for a device.
  return visit(x.dtype(), [&]<class T>() {
    const T value = run([&] { return x.item<T>(); }, !tenon::detail::is_at_hand(x));
    return checked(number_at<T>(reinterpret_cast<const std::byte*>(&value)));
  });
}

}  // namespace tenon::python
