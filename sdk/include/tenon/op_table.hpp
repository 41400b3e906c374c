// The op table and the slot list of plugin.h, as data. Header-only, so that plugins can use it too.
#pragma once

#include <tenon/plugin.h>

#include <array>
#include <cstdint>
#include <string_view>
#include <tenon/dtype.hpp>

namespace tenon {

// These two are spelled as in the table, after a prefix that keeps TRUE and FALSE from being
// macros. NOLINTBEGIN(readability-identifier-naming)

/// How an op's result type follows from its operands' type.
enum class ResultRule : std::uint8_t { is_SAME, is_BOOL, is_PART, is_PAIR };

/// What the host does with a type below the kinds that an op's kernels take.
enum class TypeRule : std::uint8_t {
  to_WIDEN,    ///< Converts to the smallest type that holds it, as NumPy picks a loop.
  to_FLOAT64,  ///< Converts to float64.
  to_REFUSE,   ///< Throws DTypeError.
  to_KEEP,     ///< The value is its own result.
  to_FALSE,    ///< The result is zero.
  to_TRUE,     ///< The result is one.
  to_COMPARE,  ///< Takes every type, and compares integers exactly whatever their types.
};

// NOLINTEND(readability-identifier-naming)

struct OpInfo {
  tenon_op op;
  std::string_view name;
  int arity;
  int kinds;  ///< TENON_KIND_* bits.
  ResultRule result;
  TypeRule rule;
  std::string_view meaning;

  /// Whether a kernel can meet operands of this dtype.
  [[nodiscard]] constexpr bool takes(DType dtype) const {
    return (kinds & kind_of(dtype)) != 0 && !(result == ResultRule::is_PAIR && is_half(dtype));
  }

  [[nodiscard]] constexpr DType result_dtype(DType operand) const {
    switch (result) {
      case ResultRule::is_BOOL:
        return boolean;
      case ResultRule::is_PART:
        return part_dtype(operand);
      case ResultRule::is_PAIR:
        return operand == float32 ? complex64 : complex128;
      case ResultRule::is_SAME:
        break;
    }
    return operand;
  }
};

#define TENON_OP_ROW(constant, name, number, arity, kinds, result, rule, meaning)                \
  OpInfo{number, #name, arity, TENON_KIND_##kinds, ResultRule::is_##result, TypeRule::to_##rule, \
         meaning},
inline constexpr std::array elementwise_ops{TENON_ELEMENTWISE_OPS(TENON_OP_ROW)};
#undef TENON_OP_ROW

/// One more than any op's number.
inline constexpr int op_limit = 256;

namespace detail {
inline constexpr auto op_rows = [] {
  std::array<const OpInfo*, op_limit> rows{};
  for (const OpInfo& row : elementwise_ops) {
    rows[row.op] = &row;
  }
  return rows;
}();
}  // namespace detail

/// The op's row; null for input, scalar, index, cast and where, and for an unknown number.
constexpr const OpInfo* find_op(tenon_op op) {
  return op < op_limit ? detail::op_rows[op] : nullptr;
}

/// The name of any instruction; empty for an unknown number.
constexpr std::string_view op_name(tenon_op op) {
  constexpr std::array<std::string_view, 5> basic{"input", "scalar", "index", "cast", "where"};
  if (op < basic.size()) {
    return basic[op];
  }
  const OpInfo* row = find_op(op);
  return row != nullptr ? row->name : std::string_view{};
}

/// How many of an instruction's `args` are earlier values.
constexpr int operand_count(tenon_op op) {
  if (op <= TENON_OP_INDEX) {
    return 0;
  }
  if (op <= TENON_OP_WHERE) {
    return op == TENON_OP_CAST ? 1 : 3;
  }
  return find_op(op)->arity;
}

/// The dtype that instruction `n` works on: that of its last operand, or its own if it has none.
constexpr DType operand_dtype(const tenon_instruction* instructions, int n) {
  const int count = operand_count(instructions[n].op);
  const int source = count == 0 ? n : instructions[n].args[count - 1];
  return static_cast<DType>(instructions[source].dtype);
}

/// Indexed by tenon_reduction.
inline constexpr std::array<std::string_view, 7> reduction_names{"none", "sum",    "prod",  "min",
                                                                 "max",  "argmin", "argmax"};

struct SlotInfo {
  std::string_view name;
  tenon_kernel tenon_plugin::* kernel;
};

/// Indexed by tenon_slot.
#define TENON_SLOT_ROW(constant, name, number) SlotInfo{#name, &tenon_plugin::name},
inline constexpr std::array kernel_slots{TENON_KERNEL_SLOTS(TENON_SLOT_ROW)};
#undef TENON_SLOT_ROW

}  // namespace tenon
