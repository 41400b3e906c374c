// Draws. Kernels give float32, float64 and uint64; the other types are made from those.
#include <numbers>
#include <tenon/creation.hpp>
#include <tenon/elementwise.hpp>
#include <tenon/random.hpp>

#include "ops/at_once.hpp"
#include "ops/kernels.hpp"
#include "ops/promotion.hpp"
#include "support/errors.hpp"
#include "support/small_vector.hpp"

namespace tenon {
namespace core {
namespace {

/// An equal share of `shape` from each generator.
Tensor draw(const Request& request, tenon_slot slot, std::span<Generator* const> generators,
            const Shape& shape, DType dtype, std::uint64_t range = 0) {
  const std::int64_t elements = checked_bytes(request.op(), shape, dtype) / itemsize(dtype);
  const std::int64_t per_block = dtype == uint64 ? 1 : 16 / itemsize(dtype);
  SmallVector<tenon_stream, 1> streams;
  streams.reserve(generators.size());
  for (Generator* generator : generators) {
    const std::int64_t share = elements / std::ssize(generators);
    streams.push_back(generator->advance((share + per_block - 1) / per_block));
  }
  const tenon_random_params params{sizeof params, streams.data(), std::ssize(generators), range};
  Tensor drawn = compute_at_once(request, {slot, dtype, {}, &params}, shape, dtype);
  return drawn.defined() ? drawn : compute(request, {slot, {}, &params, shape, dtype});
}

Tensor normals(std::span<Generator* const> generators, const Shape& shape, DType dtype) {
  const Request request = make_request("randn", TENON_SLOT_RANDN);
  if (!is_inexact(dtype)) {
    fail<DTypeError>("randn: expected a float or complex dtype, got {}", dtype);
  }
  const Composite parts(request);
  if (!is_complex(dtype)) {
    return asarray(draw(request, TENON_SLOT_RANDN, generators, shape, working_dtype(dtype)), dtype);
  }
  const std::int64_t numbers = checked_bytes("randn", shape, dtype) / itemsize(part_dtype(dtype));
  const Tensor scaled = draw(request, TENON_SLOT_RANDN, generators, {numbers}, part_dtype(dtype)) *
                        (std::numbers::sqrt2 / 2);
  return request.result({data(scaled).storage, dtype, shape, dense_strides(shape)});
}

/// `high - 1`, or nothing if that is less than every 64-bit integer.
std::optional<Scalar> before(const Scalar& high) {
  if (high.dtype() == uint64) {
    return high.as<std::uint64_t>() - 1;
  }
  const auto value = high.as<std::int64_t>();
  return value == std::numeric_limits<std::int64_t>::min() ? std::optional<Scalar>() : value - 1;
}

}  // namespace
}  // namespace core

Tensor randn(Generator& generator, const Shape& shape, DType dtype) {
  return core::normals(std::array{&generator}, shape, dtype);
}

Tensor randn(std::span<Generator> generators, const Shape& shape, DType dtype) {
  std::vector<Generator*> pointers;
  pointers.reserve(generators.size());
  for (Generator& generator : generators) {
    pointers.push_back(&generator);
  }
  return randn(pointers, shape, dtype);
}

Tensor randn(std::span<Generator* const> generators, const Shape& shape, DType dtype) {
  if (shape.empty() || shape[0] != std::ssize(generators)) {
    core::fail<ShapeError>("randn: expected a row for each of {} generators, got shape {}",
                           generators.size(), shape);
  }
  return core::normals(generators, shape, dtype);
}

Tensor rand(Generator& generator, const Shape& shape, DType dtype) {
  const core::Request request = core::make_request("rand", TENON_SLOT_RANDOM);
  if (!is_float(dtype)) {
    core::fail<DTypeError>("rand: expected a float dtype, got {}", dtype);
  }
  const core::Composite parts(request);
  Tensor uniform = core::draw(request, TENON_SLOT_RANDOM, std::array{&generator}, shape,
                              core::working_dtype(dtype));
  if (!is_half(dtype)) {
    return uniform;
  }
  // Rounding to nearest could reach 1.
  const double steps = dtype == float16 ? 2048 : 256;
  return astype(floor(std::move(uniform) * steps) / steps, dtype);
}

Tensor randint(Generator& generator, Scalar low, Scalar high, const Shape& shape, DType dtype) {
  const core::Request request = core::make_request("randint", TENON_SLOT_RANDOM);
  if (!is_integer(dtype) || is_inexact(low.dtype()) || is_inexact(high.dtype())) {
    core::fail<DTypeError>("randint: expected integer bounds and dtype, got {}, {} and {}",
                           low.dtype(), high.dtype(), dtype);
  }
  const std::optional<Scalar> last = core::before(high);
  const bool fits = last && core::holds(dtype, low) && core::holds(dtype, *last);
  if (!fits || (is_signed(dtype) ? low.as<std::int64_t>() > last->as<std::int64_t>()
                                 : low.as<std::uint64_t>() > last->as<std::uint64_t>())) {
    core::fail<ValueError>("randint: expected low < high within the range of {}, got {} and {}",
                           dtype, low.as<double>(), high.as<double>());
  }
  const core::Composite parts(request);
  const auto first = low.as<std::uint64_t>();
  Tensor offsets = core::draw(request, TENON_SLOT_RANDOM, std::array{&generator}, shape, uint64,
                              high.as<std::uint64_t>() - first);
  if (first == 0 && dtype == int64) {
    return request.result({core::data(offsets).storage, int64, shape, core::dense_strides(shape)});
  }
  return asarray(first == 0 ? offsets : std::move(offsets) + first, dtype);
}

}  // namespace tenon
