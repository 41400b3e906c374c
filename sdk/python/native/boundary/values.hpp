// Python's objects as the values of the table of functions, and back.
#pragma once

#include <climits>
#include <optional>
#include <vector>

#include "functions/value.hpp"
#include "native/binding.hpp"

namespace tenon::python {

/// Reads the arguments of one call. Values borrow from it, and from the objects.
class Reader {
 public:
  functions::Value read(nb::handle object, int depth = 0);
  /// The same for what is to become a tensor, in `dtype` unless that is None.
  functions::Value read_array(nb::handle object, nb::handle dtype = Py_None);

  /// An estimate of the elements that a call on what was read may touch.
  [[nodiscard]] double work() const { return work_; }
  /// Whether any array could not be shared.
  [[nodiscard]] bool has_copied() const { return has_copied_; }
  /// Turns an integer beyond 64 bits into a float, if what was read has floats for it to meet.
  void fit_huge_integers(functions::Value& value) const;

 private:
  functions::Value read_integer(nb::handle object);
  functions::Value read_items(nb::handle sequence, int depth);
  functions::Value read_tensor(Tensor tensor);
  functions::Value read_dtype(DType dtype);
  functions::Value read_other(nb::handle object, int depth);

  std::vector<nb::object> kept_;
  double work_ = 1;
  bool has_copied_ = false;
  bool has_huge_ = false;
  bool has_inexact_ = false;
};

/// With `has_scalars`, its tensors go through `to_result`.
nb::object to_python(functions::Value& value, bool has_scalars);
nb::object to_python(const Scalar& number);

/// One of Python's own numbers, or even lists of them, as by `array`. Holds nothing for whatever
/// needs more thought, such as a range to check.
Tensor pack_numbers(nb::handle object, std::optional<DType> dtype);
/// The elements as nested lists of Python's numbers.
nb::object list_of(const Tensor& x);
/// The only element, as one of them.
nb::object item_of(const Tensor& x);
/// `x.copy_to`, without the GIL if that may take long.
void read_values(const Tensor& x, void* target, DType dtype);

/// Empty beyond 64 bits.
std::optional<Scalar> integer_in(nb::handle integer);
Slice slice_in(nb::handle slice);

/// A NumPy scalar. Unlike one of Python's, it has a dtype that counts in promotion.
struct StrongScalar {
  DType dtype;
  const void* bytes;

  [[nodiscard]] Scalar value() const;
  [[nodiscard]] Tensor tensor() const;
};
std::optional<StrongScalar> numpy_scalar_in(nb::handle object);

/// An `ndarray` itself, since a subclass may mean something else.
bool is_ndarray(nb::handle object);

/// How NumPy's ABI has an `ndarray` begin.
struct Ndarray {
  static constexpr int is_dense = 0x1;
  static constexpr int is_writable = 0x400;
  static constexpr int warns_on_write = INT_MIN;

  PyObject head;
  void* data;
  int rank;
  Py_ssize_t* shape;
  Py_ssize_t* strides;
  PyObject* base;
  PyObject* dtype;
  int flags;
};
/// Of an `ndarray`. Empty unless it is one of NumPy's own objects for a dtype that Tenon has.
std::optional<DType> ndarray_dtype(nb::handle array);
/// A copy of an `ndarray` that is dense, and so small that sharing would cost more; or nothing.
Tensor copy_of_small(nb::handle array);

/// Looks up NumPy's types and the package's dtypes, once.
void learn_types();
/// Empty if it is none of Tenon's, NumPy's or Python's usual dtypes.
std::optional<DType> known_dtype(nb::handle object);

/// A tensor on the memory of an object that has the buffer protocol. Holds nothing if the dtype,
/// the byte order, the alignment or the strides do not allow that.
Tensor adopt(nb::handle object, std::optional<DType> dtype = {});
/// The same for elements of a size, whatever they are said to be.
inline Tensor adopt_as(nb::handle object, DType dtype) { return adopt(object, dtype); }

/// The memory of a bfloat16 tensor as uint16, which the buffer protocol can carry.
Tensor bits_of(const Tensor& x);

/// Throws GradientError if another library's work on its memory would be missing from a graph.
void check_may_share(const Tensor& x);

/// For the buffer protocol. Null for bfloat16.
const char* format_of(DType dtype);

}  // namespace tenon::python
