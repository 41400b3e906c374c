#include "functions/index.hpp"

#include "functions/convert.hpp"

namespace tenon::functions {

Index to_index(Value& value) {
  if (const Index* index = value.get<Index>()) {
    return *index;
  }
  const Number* number = value.get<Number>();
  const bool is_truth = number != nullptr && number->kind == Number::Kind::boolean;
  if (is_truth || value.get<Sequence>() != nullptr || value.get<Tensor>() != nullptr) {
    return to_indices(value);
  }
  return value.is_none() ? newaxis : Index(to<std::int64_t>(value));
}

}  // namespace tenon::functions
