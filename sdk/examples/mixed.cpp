// Prepares signals on the CPU, correlates them on a device, and summarises on the CPU.
// Usage: mixed [BACKEND]
#include <iostream>
#include <tenon/tenon.hpp>

namespace {

/// The first backend that has a device other than the CPU.
std::string find_device(const tenon::Runtime& runtime) {
  for (const tenon::PluginInfo& plugin : runtime.plugins()) {
    if (!plugin.devices.empty() && !plugin.devices.front().name.starts_with("cpu")) {
      return plugin.name;
    }
  }
  std::cout << "There is no device here, so the CPU stands in for one.\n";
  return "cpu";
}

}  // namespace

int main(int argc, char** argv) try {
  const tenon::Runtime runtime = tenon::default_runtime();
  const std::string device = argc > 1 ? argv[1] : find_device(runtime);

  // Sines of 1 to 64 cycles, scaled to unit length. Results follow the tensor that is tied.
  const auto cycles = tenon::arange(1, 65, 1, tenon::float64).to_backend("cpu").reshape({64, 1});
  const auto waves = tenon::sin(cycles * tenon::arange(4096) * (2 * 3.141592653589793 / 4096));
  const auto signals = waves / tenon::sqrt(tenon::sum(waves * waves, 1, true));
  std::cout << "prepared on " << signals.backend_type() << '\n';

  // The signals move at their first use there, and once only.
  const auto there = signals.to_backend(device);
  const auto correlations = tenon::matmul(there, tenon::transpose(there));
  std::cout << "correlated on " << correlations.backend_type() << '\n';

  // Each is orthogonal to the others, so only the 64 ones on the diagonal count.
  const auto strong = tenon::sum(tenon::abs(correlations.to_backend("cpu")) > 0.5);
  std::cout << "summarised on " << strong.backend_type() << ": " << strong << " strong pairs\n"
            << runtime.stats().backends.at(correlations.backend_type()).transfers << " transfers\n";
} catch (const tenon::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
