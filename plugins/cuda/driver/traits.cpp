#include "driver/traits.hpp"

#include <fmt/core.h>

#include <array>

#include "gpu/table.hpp"

namespace tenon::cuda {
namespace {

constexpr int oldest_architecture = 75;

std::string capability_text(int architecture) {
  return fmt::format("{}.{}", architecture / 10, architecture % 10);
}

}  // namespace

Traits::Traits(int index) {
  if (const int count = device_count(); index >= count) {
    throw plugin::Failure(TENON_UNAVAILABLE,
                          fmt::format("there is no device {}; the driver finds {}", index, count));
  }
  check(driver().cuDeviceGet(&device, index), "finding the device");
  std::array<char, 256> text{};
  check(driver().cuDeviceGetName(text.data(), text.size() - 1, device), "naming the device");
  name = text.data();
  architecture = (10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)) +
                 attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  if (architecture < oldest_architecture) {
    throw plugin::Failure(
        TENON_UNAVAILABLE,
        fmt::format("{} is too old: it has compute capability {}, and {} is needed", name,
                    capability_text(architecture), capability_text(oldest_architecture)));
  }
}

int Traits::attribute(CUdevice_attribute which) const {
  int value = 0;
  check(driver().cuDeviceGetAttribute(&value, which, device), "asking about the device");
  return value;
}

std::string Traits::describe() const {
  std::size_t memory = 0;
  int version = 0;
  check(driver().cuDeviceTotalMem(&memory, device), "asking about the device");
  check(driver().cuDriverGetVersion(&version), "asking about the driver");
  // The clock is in kHz, the bus is in bits, and it moves data on both edges.
  const std::int64_t bandwidth = std::int64_t{2000} *
                                 attribute(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) *
                                 attribute(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH) / 8;
  // What has no multiprocessors only imitates a GPU.
  const bool is_software = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT) == 0;
  return fmt::format(R"("name": {}, "software": {}, "timed": {}, "compute_capability": "{}",
                        "driver": "CUDA {}", "memory_bytes": {}, "memory_bytes_per_second": {})",
                     gpu::json_string(name), is_software, !is_software,
                     capability_text(architecture), version_text(version), memory, bandwidth);
}

}  // namespace tenon::cuda
