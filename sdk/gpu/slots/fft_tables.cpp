#include "gpu/slots/fft_tables.hpp"

#include <fmt/core.h>

#include <cmath>
#include <complex>
#include <numbers>
#include <vector>

namespace tenon::gpu {
namespace {

using Complex = std::complex<double>;

/// exp(-2 pi i k / n), exact at the quarter turns.
Complex root(std::int64_t k, std::int64_t n) {
  const std::int64_t quarters = 4 * (k % n) / n;
  const long double angle = std::numbers::pi_v<long double> / 2 * (4 * (k % n) % n) / n;
  Complex value(static_cast<double>(std::cos(angle)), -static_cast<double>(std::sin(angle)));
  for (std::int64_t turn = 0; turn < quarters; ++turn) {
    value = {value.imag(), -value.real()};
  }
  return value;
}

Complex chirp_at(std::int64_t k, std::int64_t n) {
  __extension__ using Wide = __int128;
  return root(static_cast<std::int64_t>(Wide{k} * k % (Wide{2} * n)), 2 * n);
}

/// Entry k is `value(k)`. `finish` may change the table before it is kept.
Table table_of(Device& device, const std::string& key, DType dtype, std::int64_t count,
               const std::function<Complex(std::int64_t)>& value,
               const std::function<void(const Scratch&)>& finish = {}) {
  const std::string whole_key = fmt::format("{} {}", key, name(dtype));
  if (Table known = device.find_table(whole_key)) {
    return known;
  }
  std::vector<Complex> values(count);
  for (std::int64_t k = 0; k < count; ++k) {
    values[k] = value(k);
  }
  const std::vector<std::complex<float>> narrow(values.begin(),
                                                dtype == complex64 ? values.end() : values.begin());
  const void* elements =
      dtype == complex64 ? static_cast<const void*>(narrow.data()) : values.data();
  auto table = std::make_shared<const Scratch>(device, dtype, Sizes{count}, elements);
  if (finish) {
    finish(*table);
  }
  device.keep_table(whole_key, table);
  return table;
}

}  // namespace

Table roots(Device& device, DType dtype, std::int64_t n) {
  return table_of(device, fmt::format("roots {}", n), dtype, n,
                  [=](std::int64_t k) { return root(k, n); });
}

Table factored_roots(Device& device, DType dtype, std::int64_t n, int bits) {
  const std::int64_t low = std::int64_t{1} << bits;
  return table_of(device, fmt::format("roots {} {}", n, bits), dtype, low + divide_up(n, low),
                  [=](std::int64_t k) { return root(k < low ? k : (k - low) * low, n); });
}

Table chirp(Device& device, DType dtype, std::int64_t n) {
  return table_of(device, fmt::format("chirp {}", n), dtype, n,
                  [=](std::int64_t k) { return chirp_at(k, n); });
}

Table chirp_spectrum(Device& device, DType dtype, std::int64_t n, std::int64_t length,
                     const std::function<void(const Scratch&)>& transform) {
  const auto wrapped = [=](std::int64_t k) {
    const std::int64_t distance = std::min(k, length - k);
    return distance < n ? std::conj(chirp_at(distance, n)) : Complex();
  };
  return table_of(device, fmt::format("spectrum {} {}", n, length), dtype, length, wrapped,
                  transform);
}

}  // namespace tenon::gpu
