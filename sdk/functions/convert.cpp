#include "functions/convert.hpp"

#include <algorithm>
#include <tenon/autograd.hpp>
#include <tenon/error.hpp>

#include "functions/choice_error.hpp"
#include "functions/spelling.hpp"

namespace tenon::functions {
namespace {

Scalar scalar_of(Value& value, std::string_view expected, int kinds) {
  std::optional<Scalar> scalar;
  if (const Number* number = value.get<Number>()) {
    scalar = to_scalar(*number);
  } else if (const Tensor* tensor = value.get<Tensor>(); tensor != nullptr && tensor->rank() == 0) {
    if (tensor->requires_grad() && is_grad_enabled()) {
      throw GradientError(
          "this argument is read as a plain number, and can have no gradient; use its detach()");
    }
    scalar = visit(tensor->dtype(), [&]<class T>() { return Scalar(tensor->item<T>()); });
  }
  if (!scalar || (kind_of(scalar->dtype()) & kinds) == 0) {
    mismatch(expected, value);
  }
  return *scalar;
}

template <class T>
T& held(Value& value, std::string_view expected) {
  if (value.get<T>() == nullptr) {
    mismatch(expected, value);
  }
  return *value.get<T>();
}

}  // namespace

Tensor Parameter<Tensor>::from(Value& value) { return to_tensor(value); }

Indices Parameter<Indices>::from(Value& value) { return {to_indices(value)}; }

Operand Parameter<Operand>::from(Value& value) {
  if (const Number* number = value.get<Number>()) {
    return to_scalar(*number);
  }
  if (value.get<Tensor>() == nullptr) {
    value.content = to_tensor(value);
  }
  return std::move(*value.get<Tensor>());
}

Scalar Parameter<Scalar>::from(Value& value) {
  return scalar_of(value, "a number", TENON_KIND_ALL);
}

bool Parameter<bool>::from(Value& value) {
  if (const Number* number = value.get<Number>();
      number != nullptr && number->kind == Number::Kind::boolean) {
    return number->integer != 0;
  }
  return scalar_of(value, "True or False", TENON_KIND_BITS).as<bool>();
}

std::int64_t Parameter<std::int64_t>::from(Value& value) {
  if (const Number* number = value.get<Number>();
      number != nullptr && number->kind == Number::Kind::integer &&
      number->integer == static_cast<std::int64_t>(number->integer)) {
    return static_cast<std::int64_t>(number->integer);
  }
  const Scalar scalar = scalar_of(value, "an integer", TENON_KIND_INT);
  if (scalar.dtype() == uint64) {
    throw ValueError("expected an integer below 2**63, got " +
                     std::to_string(scalar.as<std::uint64_t>()));
  }
  return scalar.as<std::int64_t>();
}

std::uint64_t Parameter<std::uint64_t>::from(Value& value) {
  const Scalar scalar = scalar_of(value, "an integer", TENON_KIND_INT);
  if (scalar.as<double>() < 0) {
    throw ValueError("expected an integer that is not negative, got " +
                     std::to_string(scalar.as<std::int64_t>()));
  }
  return scalar.as<std::uint64_t>();
}

double Parameter<double>::from(Value& value) {
  return scalar_of(value, "a real number", TENON_KIND_BITS | TENON_KIND_FLOAT).as<double>();
}

std::string_view Parameter<std::string_view>::from(Value& value) {
  return held<std::string_view>(value, "a string");
}

DType Parameter<DType>::from(Value& value) {
  const std::string_view* text = value.get<std::string_view>();
  if (text == nullptr) {
    return held<DType>(value, "a dtype");
  }
  if (const std::optional<DType> dtype = find_dtype(*text)) {
    return *dtype;
  }
  throw ArgumentError("expected a dtype, got " + quoted(*text) + suggestion(*text, dtype_names()));
}

FftNorm Parameter<FftNorm>::from(Value& value) {
  return value.is_none()
             ? FftNorm::backward
             : choice<FftNorm>({}, to<std::string_view>(value), {"backward", "ortho", "forward"});
}

Shape Parameter<Shape>::from(Value& value) {
  const Tensor* tensor = value.get<Tensor>();
  if (tensor != nullptr && tensor->rank() == 1 && is_integer(tensor->dtype())) {
    return tensor->to_vec<std::int64_t>();
  }
  if (value.get<Sequence>() == nullptr) {
    return {to<std::int64_t>(value)};
  }
  Shape shape;
  for (Value& item : *value.get<Sequence>()) {
    shape.push_back(to<std::int64_t>(item));
  }
  return shape;
}

Axes Parameter<Axes>::from(Value& value) { return value.is_none() ? Axes() : to<Shape>(value); }

Generator& Parameter<Generator>::from(Value& value) {
  return *held<SharedGenerator>(value, "a generator such as rng(1)");
}

Value& Parameter<Value>::from(Value& value) { return value; }

std::string enclosed(std::string_view before, std::string_view text, std::string_view after) {
  return std::string(before).append(text).append(after);
}

Sequence& items_of(Value& value) {
  if (const Tensor* tensor = value.get<Tensor>(); tensor != nullptr && tensor->rank() > 0) {
    Sequence rows;
    rows.reserve(tensor->size(0));
    for (std::int64_t row = 0; row < tensor->size(0); ++row) {
      rows.push_back({(*tensor)[{row, ellipsis}]});
    }
    value.content = std::move(rows);
  }
  return held<Sequence>(value, "a list");
}

std::size_t choice_among(std::string_view parameter, std::string_view text,
                         std::initializer_list<std::string_view> spellings) {
  const auto* found = std::ranges::find(spellings, text);
  if (found != spellings.end()) {
    return found - spellings.begin();
  }
  std::string listed;
  for (const std::string_view& spelling : spellings) {
    const char* separator = &spelling + 1 == spellings.end() ? " or " : ", ";
    listed += (listed.empty() ? "" : separator) + quoted(spelling);
  }
  throw ChoiceError(std::string(parameter) + (parameter.empty() ? "" : ": ") + "expected " +
                    listed + ", got " + quoted(text));
}

Value value_of(const Shape& shape) {
  return value_of(std::vector<std::int64_t>(shape.begin(), shape.end()));
}

}  // namespace tenon::functions
