// Asks for cuda, then vulkan-compute, then the CPU: first by configuration, and then by hand.
#include <iostream>
#include <tenon/tenon.hpp>

namespace {

constexpr const char* settings = R"(
backend: cuda
routing:
  fallback_backends: [vulkan-compute, cpu-tbb]
  on_fallback: allow
)";

tenon::Tensor on_first_available(const tenon::Tensor& x) {
  for (const char* backend : {"cuda", "vulkan-compute"}) {
    const auto moved = tenon::attempt([&] { return x.to_backend(backend); });
    if (moved) {
      return moved.value();
    }
    std::cout << moved.error().what() << '\n';
  }
  return x.to_backend("cpu");
}

}  // namespace

int main() try {
  const tenon::Runtime runtime(tenon::Config::parse(settings));
  const auto scope = tenon::use(runtime);
  const auto x = tenon::array({3, 4}, tenon::float32);

  const auto length = tenon::sqrt(tenon::sum(x * x));
  std::cout << "by configuration: " << length << " on " << length.backend_type() << '\n';
  for (const tenon::FallbackStats& fallback : runtime.stats().fallbacks) {
    std::cout << fallback.op << " fell back to " << fallback.backend << ": " << fallback.reason
              << '\n';
  }

  const auto total = tenon::sum(on_first_available(x));
  std::cout << "by hand: " << total << " on " << total.backend_type() << '\n';
} catch (const tenon::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
