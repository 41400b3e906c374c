// The op table's rows one at a time, and the other things that `map` does.
#include <algorithm>
#include <tenon/op_table.hpp>
#include <tenon/tenon.hpp>

#include "cases/case.hpp"
#include "cases/values.hpp"

namespace tenon::check {
namespace {

/// An integer's negative power is an error, which the host's own tests cover.
Scalar legal(const OpInfo& op, DType dtype, int operand, Scalar value) {
  if (op.op == TENON_OP_POW && operand == 1 && is_signed(dtype)) {
    return value.as<std::uint64_t>() % 128;
  }
  return value;
}

Input draw_operand(Random& random, const OpInfo& op, DType dtype, int operand, const Shape& shape,
                   Values values, Layout layout) {
  // Large complex exponents overflow at a point that depends on the method.
  const bool tame = op.op == TENON_OP_POW && is_complex(dtype) && values == Values::spread;
  return {dtype, shape, layout, [&](std::int64_t) {
            return legal(op, dtype, operand, draw(random, dtype, tame ? Values::ordinary : values));
          }};
}

/// The op on all of the inputs, which are yet to be added.
Case plain_case(const OpInfo& op, DType dtype) {
  Case example{std::string(op.name), {}, {}, tolerance_of(op.name, dtype)};
  example.run = [&op](const Tensors& x) {
    return elementwise(op.op, std::vector<Operand>(x.begin(), x.end()));
  };
  if (op.op == TENON_OP_LOGADDEXP) {
    example.scale = [](const Tensors& x, const Tensor&) {
      const Tensor gap = abs(astype(x[0], float64) - x[1]);
      return abs(maximum(x[0], x[1])) + where(isfinite(gap), (1 + gap) * log1p(exp(-gap)), 0);
    };
  }
  if (op.op == TENON_OP_LGAMMA) {
    example.scale = [](const Tensors& x, const Tensor&) {
      return where(x[0] < 0, 1 + lgamma(1 - astype(x[0], float64)), 0);
    };
  }
  if (op.op == TENON_OP_POW && is_complex(dtype)) {
    example.scale = [](const Tensors& x, const Tensor& result) {
      return abs(result) * (1 + (abs(x[1]) * (1 + abs(log(x[0])))));
    };
  }
  return example;
}

/// Each special value, or each pair of them.
Case special_case(const OpInfo& op, DType dtype) {
  Case example = plain_case(op, dtype);
  const std::vector<Scalar>& values = special_values(dtype);
  const auto count = static_cast<std::int64_t>(values.size());
  for (int operand = 0; operand < op.arity; ++operand) {
    example.inputs.emplace_back(
        dtype, Shape::filled(op.arity, count), Layout::dense, [&](std::int64_t i) {
          return legal(op, dtype, operand, values[operand == 0 ? i % count : i / count]);
        });
  }
  return example;
}

Case random_case(Random& random, const OpInfo& op, DType dtype, const Shape& shape, Values values) {
  Case example = plain_case(op, dtype);
  for (int operand = 0; operand < op.arity; ++operand) {
    const Shape own = op.arity == 2 && random.one_in(8) ? Shape() : shape;
    example.inputs.push_back(
        draw_operand(random, op, dtype, operand, own, values, any_layout(random)));
  }
  return example;
}

/// With a plain number on one side, which a kernel may treat apart: x ** 2, x / 0.5.
Case scalar_case(Random& random, const OpInfo& op, DType dtype, Scalar number, int side) {
  Case example = plain_case(op, dtype);
  example.call +=
      " with " + std::to_string(number.as<double>()) + " as operand " + std::to_string(side);
  const std::vector<Scalar>& specials = special_values(dtype);
  example.inputs.emplace_back(dtype, Shape{131}, Layout::dense, [&](std::size_t i) {
    const Scalar value = i < specials.size() ? specials[i] : draw(random, dtype, Values::ordinary);
    return legal(op, dtype, 1 - side, value);
  });
  example.run = [=, &op](const Tensors& x) {
    std::vector<Operand> operands{x[0], x[0]};
    operands[side] = number;
    return elementwise(op.op, operands);
  };
  if (example.scale) {
    example.scale = [=, scale = example.scale](const Tensors& x, const Tensor& result) {
      Tensors operands{x[0], x[0]};
      operands[side] = full({}, number, dtype);
      return scale(operands, result);
    };
  }
  return example;
}

/// Into a strided output, which is the first operand itself where the dtypes allow.
Case output_case(Random& random, const OpInfo& op, DType dtype) {
  Case example = plain_case(op, dtype);
  const Shape shape = edge_shape(random);
  for (int operand = 0; operand < op.arity; ++operand) {
    example.inputs.push_back(
        draw_operand(random, op, dtype, operand, shape, Values::mixed, writable_layout(random)));
  }
  const bool in_place = op.result_dtype(dtype) == dtype && !example.scale && random.one_in(2);
  if (!in_place) {
    example.inputs.push_back(draw_input(random, op.result_dtype(dtype), shape, Values::ordinary,
                                        writable_layout(random)));
  }
  example.call += in_place ? " in place" : " into the last";
  example.run = [=, &op](const Tensors& x) {
    const Tensor& out = in_place ? x.front() : x.back();
    elementwise(op.op, std::vector<Operand>(x.begin(), x.begin() + op.arity), out);
    return out;
  };
  return example;
}

Case layout_case(Random& random, const OpInfo& op, DType dtype, Layout layout) {
  Case example = plain_case(op, dtype);
  for (int operand = 0; operand < op.arity; ++operand) {
    example.inputs.push_back(
        draw_operand(random, op, dtype, operand, {3, 11}, Values::ordinary, layout));
  }
  return example;
}

void op_cases(Random& random, const Sink& sink, const OpInfo& op, DType dtype) {
  sink(special_case(op, dtype));
  for (const Shape& shape : degenerate_shapes()) {
    sink(random_case(random, op, dtype, shape, Values::ordinary));
  }
  Shape deepest = Shape::filled(TENON_MAX_RANK, 1);
  deepest[0] = deepest[13] = deepest[TENON_MAX_RANK - 1] = 2;
  sink(random_case(random, op, dtype, deepest, Values::ordinary));
  for (int layout = 0; layout < layout_count; ++layout) {
    sink(layout_case(random, op, dtype, static_cast<Layout>(layout)));
  }
  for (const Values values : {Values::ordinary, Values::spread, Values::tied, Values::mixed}) {
    sink(random_case(random, op, dtype, edge_shape(random), values));
    sink(random_case(random, op, dtype, {509}, values));
  }
  sink(output_case(random, op, dtype));
  if (op.arity == 2 && dtype != boolean) {
    const auto numbers = is_inexact(dtype) ? std::vector<Scalar>{0, 0.5, 1, 2, 3, -1, -0.5}
                                           : std::vector<Scalar>{0, 1, 2, 3, 100};
    for (const Scalar& number : numbers) {
      sink(scalar_case(random, op, dtype, number, 1));
    }
    sink(scalar_case(random, op, dtype, random.pick(numbers), 0));
  }
}

void cast_cases(Random& random, const Sink& sink, DType from, DType to) {
  const std::string call = "astype " + std::string(name(to));
  const auto run = [to](const Tensors& x) { return astype(x[0], to); };
  const std::vector<Scalar>& specials = special_values(from);
  const Input input(from, {263}, Layout::dense, [&](std::size_t i) {
    return i < specials.size() ? specials[i] : draw(random, from, Values::spread);
  });
  sink({call, {input}, run});
  sink({call, {draw_input(random, from, edge_shape(random), Values::mixed)}, run});
}

void copy_cases(Random& random, const Sink& sink, DType dtype, const Shape& shape) {
  const Input first = draw_input(random, dtype, shape, Values::mixed);
  const Input second = draw_input(random, dtype, shape, Values::mixed);
  sink({"copy", {first}, [](const Tensors& x) { return copy(x[0]); }});
  sink({"where",
        {draw_input(random, boolean, shape, Values::ordinary), first, second},
        [](const Tensors& x) { return where(x[0], x[1], x[2]); }});
  sink({"assign",
        {draw_input(random, dtype, shape, Values::ordinary, writable_layout(random)), first},
        [](const Tensors& x) {
          x[0].assign(x[1]);
          return x[0];
        }});
  const std::int64_t axis = random.below(shape.size() + 1);
  const std::string along = " along " + std::to_string(axis);
  sink({"stack" + along, {first, second}, [=](const Tensors& x) { return stack(x, axis); }});
  if (axis < std::ssize(shape)) {
    sink({"concatenate" + along, {first, second}, [=](const Tensors& x) {
            return concatenate(x, axis);
          }});
  }
}

void counting_cases(const Sink& sink, DType dtype, std::int64_t n) {
  const std::string of = " of " + std::to_string(n) + " " + std::string(name(dtype));
  sink({"full" + of, {}, [=](const Tensors&) { return full({n}, 1, dtype); }});
  sink({"eye" + of, {}, [=](const Tensors&) { return eye(3, n, 1, dtype); }});
  sink({"linspace" + of, {}, [=](const Tensors&) { return linspace(0, 100, n, true, dtype); }});
  sink({"arange" + of, {}, [=](const Tensors&) { return astype(arange(-5, n), dtype); }});
}

}  // namespace

void elementwise_cases(Random& random, const Sink& sink, DType dtype, const OpInfo& op,
                       bool large) {
  op_cases(random, sink, op, dtype);
  if (large) {
    sink(random_case(random, op, dtype, large_shape(random), Values::mixed));
  }
}

void movement_cases(Random& random, const Sink& sink, DType dtype) {
  for (const DType to : all_dtypes) {
    cast_cases(random, sink, dtype, to);
  }
  for (const Shape& shape : degenerate_shapes()) {
    copy_cases(random, sink, dtype, shape);
  }
  for (int round = 0; round < 24; ++round) {
    copy_cases(random, sink, dtype, edge_shape(random));
  }
  counting_cases(sink, dtype, random.pick({1, 17, 1025}));
  if (std::ranges::count(std::array{uint8, float16, float32, float64, int64, complex128}, dtype) >
      0) {
    copy_cases(random, sink, dtype, large_shape(random));
  }
  if (dtype == float64) {
    counting_cases(sink, dtype, 140'009);
    for (const std::int64_t n : {1, 2, 7, 8, 1021}) {
      sink({"fftfreq of " + std::to_string(n),
            {},
            [=](const Tensors&) { return fftfreq(n, 0.3); },
            tolerance_of("fftfreq", dtype)});
    }
  }
}

}  // namespace tenon::check
