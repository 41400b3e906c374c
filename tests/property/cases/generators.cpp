// Random numbers: the same bits for uniforms and integers, and normals to rounding.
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

void shape_cases(Random& random, const Sink& sink, const Shape& shape) {
  const Generator start = any_generator(random);
  const auto call = [&](const std::string& function, DType dtype) {
    return function + " " + std::string(name(dtype)) + " " + to_string(shape) + " from block " +
           std::to_string(start.state().position);
  };
  const auto radius = [](const Tensors&, const Tensor&) { return array(4.0); };
  for (const DType dtype : {float16, float32, float64}) {
    sink({call("rand", dtype), {}, [&](const Tensors&) {
            Generator generator = start;
            return rand(generator, shape, dtype);
          }});
  }
  for (const DType dtype : {bfloat16, float32, float64, complex64, complex128}) {
    const auto single = [&](const Tensors&) {
      Generator generator = start;
      return randn(generator, shape, dtype);
    };
    const auto by_row = [&](const Tensors&) {
      std::vector<Generator> generators = spawn_rngs(start.state().key[0], shape[0]);
      return randn(generators, shape, dtype);
    };
    sink({call("randn", dtype), {}, single, tolerance_of("randn", dtype), radius});
    if (!shape.empty() && shape[0] < 50'000) {
      sink({call("randn by row", dtype), {}, by_row, tolerance_of("randn", dtype), radius});
    }
  }
  const std::uint64_t high = (random.bits() >> random.pick({0U, 31U, 32U, 60U})) | 1U;
  sink({call("randint below " + std::to_string(high), uint64), {}, [&](const Tensors&) {
          Generator generator = start;
          return randint(generator, 0, high, shape, uint64);
        }});
}

}  // namespace

void generator_cases(Random& random, const Sink& sink) {
  for (int round = 0; round < 40; ++round) {
    shape_cases(random, sink, edge_shape(random));
  }
  for (const Shape& shape : {Shape{140'009}, Shape{2, 70'001}, Shape{20'011, 3}}) {
    shape_cases(random, sink, shape);
  }
}

}  // namespace tenon::check
