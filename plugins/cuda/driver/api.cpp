#include "driver/api.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <tenon/plugin/guard.hpp>

namespace tenon::cuda {
namespace {

/// A driver runs the libraries and cubins of every toolkit with its major version.
constexpr int oldest_driver = CUDA_VERSION / 1000 * 1000;

/// Those after which cuda.h says that the process must be relaunched, and a failure of memory.
constexpr std::array sticky_errors{CUDA_ERROR_ECC_UNCORRECTABLE,
                                   CUDA_ERROR_NVLINK_UNCORRECTABLE,
                                   CUDA_ERROR_CONTAINED,
                                   CUDA_ERROR_ILLEGAL_ADDRESS,
                                   CUDA_ERROR_LAUNCH_TIMEOUT,
                                   CUDA_ERROR_CONTEXT_IS_DESTROYED,
                                   CUDA_ERROR_ASSERT,
                                   CUDA_ERROR_HARDWARE_STACK_ERROR,
                                   CUDA_ERROR_ILLEGAL_INSTRUCTION,
                                   CUDA_ERROR_MISALIGNED_ADDRESS,
                                   CUDA_ERROR_INVALID_ADDRESS_SPACE,
                                   CUDA_ERROR_INVALID_PC,
                                   CUDA_ERROR_LAUNCH_FAILED,
                                   CUDA_ERROR_TENSOR_MEMORY_LEAK,
                                   CUDA_ERROR_MPS_CLIENT_TERMINATED,
                                   CUDA_ERROR_EXTERNAL_DEVICE};

/// The state is the driver's, and so the whole process's.
std::atomic<CUresult> cause_of_loss{CUDA_SUCCESS};

[[noreturn]] void unavailable(const std::string& why) {
  throw plugin::Failure(TENON_UNAVAILABLE, why);
}

std::string describe(const Driver& api, CUresult result) {
  const char* name = nullptr;
  const char* meaning = nullptr;
  if (api.cuGetErrorName(result, &name) != CUDA_SUCCESS ||
      api.cuGetErrorString(result, &meaning) != CUDA_SUCCESS) {
    return fmt::format("CUDA error {}", static_cast<int>(result));
  }
  return fmt::format("{} ({})", meaning, name);
}

Library open_driver() {
  try {
    return Library("libcuda.so.1");
  } catch (const plugin::Failure& failure) {
    unavailable(fmt::format("no NVIDIA driver is installed ({})", failure.what()));
  }
}

/// An old driver lacks some of the other functions, so this one is asked for alone.
void require_version(const Library& library) {
  TENON_CUDA_FUNCTION(cuDriverGetVersion);  // NOLINT(readability-identifier-naming)
  int version = 0;
  if (cuDriverGetVersion(&version) == CUDA_ERROR_STUB_LIBRARY) {
    unavailable("no NVIDIA driver is installed (libcuda.so.1 is the toolkit's stub)");
  }
  if (version < oldest_driver) {
    unavailable(fmt::format("the NVIDIA driver is too old: it runs CUDA {}, and {} is needed",
                            version_text(version), version_text(oldest_driver)));
  }
}

Driver start_driver() {
  const Library library = open_driver();
  require_version(library);
  const Driver api{library};
  const CUresult result = api.cuInit(0);
  int count = 0;
  if (result == CUDA_ERROR_NO_DEVICE ||
      (result == CUDA_SUCCESS && api.cuDeviceGetCount(&count) == CUDA_SUCCESS && count == 0)) {
    unavailable("the NVIDIA driver finds no device");
  }
  if (result != CUDA_SUCCESS) {
    unavailable("the NVIDIA driver does not start: " + describe(api, result));
  }
  return api;
}

void lose_devices(CUresult cause) {
  CUresult none = CUDA_SUCCESS;
  cause_of_loss.compare_exchange_strong(none, cause);
  require_alive();
}

}  // namespace

const Driver& driver() {
  static const Driver api = start_driver();
  return api;
}

int device_count() {
  int count = 0;
  // It fails in a child that was forked after the driver had started.
  if (const CUresult result = driver().cuDeviceGetCount(&count); result != CUDA_SUCCESS) {
    unavailable("the NVIDIA driver does not work in this process: " + describe(driver(), result));
  }
  return count;
}

std::string version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

void check(CUresult result, std::string_view doing) {
  if (result == CUDA_SUCCESS) {
    return;
  }
  if (std::ranges::count(sticky_errors, result) != 0) {
    lose_devices(result);
  }
  throw plugin::Failure(result == CUDA_ERROR_OUT_OF_MEMORY ? TENON_OUT_OF_MEMORY : TENON_FAILED,
                        fmt::format("{}: {}", doing, describe(driver(), result)));
}

void check_work(CUresult result) {
  if (result != CUDA_SUCCESS) {
    lose_devices(result);
  }
  require_alive();
}

void require_alive() {
  if (const CUresult cause = cause_of_loss; cause != CUDA_SUCCESS) {
    throw plugin::Failure(TENON_DEVICE_LOST,
                          describe(driver(), cause) + "; CUDA works again only in a new process");
  }
}

}  // namespace tenon::cuda
