#pragma once

#include "posing_loader.hpp"
#include "support/support.hpp"

namespace tenon::test {

/// A runtime on vulkan-compute, in use while this lives. Nothing may fall back, and the validation
/// layer may find nothing that the test does not take from `errors`.
struct Vulkan {
  using Params = std::map<std::string, std::string>;

  explicit Vulkan(const posing::Pose& pose = {}, Params params = {},
                  const std::function<void(Config&)>& change = {})
      : runtime(configured(pose, std::move(params), change)), scope(use(runtime)) {}
  ~Vulkan() {
    CHECK(*errors == std::vector<std::string>{});
    CHECK(posing::pose().breaches == std::vector<std::string>{});
  }

  [[nodiscard]] BackendStats stats() const { return runtime.stats().backends["vulkan-compute"]; }

  std::shared_ptr<std::vector<std::string>> errors = std::make_shared<std::vector<std::string>>();
  Runtime runtime;
  Use scope;

 private:
  Config configured(const posing::Pose& pose, Params params,
                    const std::function<void(Config&)>& change) {
    posing::pose() = pose;
    Config config = strict("vulkan-compute", std::move(params)).config();
    config.params.emplace("validate", "true");
    config.log = [errors = errors](LogLevel level, std::string_view message) {
      if (level >= LogLevel::warning) {
        errors->emplace_back(message);
      }
    };
    if (change) {
      change(config);
    }
    return config;
  }
};

/// What `compute` gives on cpu-tbb.
template <class Compute>
Tensor on_cpu(const Compute& compute) {
  const Use scope = use(strict("cpu-tbb"));
  Tensor result = compute();
  result.synchronize();
  return result;
}

}  // namespace tenon::test
