// Reductions and scans.
#include <tenon/tenon.hpp>

#include "cases/case.hpp"
#include "cases/values.hpp"

namespace tenon::check {
namespace {

Tensor magnitudes(const Tensor& x) { return abs(astype(x, complex128)); }

Shape some_axes(Random& random, const Shape& shape) {
  Shape axes;
  const bool every = random.one_in(4);
  for (std::int64_t axis = 0; axis < std::ssize(shape); ++axis) {
    if (every || random.one_in(2)) {
      axes.push_back(axis);
    }
  }
  return axes;
}

/// The reductions of one dtype and shape over the same axes.
struct Reductions {
  Random& random;
  const Sink& sink;
  DType dtype;
  Shape shape;
  Shape axes;

  [[nodiscard]] std::int64_t terms() const {
    std::int64_t count = 1;
    for (const std::int64_t axis : axes) {
      count *= shape[axis];
    }
    return count;
  }

  [[nodiscard]] std::string call(const std::string& name) const {
    return name + " over " + to_string(axes);
  }

  void sums(Values values) const {
    const Input input = draw_input(random, dtype, shape, values);
    sink({call("sum"),
          {input},
          [axes = axes](const Tensors& x) { return sum(x[0], axes); },
          tolerance_of("sum", dtype),
          [axes = axes](const Tensors& x, const Tensor&) { return sum(magnitudes(x[0]), axes); }});
    sink({call("mean"),
          {input},
          [axes = axes](const Tensors& x) { return mean(x[0], axes); },
          tolerance_of("mean", dtype),
          [axes = axes](const Tensors& x, const Tensor&) { return mean(magnitudes(x[0]), axes); }});
    sink({call("var"),
          {input},
          [axes = axes](const Tensors& x) { return var(x[0], axes); },
          tolerance_of("var", dtype),
          [axes = axes](const Tensors& x, const Tensor&) {
            return mean(square(magnitudes(x[0])), axes);
          }});
  }

  void product() const {
    // A repeated factor repeats its rounding error, and may take the product out of range.
    sink({call("prod"),
          {draw_input(random, dtype, shape, Values::near_one, writable_layout(random))},
          [axes = axes](const Tensors& x) { return prod(x[0], axes); },
          tolerance_of("prod", dtype, terms())});
  }

  /// Integers are otherwise widened first, so that a kernel would meet only those of 64 bits.
  void narrow() const {
    const Input input = draw_input(random, dtype, shape, Values::near_one);
    sink({call("sum") + " without widening", {input}, [axes = axes](const Tensors& x) {
            return sum(x[0], axes, false, x[0].dtype());
          }});
    sink({call("prod") + " without widening", {input}, [axes = axes](const Tensors& x) {
            return prod(x[0], axes, false, x[0].dtype());
          }});
  }

  void extremes(Values values) const {
    using Reduce = Tensor (*)(const Tensor&, const Axes&, bool);
    const Input input = draw_input(random, dtype, shape, values);
    for (const auto& row : std::initializer_list<std::pair<std::string, Reduce>>{{"min", min},
                                                                                 {"max", max},
                                                                                 {"argmin", argmin},
                                                                                 {"argmax", argmax},
                                                                                 {"any", any},
                                                                                 {"all", all}}) {
      Case example{call(row.first), {input}, {}, tolerance_of(row.first, dtype)};
      example.run = [row, axes = axes](const Tensors& x) { return row.second(x[0], axes, true); };
      if (terms() > 0) {
        sink(example);
      }
    }
  }
};

void scans(Random& random, const Sink& sink, DType dtype, const Shape& shape, std::int64_t axis,
           Values values) {
  const std::string along = " along " + std::to_string(axis);
  // Integers keep their dtype half of the time, where otherwise they go to 64 bits.
  const auto result = dtype != boolean && random.one_in(2) ? std::optional(dtype) : std::nullopt;
  sink({"cumsum" + along,
        {draw_input(random, dtype, shape, values, writable_layout(random))},
        [=](const Tensors& x) { return cumsum(x[0], axis, result); },
        tolerance_of("cumsum", dtype, shape[axis]),
        [=](const Tensors& x, const Tensor&) { return cumsum(magnitudes(x[0]), axis); }});
  sink({"cumprod" + along,
        {draw_input(random, dtype, shape, Values::near_one, writable_layout(random))},
        [=](const Tensors& x) { return cumprod(x[0], axis, result); },
        tolerance_of("cumprod", dtype, shape[axis])});
}

}  // namespace

void reduction_cases(Random& random, const Sink& sink, DType dtype) {
  std::vector<Shape> shapes = degenerate_shapes();
  for (int round = 0; round < 24; ++round) {
    shapes.push_back(edge_shape(random));
  }
  for (const Shape& shape : shapes) {
    const Reductions reductions{random, sink, dtype, shape, some_axes(random, shape)};
    reductions.sums(random.pick({Values::ordinary, Values::tied}));
    reductions.product();
    reductions.extremes(random.pick({Values::ordinary, Values::spread, Values::tied}));
    if (is_integer(dtype)) {
      reductions.narrow();
    }
  }
  for (int round = 0; round < (dtype == float32 || dtype == float64 ? 5 : 1); ++round) {
    const Shape shape = large_shape(random);
    const Reductions reductions{random, sink, dtype, shape, some_axes(random, shape)};
    reductions.sums(Values::positive);
    reductions.product();
    reductions.extremes(random.pick({Values::ordinary, Values::tied}));
  }
  if (is_inexact(dtype)) {
    // A sum that starts from its first term would be -0.
    const auto zero = [](std::int64_t) { return std::complex(-0.0, -0.0); };
    for (const std::int64_t length : {1, 67}) {
      sink({"sum of negative zeros",
            {Input(dtype, {length}, Layout::dense, zero)},
            [](const Tensors& x) { return sum(x[0]); }});
    }
  }
  if (dtype == float32) {
    Reductions{random, sink, dtype, {200'003, 2}, {0}}.sums(Values::positive);
  }
}

void scan_cases(Random& random, const Sink& sink, DType dtype) {
  for (int round = 0; round < 16; ++round) {
    const Shape shape = round == 0 ? large_shape(random) : edge_shape(random);
    if (!shape.empty()) {
      const std::int64_t axis = random.below(shape.size());
      scans(random, sink, dtype, shape, axis, random.pick({Values::ordinary, Values::tied}));
    }
  }
  // NaNs meet in lines that advance side by side, and that threads share.
  if (is_inexact(dtype)) {
    scans(random, sink, dtype, {373, 379}, 0, Values::tied);
  }
}

}  // namespace tenon::check
