#include "support/support.hpp"

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <limits>

namespace tenon::test {

Runtime strict(const std::string& backend, std::map<std::string, std::string> params) {
  Config config;
  config.backend = backend;
  config.params = std::move(params);
  config.on_fallback = FallbackPolicy::error;
  config.probe = false;
  return Runtime(config);
}

std::vector<std::string> cpu_isas() {
  std::vector<std::string> usable;
  const std::string json = strict("cpu-tbb").backend("cpu-tbb").capabilities().json;
  for (const std::string isa : {"avx512", "avx2", "sse4", "neon", "scalar"}) {
    if (json.find('"' + isa + '"') != std::string::npos) {
      usable.push_back(isa);
    }
  }
  REQUIRE(!usable.empty());
  return usable;
}

bool identical(const Tensor& a, const Tensor& b) {
  const auto bytes = [](const Tensor& x) {
    std::vector<std::complex<double>> aligned(((x.numel() * itemsize(x.dtype())) / 16) + 1);
    x.copy_to(aligned.data(), x.dtype());
    return std::string(reinterpret_cast<const char*>(aligned.data()), aligned.size() * 16);
  };
  return a.dtype() == b.dtype() && a.shape() == b.shape() && bytes(a) == bytes(b);
}

double max_difference(const Tensor& a, const Tensor& b) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (a.shape() != b.shape()) {
    return infinity;
  }
  const auto left = a.to_vec<std::complex<double>>();
  const auto right = b.to_vec<std::complex<double>>();
  const auto is_nan = [](std::complex<double> z) {
    return std::isnan(z.real()) || std::isnan(z.imag());
  };
  double worst = 0;
  for (std::size_t i = 0; i < left.size(); ++i) {
    if (left[i] != right[i] && !(is_nan(left[i]) && is_nan(right[i]))) {
      const double distance = std::abs(left[i] - right[i]);
      worst = std::isnan(distance) ? infinity : std::max(worst, distance);
    }
  }
  return worst;
}

TemporaryFolder::TemporaryFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "tenon-test-XXXXXX";
  REQUIRE(mkdtemp(pattern.data()) != nullptr);
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TemporaryFolder::write(const std::string& name, const std::string& content) const {
  const std::filesystem::path file = path_ / name;
  std::filesystem::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << content;
  return file;
}

}  // namespace tenon::test
