// Somebody else's program. It prints "cpu-tbb 7 16777216".
#include <iostream>
#include <numbers>
#include <tenon/tenon.hpp>

int main() {
  const tenon::Runtime runtime(
      tenon::Config::parse("backend: cpu-tbb\nrouting: {on_fallback: error}"));
  const auto scope = tenon::use(runtime);

  const auto wave = tenon::sin(tenon::arange(64) * (7 * 2 * std::numbers::pi / 64));
  const auto peak = tenon::argmax(tenon::abs(tenon::rfft(wave)));
  // The inverse is large enough for cpu-tbb to open its OpenBLAS.
  const auto ones = tenon::ones({256, 256}, tenon::complex128);
  const auto total = tenon::sum(tenon::matmul(ones, tenon::inv(tenon::eye(256) / 256)));
  std::cout << total.backend_type() << ' ' << peak << ' ' << total.item<long>() << '\n';
}
