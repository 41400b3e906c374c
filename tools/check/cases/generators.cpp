// Random numbers: the same bits for uniforms and integers, and normals to rounding.
#include <algorithm>
#include <tenon/tenon.hpp>

#include "cases/case.hpp"

namespace tenon::check {
namespace {

/// Often just short of a carry into the counter's second word, or of its wrapping around.
Generator any_generator(Random& random) {
  Generator generator = rng(random.bits());
  generator.advance(random.pick<std::uint64_t>({0, 1, 0xFFFF'FFFDU, ~std::uint64_t{4}}));
  return generator;
}

void shape_cases(Random& random, const Sink& sink, DType dtype, const Shape& shape) {
  const Generator start = any_generator(random);
  const std::string of = " " + std::string(name(dtype)) + " " + to_string(shape) + " from block " +
                         std::to_string(start.state().position);
  if (dtype == uint64) {
    const std::uint64_t high = (random.bits() >> random.pick({0U, 31U, 32U, 60U})) | 1U;
    sink({"randint below " + std::to_string(high) + of, {}, [=](const Tensors&) {
            Generator generator = start;
            return randint(generator, 0, high, shape, dtype);
          }});
    return;
  }
  if (is_float(dtype)) {
    sink({"rand" + of, {}, [=](const Tensors&) {
            Generator generator = start;
            return rand(generator, shape, dtype);
          }});
  }
  const auto radius = [](const Tensors&, const Tensor&) { return array(4.0); };
  const auto single = [=](const Tensors&) {
    Generator generator = start;
    return randn(generator, shape, dtype);
  };
  const auto by_row = [=](const Tensors&) {
    std::vector<Generator> generators = spawn_rngs(start.state().key[0], shape[0]);
    return randn(generators, shape, dtype);
  };
  sink({"randn" + of, {}, single, tolerance_of("randn", dtype), radius});
  if (!shape.empty() && shape[0] < 50'000) {
    sink({"randn by row" + of, {}, by_row, tolerance_of("randn", dtype), radius});
  }
}

}  // namespace

void generator_cases(Random& random, const Sink& sink, DType dtype) {
  std::vector<Shape> shapes{{1}, {140'009}, {2, 70'001}, {20'011, 3}};
  for (int round = 0; round < 40; ++round) {
    shapes.push_back(edge_shape(random));
  }
  // These cases have no inputs to be ordered by.
  std::ranges::sort(
      shapes, {}, [](const Shape& shape) { return std::pair(count_of(shape), to_string(shape)); });
  for (const Shape& shape : shapes) {
    shape_cases(random, sink, dtype, shape);
  }
}

}  // namespace tenon::check
