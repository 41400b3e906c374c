#include <algorithm>

#include "c_api/boundary.hpp"

using namespace tenon;
using namespace tenon::c_api;

namespace {

/// Calls `draw` with the caller's streams as generators, and moves them on only if it succeeds.
template <class Draw>
Tensor drawn(tenon_stream* streams, std::int64_t count, const Draw& draw) {
  const std::span<tenon_stream> given = checked_span(streams, count);
  std::vector<Generator> generators(given.begin(), given.end());
  Tensor result = draw(generators);
  std::ranges::transform(generators, given.begin(), &Generator::state);
  return result;
}

}  // namespace

tenon_status tenon_rng(const uint64_t* seed, tenon_stream* result) {
  return produce(result, [&] { return (seed != nullptr ? rng(*seed) : rng()).state(); });
}

tenon_status tenon_spawn_rngs(uint64_t seed, int64_t count, tenon_stream* results) {
  return run([&] {
    const std::span<tenon_stream> streams = checked_span(results, count);
    std::ranges::transform(spawn_rngs(seed, count), streams.begin(), &Generator::state);
  });
}

tenon_status tenon_randn(const tenon_runtime* runtime, tenon_stream* generators,
                         int64_t generator_count, tenon_list shape, tenon_dtype dtype,
                         tenon_tensor** result) {
  const auto draw = [&](std::span<Generator> all) {
    const DType type = dtype_or(dtype, float64);
    return all.size() == 1 ? randn(all[0], shape_of(shape), type)
                           : randn(all, shape_of(shape), type);
  };
  return make_in(runtime, result, [&] { return drawn(generators, generator_count, draw); });
}

tenon_status tenon_rand(const tenon_runtime* runtime, tenon_stream* generator, tenon_list shape,
                        tenon_dtype dtype, tenon_tensor** result) {
  const auto draw = [&](std::span<Generator> one) {
    return rand(one[0], shape_of(shape), dtype_or(dtype, float64));
  };
  return make_in(runtime, result, [&] { return drawn(generator, 1, draw); });
}

tenon_status tenon_randint(const tenon_runtime* runtime, tenon_stream* generator, int64_t low,
                           int64_t high, tenon_list shape, tenon_dtype dtype,
                           tenon_tensor** result) {
  const auto draw = [&](std::span<Generator> one) {
    return randint(one[0], low, high, shape_of(shape), dtype_or(dtype, int64));
  };
  return make_in(runtime, result, [&] { return drawn(generator, 1, draw); });
}
