#include "value.hpp"

#include <array>
#include <tenon/arrange.hpp>
#include <tenon/creation.hpp>

#include "failure.hpp"

namespace tenon::expression {
namespace {

std::string describe(Value& value) {
  if (const Number* number = value.get<Number>()) {
    constexpr std::array kinds{"a bool", "an integer", "a float", "a complex number"};
    return kinds[static_cast<std::size_t>(number->kind)];
  }
  if (const Tensor* tensor = value.get<Tensor>()) {
    return "a tensor of " + std::string(name(tensor->dtype())) + ' ' + to_string(tensor->shape());
  }
  if (const std::string_view* text = value.get<std::string_view>()) {
    return quoted(*text);
  }
  constexpr std::array others{"None",    "",           "",         "",
                              "a dtype", "a sequence", "an index", "a generator"};
  return others[value.content.index()];
}

/// Empty if anything but numbers is in it.
std::optional<Nested> to_nested(Value& value) {
  if (const Number* number = value.get<Number>()) {
    return Nested(to_scalar(*number));
  }
  if (value.get<Sequence>() == nullptr) {
    return std::nullopt;
  }
  std::vector<Nested> items;
  for (Value& item : *value.get<Sequence>()) {
    std::optional<Nested> nested = to_nested(item);
    if (!nested) {
      return std::nullopt;
    }
    items.push_back(std::move(*nested));
  }
  return std::optional<Nested>(std::in_place, std::move(items));
}

Scalar scalar_of(Value& value, std::string_view expected, int kinds) {
  std::optional<Scalar> scalar;
  if (const Number* number = value.get<Number>()) {
    scalar = to_scalar(*number);
  } else if (const Tensor* tensor = value.get<Tensor>(); tensor != nullptr && tensor->rank() == 0) {
    scalar = visit(tensor->dtype(), [&]<class T>() { return Scalar(tensor->item<T>()); });
  }
  if (!scalar || (kind_of(scalar->dtype()) & kinds) == 0) {
    mismatch(expected, value);
  }
  return *scalar;
}

template <class T>
T held(Value& value, std::string_view expected) {
  if (value.get<T>() == nullptr) {
    mismatch(expected, value);
  }
  return std::move(*value.get<T>());
}

template <class T>
std::vector<T> each_of(Value& value, std::string_view expected) {
  std::vector<T> items;
  for (Value& item : held<Sequence>(value, expected)) {
    items.push_back(to<T>(item));
  }
  return items;
}

}  // namespace

void mismatch(std::string_view expected, Value& value) {
  throw ValueError("expected " + std::string(expected) + ", got " + describe(value));
}

std::optional<DType> find_dtype(std::string_view name) {
  for (const auto& [alias, dtype] :
       {std::pair{"int", int64}, {"float", float64}, {"complex", complex128}}) {
    if (name == alias) {
      return dtype;
    }
  }
  return dtype_named(name);
}

std::vector<std::string_view> dtype_names() {
  std::vector<std::string_view> names;
  names.reserve(all_dtypes.size());
  for (const DType dtype : all_dtypes) {
    names.push_back(name(dtype));
  }
  return names;
}

Tensor to_tensor(Value& value, std::optional<DType> dtype) {
  if (const std::optional<Nested> nested = to_nested(value)) {
    return array(*nested, dtype);
  }
  Tensor tensor = value.get<Sequence>() != nullptr ? stack(to<std::vector<Tensor>>(value))
                                                   : held<Tensor>(value, "a tensor");
  return dtype ? asarray(tensor, dtype) : std::move(tensor);
}

Tensor to_indices(Value& value) {
  const bool is_list = value.get<Sequence>() != nullptr;
  const Tensor indices = to_tensor(value);
  return is_list && indices.numel() == 0 ? indices.astype(int64) : indices;
}

template <>
Tensor to(Value& value) {
  return to_tensor(value);
}

template <>
Operand to(Value& value) {
  if (const Number* number = value.get<Number>()) {
    return to_scalar(*number);
  }
  value.content = to_tensor(value);
  return std::move(*value.get<Tensor>());
}

template <>
Scalar to(Value& value) {
  return scalar_of(value, "a number", TENON_KIND_ALL);
}

template <>
bool to(Value& value) {
  return scalar_of(value, "True or False", TENON_KIND_BITS).as<bool>();
}

template <>
std::int64_t to(Value& value) {
  const Scalar scalar = scalar_of(value, "an integer", TENON_KIND_INT);
  if (scalar.dtype() == uint64) {
    throw ValueError("expected an integer below 2**63, got " +
                     std::to_string(scalar.as<std::uint64_t>()));
  }
  return scalar.as<std::int64_t>();
}

template <>
std::uint64_t to(Value& value) {
  const Scalar scalar = scalar_of(value, "an integer", TENON_KIND_INT);
  if (scalar.as<double>() < 0) {
    throw ValueError("expected an integer that is not negative, got " +
                     std::to_string(scalar.as<std::int64_t>()));
  }
  return scalar.as<std::uint64_t>();
}

template <>
double to(Value& value) {
  return scalar_of(value, "a real number", TENON_KIND_BITS | TENON_KIND_FLOAT).as<double>();
}

template <>
std::string_view to(Value& value) {
  return held<std::string_view>(value, "a string");
}

template <>
DType to(Value& value) {
  const std::string_view* text = value.get<std::string_view>();
  if (text == nullptr) {
    return held<DType>(value, "a dtype");
  }
  if (const std::optional<DType> dtype = find_dtype(*text)) {
    return *dtype;
  }
  throw ValueError("expected a dtype, got " + quoted(*text) + suggestion(*text, dtype_names()));
}

template <>
Norm to(Value& value) {
  const auto text = to<std::string_view>(value);
  for (const auto& [spelling, norm] : {std::pair{"backward", Norm::backward},
                                       {"ortho", Norm::ortho},
                                       {"forward", Norm::forward}}) {
    if (text == spelling) {
      return norm;
    }
  }
  mismatch("'backward', 'ortho' or 'forward'", value);
}

template <>
Shape to(Value& value) {
  if (value.get<Sequence>() == nullptr) {
    return {to<std::int64_t>(value)};
  }
  return each_of<std::int64_t>(value, "integers");
}

template <>
Axes to(Value& value) {
  return to<Shape>(value);
}

template <>
Generator to(Value& value) {
  return held<Generator>(value, "a generator such as rng(1)");
}

template <>
std::vector<Tensor> to(Value& value) {
  return each_of<Tensor>(value, "a list of tensors");
}

template <>
std::vector<Generator> to(Value& value) {
  return each_of<Generator>(value, "a list of generators");
}

}  // namespace tenon::expression
