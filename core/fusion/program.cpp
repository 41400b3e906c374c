#include "fusion/program.hpp"

#include <algorithm>
#include <cstring>
#include <tenon/op_table.hpp>

namespace tenon::core {
namespace {

/// The position of `item`, which is added if it is new.
template <class Vector, class Item, class Equal = std::equal_to<>>
Program::Value intern(Vector& vector, const Item& item, Equal equal = {}) {
  const auto found = std::find_if(vector.begin(), vector.end(),
                                  [&](const Item& known) { return equal(known, item); });
  const auto position = static_cast<Program::Value>(found - vector.begin());
  if (found == vector.end()) {
    vector.push_back(item);
  }
  return position;
}

}  // namespace

Program::Value Program::input(const View& view) {
  return apply(TENON_OP_INPUT, view.dtype, {intern(inputs_, view)});
}

Program::Value Program::scalar(const tenon_scalar& value, DType dtype, std::uint64_t identity) {
  const Value position = intern(scalar_identities_, identity);
  if (position == scalars_.size()) {
    scalars_.push_back(value);
  }
  return apply(TENON_OP_SCALAR, dtype, {position});
}

Program::Value Program::apply(tenon_op op, DType dtype, const std::array<Value, 3>& args) {
  const tenon_instruction instruction{
      op, static_cast<std::uint16_t>(dtype), {args[0], args[1], args[2], 0}};
  return intern(instructions_, instruction,
                [](const auto& a, const auto& b) { return std::memcmp(&a, &b, sizeof a) == 0; });
}

Program::Value Program::cast(Value value, DType dtype) {
  const bool is_needed = static_cast<DType>(instructions_[value].dtype) != dtype;
  return is_needed ? apply(TENON_OP_CAST, dtype, {value}) : value;
}

Program::Value Program::append(const Program& other) {
  if (instructions_.empty() && labels_.empty()) {
    *this = other;  // Nothing can be there twice, so a chain of ops grows without searches.
    return other.result;
  }
  SmallVector<Value, 128> renamed;
  for (const tenon_instruction& instruction : other.instructions_) {
    const auto dtype = static_cast<DType>(instruction.dtype);
    const Value first = instruction.args[0];
    if (instruction.op == TENON_OP_INPUT) {
      renamed.push_back(input(other.inputs_[first]));
    } else if (instruction.op == TENON_OP_SCALAR) {
      renamed.push_back(scalar(other.scalars_[first], dtype, other.scalar_identities_[first]));
    } else {
      std::array<Value, 3> args{};
      for (int k = 0; k < operand_count(instruction.op); ++k) {
        args[k] = renamed[instruction.args[k]];
      }
      renamed.push_back(apply(instruction.op, dtype, args));
    }
  }
  for (std::size_t n = 0; n < other.labels_.size(); ++n) {
    name(other.labels_[n], other.label_identities_[n]);
  }
  return renamed[other.result];
}

void Program::name(const Label& label, std::uint64_t identity) {
  if (intern(label_identities_, identity) == labels_.size()) {
    labels_.push_back(label);
  }
}

}  // namespace tenon::core
