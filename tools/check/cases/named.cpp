// A plugin's own ops. Nothing tells what one takes, so its shape rule picks among simple calls.
#include <tenon/named.hpp>

#include "cases/case.hpp"
#include "cases/values.hpp"

namespace tenon::check {
namespace {

/// Two runs of one kernel may add in different orders.
constexpr Tolerance between_runs{.ulps = 64, .signed_zeros = false, .one_complex_nan = true};

/// The shape of the first input, and of each other.
struct Shapes {
  Shape first;
  Shape others;
};

/// Integers are 0 or 1, in case they are positions. Where the layout repeats an element the values
/// repeat too, so that a dense copy is the same tensor.
Input simple_input(Random& random, DType dtype, const Shape& shape, Layout layout) {
  std::vector<Scalar> values;
  values.reserve(count_of(shape));
  for (std::int64_t i = 0; i < count_of(shape); ++i) {
    values.push_back(is_inexact(dtype) ? draw(random, dtype, Values::positive)
                                       : Scalar(random.below(2)));
  }
  const auto value = [&](std::int64_t position) {
    if (shape.empty()) {
      return values[0];
    }
    if (layout == Layout::repeated_first) {
      return values[position % (count_of(shape) / shape[0])];
    }
    const std::int64_t run = layout == Layout::repeated_last ? shape[shape.size() - 1] : 1;
    return values[position / run * run];
  };
  return {dtype, shape, layout, value};
}

Case named_case(const NamedOp& op, std::vector<Input> inputs, const std::vector<int>& numbers) {
  std::string call = std::string(named_prefix) + op.name;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    call += (i == 0 ? " with " : ", ") + std::to_string(numbers[i]);
  }
  const std::vector<double> attributes(numbers.begin(), numbers.end());
  return {
      .call = call,
      .inputs = std::move(inputs),
      .run = [name = op.name, attributes](const Tensors& x) { return invoke(name, x, attributes); },
      .tolerance = between_runs,
      .has_reference = false};
}

}  // namespace

void named_cases(Random& random, const Sink& sink, DType dtype, const NamedOp& op,
                 const std::vector<DType>& taken) {
  const std::vector<std::vector<int>> attribute_lists{{},     {1},       {2},
                                                      {1, 1}, {1, 1, 1}, {1, 1, 1, 1}};
  const auto add = [&](const Shapes& shapes, DType others) {
    for (const std::vector<int>& attributes : attribute_lists) {
      std::vector<Input> inputs;
      inputs.reserve(op.input_count);
      for (int k = 0; k < op.input_count; ++k) {
        inputs.push_back(simple_input(random, k == 0 ? dtype : others,
                                      k == 0 ? shapes.first : shapes.others, any_layout(random)));
      }
      sink(named_case(op, std::move(inputs), attributes));
    }
  };
  for (const Shape& shape : std::vector<Shape>{
           {}, {1}, {3}, {7}, {33}, {257}, {4, 4}, {3, 5}, {17, 17}, {2, 3, 3}, {2, 3, 4, 5}}) {
    add({shape, shape}, dtype);
  }
  if (op.input_count == 1) {
    return;
  }
  // The host sends these too, unless the shape rule refuses them.
  for (const Shapes& shapes :
       std::vector<Shapes>{{{33}, {3}}, {{7}, {}}, {{3, 5}, {5}}, {{3, 5}, {5, 2}}}) {
    add(shapes, dtype);
  }
  for (const DType other : taken) {
    if (other != dtype && (other == int64 || other == taken.front() || other == taken.back())) {
      add({{7}, {7}}, other);
    }
  }
}

}  // namespace tenon::check
