// Interprets an elementwise program, one instruction over one block of elements at a time.
#include <algorithm>
#include <numeric>
#include <string>
#include <tenon/op_table.hpp>
#include <tenon/plugin/guard.hpp>
#include <vector>

#include "reference/formulas.hpp"
#include "reference/slots.hpp"
#include "reference/walk.hpp"

namespace tenon::reference {
namespace {

/// An instruction of the op table, over one block.
struct Operation {
  DType operand_dtype;
  std::array<const void*, 2> operands;
  DType result_dtype;
  void* result;
  std::int64_t count;
};

template <class T, int arity, class Formula>
void apply(const Operation& operation, Formula formula) {
  std::array<Block, arity> wide;
  for (int n = 0; n < arity; ++n) {
    cast(operation.operand_dtype, operation.operands[n], dtype_of<T>, wide[n].data(),
         operation.count);
  }
  const auto with_dtype = [&](auto... operands) {
    if constexpr (std::is_invocable_v<Formula, decltype(operands)..., DType>) {
      return formula(operands..., operation.operand_dtype);
    } else {
      return formula(operands...);
    }
  };
  const auto element = [&](std::int64_t i) {
    if constexpr (arity == 1) {
      return with_dtype(wide[0].template data<T>()[i]);
    } else {
      return with_dtype(wide[0].template data<T>()[i], wide[1].template data<T>()[i]);
    }
  };
  using Result = decltype(element(0));
  Block results;
  for (std::int64_t i = 0; i < operation.count; ++i) {
    results.data<Result>()[i] = element(i);
  }
  cast(dtype_of<Result>, results.data(), operation.result_dtype, operation.result, operation.count);
}

template <int arity, int kinds, class Formula>
void apply_widened(const Operation& operation, Formula formula) {
  visit_wide(operation.operand_dtype, [&]<class T>() {
    if constexpr ((kinds & kind_of(dtype_of<T>)) != 0) {
      apply<T, arity>(operation, formula);
    } else {
      throw plugin::Failure(TENON_FAILED, "map: an op does not take its operands' dtype");
    }
  });
}

void apply_formula(tenon_op op, const Operation& operation) {
  switch (op) {
#define TENON_FORMULA_CASE(constant, name, number, arity, kinds, ...) \
  case number:                                                        \
    return apply_widened<arity, TENON_KIND_##kinds>(                  \
        operation,                                                    \
        [](auto... x) -> decltype(formula::name(x...)) { return formula::name(x...); });
    TENON_ELEMENTWISE_OPS(TENON_FORMULA_CASE)
#undef TENON_FORMULA_CASE
    default:
      throw plugin::Failure(TENON_FAILED, "map: unknown op " + std::to_string(op));
  }
}

class Interpreter {
 public:
  explicit Interpreter(const tenon_call& call)
      : program_(*call.params.map),
        values_(program_.instruction_count),
        output_(*call.outputs[0], inner_last(*call.outputs[0], 0)) {
    for (int n = 0; n < program_.instruction_count; ++n) {
      if (program_.instructions[n].op == TENON_OP_INPUT) {
        const tenon_view& input = *call.inputs[program_.instructions[n].args[0]];
        inputs_.emplace_back(input, inner_last(input, 0));
      }
    }
  }

  void run() {
    for (; output_.remaining() > 0; position_ += block_size) {
      const std::int64_t count = std::min(block_size, output_.remaining());
      auto input = inputs_.begin();
      for (int n = 0; n < program_.instruction_count; ++n) {
        if (program_.instructions[n].op == TENON_OP_INPUT) {
          (input++)->load(values_[n].data(), count);
        } else {
          execute(n, count);
        }
      }
      output_.store(values_[program_.results[0]].data(), count);
    }
  }

 private:
  void execute(int n, std::int64_t count) {
    const tenon_instruction& instruction = program_.instructions[n];
    const auto dtype = static_cast<DType>(instruction.dtype);
    const DType from = operand_dtype(program_.instructions, n);
    const auto operand = [&](int which) { return values_[instruction.args[which]].data(); };
    Block& result = values_[n];
    switch (instruction.op) {
      case TENON_OP_SCALAR:
        return visit(dtype, [&]<class T>() {
          T scalar;
          cast(dtype, program_.scalars[instruction.args[0]].bytes, dtype, &scalar, 1);
          std::fill_n(result.data<T>(), count, scalar);
        });
      case TENON_OP_INDEX:
        return std::iota(result.data<Signed>(), result.data<Signed>() + count, position_);
      case TENON_OP_CAST:
        return cast(from, operand(0), dtype, result.data(), count);
      case TENON_OP_WHERE:
        return visit(dtype, [&]<class T>() {
          for (std::int64_t i = 0; i < count; ++i) {
            const bool first = static_cast<const bool*>(operand(0))[i];
            result.data<T>()[i] = static_cast<const T*>(operand(first ? 1 : 2))[i];
          }
        });
      default:
        apply_formula(instruction.op,
                      {from, {operand(0), operand(1)}, dtype, result.data(), count});
    }
  }

  const tenon_map_params& program_;
  std::vector<Block> values_;  // One for each instruction, in its dtype.
  std::vector<Walk> inputs_;   // One for each input instruction.
  Walk output_;
  std::int64_t position_ = 0;
};

}  // namespace

void map(const tenon_call& call) { Interpreter(call).run(); }

}  // namespace tenon::reference
