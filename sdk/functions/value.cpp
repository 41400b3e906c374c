#include "functions/value.hpp"

#include <array>
#include <tenon/arrange.hpp>
#include <tenon/creation.hpp>

#include "functions/convert.hpp"
#include "functions/spelling.hpp"

namespace tenon::functions {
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

}  // namespace

Value::Value() = default;
Value::Value(const Value& other) = default;
Value::Value(Value&& other) noexcept = default;
Value& Value::operator=(const Value& other) = default;
Value& Value::operator=(Value&& other) noexcept = default;
Value::~Value() = default;

void mismatch(std::string_view expected, Value& value) {
  throw ArgumentError("expected " + std::string(expected) + ", got " + describe(value));
}

std::optional<DType> find_dtype(std::string_view name) {
  if (const std::optional<DType> dtype = dtype_named(name)) {
    return dtype;
  }
  for (const auto& [alias, dtype] : {std::pair{"int", int64},
                                     {"float", float64},
                                     {"complex", complex128},
                                     {"half", float16},
                                     {"single", float32},
                                     {"double", float64},
                                     {"cdouble", complex128},
                                     {"intp", int64}}) {
    if (name == alias) {
      return dtype;
    }
  }
  // NumPy's codes, in the order of the dtypes.
  constexpr std::array<std::string_view, all_dtypes.size()> sized{
      "b1", "i1", "i2",       "i4", "i8", "u1", "u2", "u4",
      "u8", "f2", "bfloat16", "f4", "f8", "c8", "c16"};
  constexpr std::string_view letters = "?bhilBHILeEfdFD";
  const std::string_view code = name.substr(name.find_first_of("<=|") == 0 ? 1 : 0);
  for (std::size_t place = 0; place < all_dtypes.size(); ++place) {
    if (code == sized[place] || code == letters.substr(place, 1)) {
      return all_dtypes[place];
    }
  }
  return std::nullopt;
}

std::vector<std::string_view> dtype_names() {
  std::vector<std::string_view> names;
  names.reserve(all_dtypes.size());
  for (const DType dtype : all_dtypes) {
    names.push_back(name(dtype));
  }
  return names;
}

Scalar to_scalar(const Number& number) {
  using Kind = Number::Kind;
  if (!number.is_exact()) {
    return number.kind == Kind::real ? Scalar(number.value.real()) : Scalar(number.value);
  }
  if (number.kind == Kind::boolean) {
    return number.integer != 0;
  }
  if (number.integer < INT64_MIN || number.integer > UINT64_MAX) {
    throw OverflowError("the integer is too large; write it as a float, such as 1e40");
  }
  return number.integer < 0 ? Scalar(static_cast<std::int64_t>(number.integer))
                            : Scalar(static_cast<std::uint64_t>(number.integer));
}

Tensor to_tensor(Value& value, std::optional<DType> dtype) {
  if (Tensor* tensor = value.get<Tensor>()) {
    return dtype ? asarray(*tensor, dtype) : std::move(*tensor);
  }
  if (const std::optional<Nested> nested = to_nested(value)) {
    return array(*nested, dtype);
  }
  if (value.get<Sequence>() == nullptr) {
    mismatch("a tensor", value);
  }
  // Each in the dtype that is wanted, so that integers are checked and stay exact.
  std::vector<Tensor> rows;
  for (Value& item : *value.get<Sequence>()) {
    rows.push_back(to_tensor(item, dtype));
  }
  return stack(rows);
}

Tensor to_indices(Value& value) {
  const bool is_list = value.get<Sequence>() != nullptr;
  const Tensor indices = to_tensor(value);
  return is_list && indices.numel() == 0 ? indices.astype(int64) : indices;
}

}  // namespace tenon::functions
