#include <tenon/creation.hpp>

#include "functions/rows/rows.hpp"

namespace tenon::functions {
namespace {

Tensor converted_array(Value& x, MaybeDType dtype, std::optional<bool> copy) {
  const Tensor* given = x.get<Tensor>();
  const bool must_copy = given == nullptr || dtype.value_or(given->dtype()) != given->dtype();
  if (must_copy && copy == false) {
    throw ValueError("asarray: copy is False, and this needs a copy");
  }
  Tensor result = to_tensor(x, dtype);
  return !must_copy && copy == true ? result.copy() : std::move(result);
}

Tensor filled_with(const Shape& shape, Value& fill, MaybeDType dtype) {
  if (fill.get<Number>() != nullptr) {
    return full(shape, to<Scalar>(fill), dtype);
  }
  const Tensor values = to_tensor(fill);
  Tensor result = empty(shape, dtype.value_or(values.dtype()));
  result.assign(values);
  return result;
}

template <Tensor (*Make)(const Shape&, DType)>
Tensor of_shape(const Shape& shape, MaybeDType dtype) {
  return Make(shape, dtype.value_or(float64));
}

}  // namespace

void add_creation(Table& table) {
  table.add("array(x|object, dtype=None, *, copy=True, device=None)",
            "A new tensor with the values of a number, nested lists or an array.", converted_array);
  table.add("asarray(x|a|obj, dtype=None, *, copy=None, device=None)",
            "x as a tensor, without a copy where that is possible.", converted_array);
  table.add("astype(x, dtype, *, copy=True, device=None)", "x converted to another dtype.",
            [](const Tensor& x, DType dtype, bool copy) {
              return copy ? astype(x, dtype) : asarray(x, dtype);
            });
  table.add("copy(x|a)", "A row-major copy with storage of its own.", copy);

  table.add("empty(shape, dtype=None, *, device=None)", "Uninitialised elements.", of_shape<empty>);
  table.add("zeros(shape, dtype=None, *, device=None)", "All zeros.", of_shape<zeros>);
  table.add("ones(shape, dtype=None, *, device=None)", "All ones.", of_shape<ones>);
  table.add("full(shape, fill_value, dtype=None, *, device=None)", "All one value.", filled_with);
  table.add("empty_like(x|a, dtype=None, *, device=None)", "Uninitialised, with x's shape.",
            empty_like);
  table.add("zeros_like(x|a, dtype=None, *, device=None)", "Zeros, with x's shape.", zeros_like);
  table.add("ones_like(x|a, dtype=None, *, device=None)", "Ones, with x's shape.", ones_like);
  table.add("full_like(x|a, fill_value, dtype=None, *, device=None)", "One value, with x's shape.",
            full_like);

  table.add("eye(N|n_rows, M|n_cols=None, k=0, dtype=None, *, device=None)",
            "Ones on the k-th diagonal above the main one.",
            [](Int rows, MaybeInt columns, Int k, MaybeDType dtype) {
              return eye(rows, columns, k, dtype.value_or(float64));
            });
  table.add("arange(start=None, stop=None, step=1, dtype=None, *, device=None)",
            "start, start + step, ... short of stop. One number alone is the stop.",
            [](std::optional<Scalar> start, std::optional<Scalar> stop, std::optional<Scalar> step,
               MaybeDType dtype) {
              if (!start && !stop) {
                throw ArgumentError("arange: missing the argument 'stop'");
              }
              return arange(stop ? start.value_or(0) : 0, stop ? *stop : *start, step.value_or(1),
                            dtype);
            });
  table.add("linspace(start, stop, num=50, endpoint=True, *, dtype=None, device=None)",
            "num evenly spaced values from start to stop.", linspace);
  table.add("promote_types(type1, type2)", "The dtype in which two others combine.", promote_types);
  table.add("to_backend(x, name)", "The same values, tied to a backend or a device.",
            [](const Tensor& x, std::string_view name) { return x.to_backend(name); });
}

}  // namespace tenon::functions
