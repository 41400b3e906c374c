// Random elementwise programs, on tensors large enough for the host to fuse them.
#include <algorithm>
#include <tenon/op_table.hpp>
#include <tenon/tenon.hpp>

#include "cases/case.hpp"
#include "cases/values.hpp"

namespace tenon::check {
namespace {

/// Defines the next value from earlier ones; the inputs are the first values.
struct Step {
  tenon_op op;
  DType dtype;
  std::vector<int> operands;
  std::optional<Scalar> number;  ///< One more operand, after those.
};

Tensor evaluate(const Step& step, const Tensors& values) {
  std::vector<Operand> x;
  x.reserve(step.operands.size() + 1);
  for (const int operand : step.operands) {
    x.emplace_back(values[operand]);
  }
  if (step.number) {
    x.emplace_back(*step.number);
  }
  if (step.op == TENON_OP_CAST) {
    return astype(x[0], step.dtype);
  }
  return step.op == TENON_OP_WHERE ? where(x[0], x[1], x[2]) : elementwise(step.op, x);
}

/// Drops each value after its last use, as temporaries are dropped.
Tensor evaluate(const std::vector<Step>& steps, Tensors values) {
  for (auto step = steps.begin(); step != steps.end(); ++step) {
    values.push_back(evaluate(*step, values));
    for (const int operand : step->operands) {
      if (std::none_of(step + 1, steps.end(), [&](const Step& later) {
            return std::ranges::count(later.operands, operand) > 0;
          })) {
        values[operand] = {};
      }
    }
  }
  return values.back();
}

class Chain {
 public:
  Chain(Random& random, DType main, const Maps& maps, bool exact)
      : random_(random), maps_(maps), exact_(exact) {
    const bool large = random.one_in(12);
    // On host memory, work is deferred from 64 KiB. Of a narrow dtype that is many elements, so its
    // chains are short. Some stay smaller, for devices whose buffers are.
    const std::int64_t scale = random.one_in(3) ? 1 : 16 / itemsize(main);
    const bool is_short = large || scale > 4;
    const Shape shape =
        large ? large_shape(random) : random.pick<Shape>({{4099 * scale}, {67 * scale, 71}});
    for (int left = is_short ? 2 : random.pick({1, 2, 3, 4, 20}); left > 0; --left) {
      const DType dtype = random.one_in(4) ? castable(main) : main;
      const Shape own = !inputs_.empty() && random.one_in(4) ? Shape{shape.back()} : shape;
      inputs_.push_back(draw_input(random, dtype, own, Values::mixed));
      dtypes_.push_back(dtype);
    }
    steps_.push_back({TENON_OP_CAST, main, {0}});
    dtypes_.push_back(main);
    const std::size_t length = is_short ? 6 : random.pick({3, 6, 12, 40, 150});
    // With few ops, there may be no way on from a dtype.
    for (std::size_t tries = 0; steps_.size() < length && tries < 2 * length; ++tries) {
      extend();
    }
  }

  [[nodiscard]] Case as_case() const {
    std::string call = "chain";
    for (const Step& step : steps_) {
      call +=
          " " + std::string(op_name(step.op)) + ":" + std::string(name(step.dtype)) +
          to_string(Shape(std::vector<std::int64_t>(step.operands.begin(), step.operands.end())));
    }
    return {call, inputs_, [steps = steps_](const Tensors& x) { return evaluate(steps, x); }};
  }

 private:
  [[nodiscard]] int last() const { return static_cast<int>(dtypes_.size()) - 1; }

  int add(const Step& step) {
    steps_.push_back(step);
    dtypes_.push_back(step.dtype);
    return last();
  }

  /// Any dtype that converts to and from `dtype`, or else that itself.
  DType castable(DType dtype) {
    const DType other = random_.pick(all_dtypes);
    return maps_(TENON_OP_CAST, dtype) && maps_(TENON_OP_CAST, other) ? other : dtype;
  }

