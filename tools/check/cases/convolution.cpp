// Convolutions and their two transposes.
#include <tenon/convolution.hpp>

#include "cases/case.hpp"
#include "cases/values.hpp"

namespace tenon::check {
namespace {

/// The shapes of the signal, the filters and the response, and the options that relate them.
struct Convolution {
  Convolution(std::int64_t batch, std::int64_t groups, std::int64_t channels, std::int64_t filters)
      : x{batch, groups * channels}, w{groups * filters, channels}, y{batch, groups * filters} {
    options = {.stride = {}, .padding = {}, .dilation = {}, .groups = groups};
  }

  struct Axis {
    std::int64_t length;
    std::int64_t window;
    std::int64_t stride = 1;
    std::int64_t dilation = 1;
    std::int64_t before = 0;
    std::int64_t after = before;
  };

  Convolution& along(const Axis& axis) {
    const std::int64_t room =
        axis.length + axis.before + axis.after - ((axis.window - 1) * axis.dilation) - 1;
    x.push_back(axis.length);
    w.push_back(axis.window);
    y.push_back((room / axis.stride) + 1);
    window.push_back(axis.window);
    left_over.push_back(room % axis.stride);
    options.stride.push_back(axis.stride);
    options.dilation.push_back(axis.dilation);
    options.padding.push_back(axis.before);
    options.padding_after.push_back(axis.after);
    return *this;
  }

  [[nodiscard]] std::string describe() const {
    return " with stride " + to_string(options.stride) + ", dilation " +
           to_string(options.dilation) + ", padding " + to_string(options.padding) + " and " +
           to_string(options.padding_after) + ", groups " + std::to_string(options.groups);
  }

  Shape x;
  Shape w;
  Shape y;
  Shape window;
  Shape left_over;
  ConvolutionOptions options;
};

Convolution draw_convolution(Random& random, int rank) {
  const std::array counts{random.pick({1, 2, 3}), random.pick({1, 1, 2, 3}), random.pick({1, 2, 5}),
                          random.pick({1, 3, 9})};
  Convolution drawn(counts[0], counts[1], counts[2], counts[3]);
  for (int axis = 0; axis < rank; ++axis) {
    Convolution::Axis next{.length = 1 + random.below(rank == 1 ? 40 : 16 / rank),
                           .window = random.pick({1, 2, 3, 3}),
                           .stride = random.pick({1, 1, 2, 3}),
                           .dilation = random.pick({1, 1, 2}),
                           .before = random.pick({0, 1, 3}),
                           .after = random.pick({0, 1, 2})};
    const std::int64_t reach = (next.window - 1) * next.dilation;
    next.length += next.length + next.before + next.after > reach ? 0 : reach;
    drawn.along(next);
  }
  return drawn;
}

void cases_of_each_kind(Random& random, const Sink& sink, DType dtype, const Convolution& c) {
  // Equal terms would round alike, and so add up their errors.
  const auto operand = [&](const Shape& shape) {
    return draw_input(random, dtype, shape, Values::ordinary, writable_layout(random));
  };
  const auto add = [&](const std::string& op, const Shape& first, const Shape& second,
                       const std::function<Tensor(const Tensors&)>& run) {
    Case example = contraction(op + c.describe(), {operand(first), operand(second)},
                               tolerance_of(op, dtype), run);
    example.may_be_cut = false;
    sink(std::move(example));
  };
  add("conv", c.x, c.w, [c](const Tensors& t) { return conv(t[0], t[1], c.options); });
  add("conv_transpose", c.y, c.w,
      [c](const Tensors& t) { return conv_transpose(t[0], t[1], c.options, c.left_over); });
  add("conv_transpose_filters", c.x, c.y,
      [c](const Tensors& t) { return conv_transpose_filters(t[0], t[1], c.window, c.options); });
}

}  // namespace

void convolution_cases(Random& random, const Sink& sink, DType dtype) {
  const auto add = [&](const Convolution& one) { cases_of_each_kind(random, sink, dtype, one); };
  for (int round = 0; round < (dtype == float32 ? 18 : 3); ++round) {
    add(draw_convolution(random, 1 + (round % 3)));
  }
  add(Convolution(2, 2, 3, 2).along({9, 3, 2, 2, 1, 2}).along({8, 2, 3, 1, 2, 0}));
  if (dtype == float32 || dtype == float64) {
    // The layers that kernels treat apart: 3 by 3, pointwise, depthwise, and a long filter.
    add(Convolution(2, 1, 17, 19).along({13, 3, 1, 1, 1}).along({18, 3, 1, 1, 1}));
    add(Convolution(2, 1, 33, 17).along({5, 1}).along({7, 1}));
    add(Convolution(1, 17, 1, 1).along({11, 3, 1, 1, 1}).along({19, 3, 1, 1, 1}));
    add(Convolution(1, 1, 1, 1).along({1021, 33}));
  }
}

}  // namespace tenon::check
