// For plugins in C++: the instructions of a `map` call, decoded.
#pragma once

#include <tenon/plugin.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <tenon/op_table.hpp>

namespace tenon::plugin {

/// What an instruction defines. Values are numbered from 0, in the program's order.
struct Value {
  int number;
  DType dtype;
};

/// The element of one of the call's inputs.
struct InputValue : Value {
  int position;  ///< Among the call's inputs.
  const tenon_view* view;
};

/// The same for every element. `supports` is not given it, and `bytes` may then be null.
struct ScalarValue : Value {
  const std::byte* bytes;

  /// T is the C++ type of `dtype`.
  template <Element T>
  [[nodiscard]] T as() const {
    T scalar;
    std::memcpy(static_cast<void*>(&scalar), bytes, sizeof scalar);
    return scalar;
  }
};

/// The element's row-major position in the program's shape.
struct IndexValue : Value {};

/// An op of the op table, a cast or a `where`.
struct ComputedValue : Value {
  tenon_op op;
  std::span<const std::uint16_t> operands;  ///< The numbers of earlier values.
};

namespace detail {
template <class... Visitors>
struct Overloaded : Visitors... {
  using Visitors::operator()...;
};
}  // namespace detail

/// Hands each value, in order, to the visitor that takes its kind. One that takes a plain `Value`
/// gets the kinds that no other does:
///
///     walk_program(call, [&](const ComputedValue& value) { ... }, [](const Value&) {});
template <class... Visitors>
void walk_program(const tenon_call& call, const Visitors&... visitors) {
  const detail::Overloaded<Visitors...> visitor{visitors...};
  const tenon_map_params& params = *call.params.map;
  for (int number = 0; number < params.instruction_count; ++number) {
    const tenon_instruction& instruction = params.instructions[number];
    const Value value{number, static_cast<DType>(instruction.dtype)};
    const int first = instruction.args[0];
    if (instruction.op == TENON_OP_INPUT) {
      visitor(InputValue{value, first, call.inputs[first]});
    } else if (instruction.op == TENON_OP_SCALAR) {
      const tenon_scalar* scalar = params.scalars != nullptr ? params.scalars + first : nullptr;
      visitor(ScalarValue{value, reinterpret_cast<const std::byte*>(scalar)});
    } else if (instruction.op == TENON_OP_INDEX) {
      visitor(IndexValue{value});
    } else {
      const auto count = static_cast<std::size_t>(operand_count(instruction.op));
      visitor(ComputedValue{value, instruction.op, {instruction.args, count}});
    }
  }
}

}  // namespace tenon::plugin