  /// An earlier value, often an input, converted if need be.
  int earlier(DType dtype) {
    const auto value =
        static_cast<int>(random_.below(random_.one_in(2) ? inputs_.size() : dtypes_.size()));
    if (dtypes_[value] == dtype) {
      return value;
    }
    return maps_(TENON_OP_CAST, dtypes_[value]) ? add({TENON_OP_CAST, dtype, {value}}) : last();
  }

  [[nodiscard]] bool allows(const OpInfo& op, DType dtype) const {
    if (!op.takes(dtype) || !maps_(op.op, dtype) ||
        !maps_(TENON_OP_INPUT, op.result_dtype(dtype)) ||
        (op.op == TENON_OP_POW && is_signed(dtype))) {
      return false;
    }
    // The sign of a computed NaN is open, and these two would show it.
    if (op.op == TENON_OP_COPYSIGN || op.op == TENON_OP_SIGNBIT) {
      return false;
    }
    const Tolerance tolerance = tolerance_of(op.name, dtype);
    return !exact_ || !is_inexact(dtype) || (tolerance.ulps == 0 && tolerance.signed_zeros);
  }

  /// Adds a step that uses the last value.
  void extend() {
    const int x = last();
    const DType dtype = dtypes_[x];
    if (random_.one_in(12)) {
      add({TENON_OP_CAST, castable(dtype), {x}});
      return;
    }
    const DType to = dtypes_[random_.below(inputs_.size())];
    if (dtype == boolean && random_.one_in(2) && maps_(TENON_OP_WHERE, to) &&
        maps_(TENON_OP_CAST, dtype)) {
      add({TENON_OP_WHERE, to, {x, earlier(to), earlier(to)}});
      return;
    }
    std::vector<OpInfo> ops;
    std::ranges::copy_if(elementwise_ops, std::back_inserter(ops),
                         [&](const OpInfo& op) { return allows(op, dtype); });
    if (!ops.empty()) {
      const OpInfo op = random_.pick(ops);
      Step step{op.op, op.result_dtype(dtype), {x}};
      if (op.arity == 2 && dtype != boolean && random_.one_in(3)) {
        step.number = 1 + random_.below(3);
      } else if (op.arity == 2) {
        const int other = earlier(dtype);
        step.operands.insert(step.operands.begin() + random_.below(2), other);
      }
      add(step);
      // Without fresh data, a long chain would soon be constant.
      if (step.dtype != boolean && random_.one_in(2) && maps_(TENON_OP_ADD, step.dtype)) {
        add({TENON_OP_ADD, step.dtype, {last(), earlier(step.dtype)}});
      }
    }
  }

  Random& random_;
  const Maps& maps_;
  bool exact_;
  std::vector<Input> inputs_;
  std::vector<Step> steps_;
  std::vector<DType> dtypes_;  // Of every value.
};

}  // namespace

void exact_chain_cases(Random& random, const Sink& sink, DType dtype, const Maps& maps) {
  for (int round = 0; round < (dtype == float32 || dtype == float64 ? 28 : 4); ++round) {
    Case example = Chain(random, dtype, maps, true).as_case();
    sink(example);
    if (random.one_in(3)) {
      example.call += ", then argmax";
      example.run = [run = example.run](const Tensors& x) { return argmax(run(x), 0); };
      sink(example);
    }
  }
}

void rounded_chain_cases(Random& random, const Sink& sink, DType dtype, const Maps& maps) {
  for (int round = 0; round < (dtype == float32 || dtype == float64 ? 14 : 2); ++round) {
    Case example = Chain(random, dtype, maps, false).as_case();
    sink(example);
    const int axis = random.pick({0, -1});
    example.call += ", then the finite values' sum along " + std::to_string(axis);
    example.run = [=, run = example.run](const Tensors& x) {
      const Tensor y = run(x);
      return sum(where(isfinite(y), y, 0), axis);
    };
    sink(example);
  }
}

}  // namespace tenon::check
