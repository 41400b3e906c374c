// What the files of cuSOLVER's double share.
#pragma once

#include <cusolverDn.h>

#include <cstring>

#include "libraries/numbers.hpp"

// NOLINTBEGIN(readability-identifier-naming): the header's names
struct cusolverDnContext : cuda_double::Handle {};
struct cusolverDnParams : cuda_double::Resource {};
// NOLINTEND(readability-identifier-naming)

namespace cuda_double {

template <class Body>
cusolverStatus_t solver_call(const char* name, const Body& body) {
  return in_context(name, CUSOLVER_STATUS_EXECUTION_FAILED, [&] {
    body();
    return CUSOLVER_STATUS_SUCCESS;
  });
}

/// A matrix as a routine is given it.
struct Argument {
  const void* pointer;
  cudaDataType type;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t leading;

  void check(cudaDataType compute) const {
    require(rows > 0 && columns > 0 && leading >= rows, "the sizes are in range");
    require(compute == type && size_of(type) >= 4, "the types are equal, and of 32 or 64 bits");
  }

  [[nodiscard]] Matrix matrix() const { return {pointer, type, rows, columns, leading}; }
  [[nodiscard]] std::size_t device_bytes() const { return 50 * (rows + columns); }
  [[nodiscard]] std::size_t host_bytes() const { return 10 * rows; }
};

struct Workspace {
  void* on_device;
  std::size_t device_bytes;
  void* on_host;
  std::size_t host_bytes;

  void use_for(const Argument& a) const {
    require(device_bytes >= a.device_bytes() && host_bytes >= a.host_bytes(),
            "the workspaces are as large as was asked for");
    use_workspace(on_device, device_bytes);
    std::memset(on_host, 0xFF, host_bytes);
  }
};

inline cusolverStatus_t measure(const char* name, const Argument& a, cudaDataType compute,
                                std::size_t* device_bytes, std::size_t* host_bytes) {
  return solver_call(name, [&] {
    a.check(compute);
    *device_bytes = a.device_bytes();
    *host_bytes = a.host_bytes();
  });
}

}  // namespace cuda_double
