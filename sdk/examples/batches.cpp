// Puts more data through a layer than the backend may hold, one batch at a time.
// Usage: batches [BACKEND]
#include <iostream>
#include <tenon/tenon.hpp>
#include <vector>

int main(int argc, char** argv) try {
  constexpr std::int64_t rows = 16'384;
  constexpr std::int64_t batch_rows = 1024;
  constexpr std::int64_t width = 128;
  std::vector<double> data(rows * width, 1.0);  // 16 MiB.

  auto config = tenon::Config::load();
  config.backend = argc > 1 ? argv[1] : config.backend;
  config.params["memory_limit"] = "8MiB";
  const tenon::Runtime runtime(config);
  const auto scope = tenon::use(runtime);

  // The weights and the total stay where the work is. Of the data, only each slice moves.
  const auto inputs = tenon::asarray(data.data(), {rows, width});
  const auto weights = tenon::full({width, width}, 1.0 / width);
  auto total = tenon::zeros({width});
  for (std::int64_t first = 0; first < rows; first += batch_rows) {
    const auto batch = inputs[tenon::slice(first, first + batch_rows)];
    total += tenon::sum(tenon::abs(tenon::matmul(batch, weights) - 3), 0);
  }
  std::cout << "mean activation: " << tenon::mean(total) / rows << '\n';

  for (const auto& [name, stats] : runtime.stats().backends) {
    if (stats.calls > 0) {
      std::cout << name << ": " << stats.calls << " calls, " << stats.transferred_bytes / (1 << 20)
                << " MiB moved\n";
    }
  }
} catch (const tenon::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
