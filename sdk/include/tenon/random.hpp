// Random numbers. One seed gives one stream on every backend and for any number of threads: the
// same bits for integers and uniforms, normals to rounding. plugin.h defines it.
#pragma once

#include <tenon/export.h>
#include <tenon/plugin.h>

#include <cstdint>
#include <optional>
#include <span>
#include <tenon/tensor.hpp>
#include <vector>

namespace tenon {

/// A Philox4x32-10 key and a counter. It belongs to no runtime, and a copy repeats its numbers.
/// Threads may draw from one generator at once, and then get different parts of its stream.
class TENON_API Generator {
 public:
  /// Resumes from a `state()`.
  explicit Generator(const tenon_stream& state) : state_(state) {}

  [[nodiscard]] tenon_stream state() const;
  /// Skips `blocks` blocks of four words, and returns the stream as it was before.
  tenon_stream advance(std::uint64_t blocks);

 private:
  mutable tenon_stream state_;
};

/// Its key and nonce are NumPy's `SeedSequence(seed).generate_state(4)`. No seed draws entropy.
TENON_API Generator rng(std::optional<std::uint64_t> seed = {});

/// Independent generators, keyed by the children of `SeedSequence(seed).spawn(count)`.
TENON_API std::vector<Generator> spawn_rngs(std::uint64_t seed, std::int64_t count);

/// Standard normals of a float or complex dtype. Each part of a complex one has variance 1/2.
TENON_API Tensor randn(Generator& generator, const Shape& shape, DType dtype = float64);
/// Row i is what generator i alone would give. Throws ShapeError unless shape[0] counts them.
TENON_API Tensor randn(std::span<Generator> generators, const Shape& shape, DType dtype = float64);
TENON_API Tensor randn(std::span<Generator* const> generators, const Shape& shape,
                       DType dtype = float64);

/// Uniform in [0, 1), of a float dtype.
TENON_API Tensor rand(Generator& generator, const Shape& shape, DType dtype = float64);

/// Uniform integers in [low, high). Throws ValueError if there are none, or they exceed the dtype.
TENON_API Tensor randint(Generator& generator, Scalar low, Scalar high, const Shape& shape,
                         DType dtype = int64);

}  // namespace tenon
