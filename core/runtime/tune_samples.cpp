#include "runtime/tune_samples.hpp"

#include <cmath>
#include <tenon/tenon.hpp>

namespace tenon::core {
namespace {

/// Scatters 0, 1, 2, ... over 24 bits, with no pattern that a sort or a cache would profit from.
std::uint64_t scrambled(std::uint64_t n) {
  const std::uint64_t spread = (n + 1) * 0x9E3779B97F4A7C15U;
  return ((spread ^ (spread >> 32U)) * 0xD6E8FEB86659FD93U) >> 40U;
}

template <class T>
const void* grown(std::vector<T>& values, std::size_t count) {
  values.reserve(count);
  while (values.size() < count) {
    values.push_back(static_cast<T>(scrambled(values.size())) / (1U << 24U));
  }
  return values.data();
}

Tensor positions(std::int64_t count) {
  std::vector<std::int64_t> all(count);
  for (std::int64_t n = 0; n < count; ++n) {
    all[n] = static_cast<std::int64_t>(scrambled(n)) % count;
  }
  return from_vec(all);
}

}  // namespace

Tensor Samples::values(const Shape& shape, DType dtype) {
  const std::int64_t parts = count(shape) * (is_complex(dtype) ? 2 : 1);
  const void* source =
      part_dtype(dtype) == float32 ? grown(singles_, parts) : grown(doubles_, parts);
  return from_memory(source, count(shape), dtype, shape);
}

Tensor Samples::positive_definite(std::int64_t side, DType dtype) {
  Tensor matrix = values({side, side}, dtype);
  const HostAccess access = matrix.access();
  visit(dtype, [&]<class T>() {
    for (std::int64_t n = 0; n < side; ++n) {
      access.data<T>()[n * (side + 1)] = convert<T>(side);
    }
  });
  return matrix;
}

Sample Samples::make(Family family, DType dtype, std::int64_t elements) {
  const std::int64_t n = elements;
  const std::int64_t side = std::llround(std::sqrt(n));
  const auto line = [&] { return values({n}, dtype); };
  const auto square = [&] { return values({side, side}, dtype); };
  switch (family) {
    case Family::arithmetic:
      return {n, [x = line(), y = line()] { (void)(x + y); }};
    case Family::transcendental:
      return {n, [x = line()] { (void)sin(x); }};
    case Family::reduction:
      return {n, [x = line()] { (void)sum(x); }};
    case Family::scan:
      return {n, [x = line()] { (void)cumsum(x); }};
    case Family::indexing:
      return {n, [x = line(), at = positions(n)] { (void)take(x, at); }};
    case Family::random:
      return {n, [=, generator = std::make_shared<Generator>(rng(1))] {
                (void)randn(*generator, {n}, dtype);
              }};
    case Family::sort:
      return {amount_of(family, n, n), [x = line()] { (void)sort(x); }};
    case Family::fft:
      return {
          amount_of(family, n, side),
          [x = values({side, side}, dtype == float32 ? complex64 : complex128)] { (void)fft(x); }};
    case Family::matmul:
      return {amount_of(family, n, side), [x = square(), y = square()] { (void)matmul(x, y); }};
    case Family::decomposition:
      break;
  }
  return {amount_of(family, n, side), [x = positive_definite(side, dtype)] { (void)cholesky(x); }};
}

}  // namespace tenon::core
