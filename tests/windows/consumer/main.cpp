// Values and typed errors cross from the .dll, on a thread that then ends.
#include <iostream>
#include <numbers>
#include <tenon/tenon.hpp>
#include <thread>

namespace {

void work() {
  const tenon::Runtime runtime(
      tenon::Config::parse("backend: cpu-tbb\nrouting: {on_fallback: error}"));
  const auto scope = tenon::use(runtime);
  const auto wave = tenon::sin(tenon::arange(64) * (7 * 2 * std::numbers::pi / 64));
  const auto peak = tenon::argmax(tenon::abs(tenon::rfft(wave)));
  std::cout << peak.backend_type() << ' ' << peak << '\n';
  try {
    std::cout << wave + tenon::ones({3});
  } catch (const tenon::ShapeError&) {
    std::cout << "caught a shape error\n";
  }
  try {
    std::cout << tenon::inv(tenon::eye(100));
  } catch (const tenon::FallbackError&) {
    std::cout << "caught a fallback\n";
  }
}

}  // namespace

int main() { std::thread(work).join(); }
