// The driver's functions, and its results as errors.
#pragma once

#include <cuda.h>

#include <string>
#include <string_view>

#include "driver/library.hpp"

namespace tenon::cuda {

struct Driver {
  Library library;
  TENON_CUDA_FUNCTION(cuInit);
  TENON_CUDA_FUNCTION(cuDriverGetVersion);
  TENON_CUDA_FUNCTION(cuGetErrorName);
  TENON_CUDA_FUNCTION(cuGetErrorString);
  TENON_CUDA_FUNCTION(cuDeviceGetCount);
  TENON_CUDA_FUNCTION(cuDeviceGet);
  TENON_CUDA_FUNCTION(cuDeviceGetName);
  TENON_CUDA_FUNCTION(cuDeviceGetAttribute);
  TENON_CUDA_FUNCTION(cuDeviceTotalMem);
  TENON_CUDA_FUNCTION(cuDeviceCanAccessPeer);
  TENON_CUDA_FUNCTION(cuDevicePrimaryCtxRetain);
  TENON_CUDA_FUNCTION(cuDevicePrimaryCtxRelease);
  TENON_CUDA_FUNCTION(cuCtxPushCurrent);
  TENON_CUDA_FUNCTION(cuCtxPopCurrent);
  TENON_CUDA_FUNCTION(cuCtxEnablePeerAccess);
  TENON_CUDA_FUNCTION(cuCtxRecordEvent);
  TENON_CUDA_FUNCTION(cuStreamCreate);
  TENON_CUDA_FUNCTION(cuStreamDestroy);
  TENON_CUDA_FUNCTION(cuStreamGetCtx);
  TENON_CUDA_FUNCTION(cuStreamSynchronize);
  TENON_CUDA_FUNCTION(cuStreamWaitEvent);
  TENON_CUDA_FUNCTION(cuEventCreate);
  TENON_CUDA_FUNCTION(cuEventDestroy);
  TENON_CUDA_FUNCTION(cuEventRecord);
  TENON_CUDA_FUNCTION(cuEventSynchronize);
  TENON_CUDA_FUNCTION(cuMemAlloc);
  TENON_CUDA_FUNCTION(cuMemFree);
  TENON_CUDA_FUNCTION(cuMemHostAlloc);
  TENON_CUDA_FUNCTION(cuMemFreeHost);
  TENON_CUDA_FUNCTION(cuMemcpyHtoDAsync);
  TENON_CUDA_FUNCTION(cuMemcpyDtoHAsync);
  TENON_CUDA_FUNCTION(cuMemcpyDtoDAsync);
  TENON_CUDA_FUNCTION(cuMemcpyPeerAsync);
  TENON_CUDA_FUNCTION(cuMemsetD8Async);
  TENON_CUDA_FUNCTION(cuPointerGetAttribute);
  TENON_CUDA_FUNCTION(cuModuleLoadData);
  TENON_CUDA_FUNCTION(cuModuleGetFunction);
  TENON_CUDA_FUNCTION(cuModuleUnload);
  TENON_CUDA_FUNCTION(cuLaunchKernel);
};

/// Starts it on the first call. Throws TENON_UNAVAILABLE, with the cause.
const Driver& driver();

/// At least 1, or it throws as `driver` does.
int device_count();

/// Such as "13.0", from 13000.
std::string version_text(int version);

/// Throws the Failure that belongs to an error. A sticky one loses the devices.
void check(CUresult result, std::string_view doing);

/// For the result of a wait. Nothing tells which values failed work has spoilt, so any error loses
/// the devices.
void check_work(CUresult result);

/// Throws TENON_DEVICE_LOST once the devices are lost, which is for the rest of the process.
void require_alive();

}  // namespace tenon::cuda
