// Gather, scatter and sort, all of which are exact.
#include <tenon/tenon.hpp>

#include "cases/case.hpp"
#include "cases/values.hpp"

namespace tenon::check {
namespace {

Input draw_indices(Random& random, const Shape& shape, std::int64_t length) {
  // The host needs `map` for negative indices, which a backend may lack.
  const std::int64_t least = random.one_in(2) ? -length : 0;
  return {int64, shape, any_layout(random),
          [&](std::int64_t) { return least + random.below(length - least); }};
}

void index_cases(Random& random, const Sink& sink, DType dtype, const Shape& shape, int axis) {
  const std::string along = " along " + std::to_string(axis);
  Shape picked = shape;
  picked[axis] = random.pick<std::int64_t>({1, 3, shape[axis], shape[axis] + 5});
  const Input source = draw_input(random, dtype, shape, Values::mixed);
  const Input list = draw_indices(random, {picked[axis]}, shape[axis]);
  sink({"take" + along, {source, list}, [=](const Tensors& x) { return take(x[0], x[1], axis); }});
  sink({"take_along_axis" + along,
        {source, draw_indices(random, picked, shape[axis])},
        [=](const Tensors& x) { return take_along_axis(x[0], x[1], axis); }});

  // Small whole numbers, so that the order of the additions does not matter.
  const std::vector inputs{draw_input(random, dtype, shape, Values::tied, writable_layout(random)),
                           list, draw_input(random, dtype, picked, Values::tied)};
  for (const bool accumulate : {false, true}) {
    sink({(accumulate ? "put accumulating" : "put") + along, inputs, [=](const Tensors& x) {
            put(x[0], x[1], x[2], axis, accumulate);
            return x[0];
          }});
  }
}

void sort_cases(Random& random, const Sink& sink, DType dtype, const Shape& shape, int axis) {
  const Values values = random.pick({Values::spread, Values::tied, Values::mixed});
  const Input input = draw_input(random, dtype, shape, values);
  const bool descending = random.one_in(2);
  const std::string how = (descending ? " down along " : " up along ") + std::to_string(axis);
  sink({"sort" + how, {input}, [=](const Tensors& x) { return sort(x[0], axis, descending); }});
  sink({"argsort" + how, {input}, [=](const Tensors& x) {
          return argsort(x[0], axis, descending);
        }});
}

}  // namespace

void ordering_cases(Random& random, const Sink& sink, DType dtype) {
  for (int round = 0; round < 24; ++round) {
    const Shape shape = round == 0 ? large_shape(random) : edge_shape(random);
    if (shape.empty()) {
      continue;
    }
    const auto axis = static_cast<int>(random.below(shape.size()));
    sort_cases(random, sink, dtype, shape, axis);
    if (shape[axis] > 0) {
      index_cases(random, sink, dtype, shape, axis);
    }
  }
}

}  // namespace tenon::check
