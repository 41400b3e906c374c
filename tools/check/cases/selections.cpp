// Partitions, and the kernels that are shortcuts for compositions. All are exact.
#include <algorithm>
#include <cmath>
#include <tenon/tenon.hpp>

#include "cases/case.hpp"
#include "cases/values.hpp"

namespace tenon::check {
namespace {

/// In `sort`'s order, for numbers that a double may only come near to.
bool comes_before(const Scalar& x, const Scalar& y) {
  const auto a = x.as<double>();
  const auto b = y.as<double>();
  if (a == b && !is_inexact(x.dtype())) {
    return x.as<std::uint64_t>() < y.as<std::uint64_t>();
  }
  return a < b || (std::isnan(b) && !std::isnan(a));
}

Input draw_sorted(Random& random, DType dtype, std::int64_t length, Values values) {
  std::vector<Scalar> drawn;
  drawn.reserve(length);
  while (std::ssize(drawn) < length) {
    const Scalar value = draw(random, dtype, values);
    drawn.push_back(visit(dtype, [&]<class T>() { return Scalar(value.as<T>()); }));
  }
  std::ranges::stable_sort(drawn, comes_before);
  return {dtype, {length}, writable_layout(random), [&](std::int64_t i) { return drawn[i]; }};
}

/// The one form of all right partitions: each stretch between the places is sorted, without signs
/// on zeros.
std::vector<double> settled(std::vector<double> lines, std::int64_t length, const Shape& places) {
  for (double& value : lines) {
    value += 0.0;
  }
  for (auto line = lines.begin(); line != lines.end(); line += length) {
    std::int64_t begin = 0;
    for (const std::int64_t place : places) {
      std::sort(line + std::min(begin, place), line + place, comes_before);
      begin = place + 1;
    }
    std::sort(line + begin, line + length, comes_before);
  }
  return lines;
}

/// The values that the positions pick, and then each line's positions in order.
Tensor settled_positions(const Tensor& x, const Tensor& positions, const Shape& places) {
  const std::int64_t length = x.size(-1);
  const std::vector<double> values = x.to_vec<double>();
  const std::vector<double> chosen = positions.to_vec<double>();
  std::vector<double> picked(values.size());
  for (std::size_t i = 0; i < picked.size(); ++i) {
    const double position = std::clamp<double>(chosen[i], 0, static_cast<double>(length - 1));
    picked[i] = values[i - (i % length) + static_cast<std::size_t>(position)];
  }
  picked = settled(picked, length, places);
  std::ranges::copy(settled(chosen, length, {}), std::back_inserter(picked));
  return from_vec<double>(picked);
}

void partition_cases(Random& random, const Sink& sink, const Input& input) {
  const auto axis = static_cast<int>(random.below(input.shape().size()));
  const std::int64_t length = input.shape()[axis];
  Shape places = Shape::filled(random.pick({1, 1, 2, 5}), 0);
  std::ranges::generate(places, [&] { return random.below(length); });
  std::ranges::sort(places);
  const std::string how = " at " + to_string(places) + " along " + std::to_string(axis);
  const auto values = [=](const Tensors& x) {
    const Tensor lines = moveaxis(partition(x[0], places, axis), axis, -1);
    return from_vec<double>(settled(lines.to_vec<double>(), length, places));
  };
  const auto positions = [=](const Tensors& x) {
    return settled_positions(moveaxis(x[0], axis, -1),
                             moveaxis(argpartition(x[0], places, axis), axis, -1), places);
  };
  sink({.call = "partition" + how, .inputs = {input}, .run = values, .may_be_cut = false});
  sink({.call = "argpartition" + how, .inputs = {input}, .run = positions, .may_be_cut = false});
}

void repeat_cases(Random& random, const Sink& sink, const Input& input) {
  const Shape& shape = input.shape();
  const std::int64_t percent = random.pick({2, 20, 50, 97, 100});
  const Input mask(boolean, shape, any_layout(random),
                   [&](std::int64_t) { return random.below(100) < percent; });
  sink({"mask", {input, mask}, [](const Tensors& x) { return x[0][x[1]]; }});
  const std::int64_t axis = random.below(shape.size());
  const std::string along = " along " + std::to_string(axis);
  sink({"nonzero" + along, {mask}, [=](const Tensors& x) { return nonzero(x[0])[axis]; }});
  const std::int64_t most = random.pick({1, 4, 9});
  const Input counts(int64, {shape[axis]}, any_layout(random),
                     [&](std::int64_t) { return random.below(most + 1); });
  sink({"repeat" + along, {input, counts}, [=](const Tensors& x) {
          return repeat(x[0], x[1], axis);
        }});
}

void search_cases(Random& random, const Sink& sink, DType dtype, std::int64_t count,
                  Values values) {
  const std::int64_t length = random.pick({2, 3, 8, 100, 1021});
  const Input wanted = random.one_in(2) ? draw_sorted(random, dtype, count, values)
                                        : draw_input(random, dtype, {count}, values);
  const Side side = random.pick({Side::left, Side::right});
  sink({side == Side::left ? "searchsorted left" : "searchsorted right",
        {draw_sorted(random, dtype, length, values), wanted},
        [=](const Tensors& x) { return searchsorted(x[0], x[1], side); }});
  if (dtype == float64) {
    std::int64_t halves = -5;
    const Input points(dtype, {length}, writable_layout(random), [&](std::int64_t) {
      return static_cast<double>(halves += random.below(3)) / 2;
    });
    sink({"interp",
          {wanted, points, draw_input(random, dtype, {length}, values)},
          [](const Tensors& x) { return interp(x[0], x[1], x[2]); }});
  }
}

}  // namespace

void selection_cases(Random& random, const Sink& sink, DType dtype) {
  for (int round = 0; round < 16; ++round) {
    const Shape shape =
        round < 3 ? random.pick<Shape>({{9001}, {3, 1500}, {700, 9}}) : edge_shape(random);
    if (shape.empty() || count_of(shape) == 0) {
      continue;
    }
    const Values values = random.pick({Values::ordinary, Values::tied, Values::mixed});
    const Input input = draw_input(random, dtype, shape, values);
    repeat_cases(random, sink, input);
    if (!is_complex(dtype)) {
      partition_cases(random, sink, input);
      search_cases(random, sink, dtype, count_of(shape), values);
    }
  }
}

}  // namespace tenon::check
