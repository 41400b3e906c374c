#include "libraries/solver.hpp"

#include <cusolverDn.h>

#include <algorithm>
#include <vector>

#include "driver/pool.hpp"
#include "gpu/scratch.hpp"

namespace tenon::cuda {
namespace {

template <class T>
using CholeskyBatch = cusolverStatus_t (*)(cusolverDnHandle_t, cublasFillMode_t, int, T**, int,
                                           int*, int);

// Some versions have only this one for batches, and it is the faster for single matrices too.
constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;

}  // namespace

struct Solver::State {
  void check(cusolverStatus_t status, const char* function) const {
    if (status != CUSOLVER_STATUS_SUCCESS) {
      library_failed(stream, function, status, status == CUSOLVER_STATUS_ALLOC_FAILED);
    }
  }

  /// Calls `run(device_workspace, host_workspace)` with what `measure` asks for.
  template <class Measure, class Run>
  void with_workspace(gpu::Device& device, const char* function, const Measure& measure,
                      const Run& run) {
    std::size_t device_bytes = 0;
    std::size_t host_bytes = 0;
    check(measure(&device_bytes, &host_bytes), function);
    if (host_bytes > on_host.size()) {
      stream.synchronize();  // Queued work may be using the old one.
      on_host.resize(host_bytes);
    }
    const gpu::Scratch on_device(device, uint8, {std::max<std::int64_t>(device_bytes, 1)});
    check(run(pointer_to(on_device), device_bytes, on_host.data(), host_bytes), function);
  }

  Library library;
  const Stream& stream;
  TENON_CUDA_FUNCTION(cusolverDnCreate);
  TENON_CUDA_FUNCTION(cusolverDnDestroy);
  TENON_CUDA_FUNCTION(cusolverDnSetStream);
  TENON_CUDA_FUNCTION(cusolverDnCreateParams);
  TENON_CUDA_FUNCTION(cusolverDnDestroyParams);
  TENON_CUDA_FUNCTION(cusolverDnXpotrf_bufferSize);
  TENON_CUDA_FUNCTION(cusolverDnXpotrf);
  TENON_CUDA_FUNCTION(cusolverDnSpotrfBatched);
  TENON_CUDA_FUNCTION(cusolverDnDpotrfBatched);
  TENON_CUDA_FUNCTION(cusolverDnCpotrfBatched);
  TENON_CUDA_FUNCTION(cusolverDnZpotrfBatched);
  TENON_CUDA_FUNCTION(cusolverDnXgetrf_bufferSize);
  TENON_CUDA_FUNCTION(cusolverDnXgetrf);
  TENON_CUDA_FUNCTION(cusolverDnXgetrs);
  std::vector<std::byte> on_host;
  std::unique_ptr<cusolverDnContext, decltype(cusolverDnDestroy)> handle{nullptr,
                                                                         cusolverDnDestroy};
  std::unique_ptr<cusolverDnParams, decltype(cusolverDnDestroyParams)> params{
      nullptr, cusolverDnDestroyParams};
};

Location Solver::locate() { return {"cuSOLVER", "cusolver", CUSOLVER_VER_MAJOR}; }

Solver::Solver(const Location& location, const Stream& stream)
    : state_(new State{Library(location.file), stream}) {
  cusolverDnHandle_t handle = nullptr;
  state_->check(state_->cusolverDnCreate(&handle), "cusolverDnCreate");
  state_->handle.reset(handle);
  state_->check(state_->cusolverDnSetStream(handle, stream.get()), "cusolverDnSetStream");
  cusolverDnParams_t params = nullptr;
  state_->check(state_->cusolverDnCreateParams(&params), "cusolverDnCreateParams");
  state_->params.reset(params);
}

Solver::~Solver() = default;

void Solver::cholesky(gpu::Device& device, const Factors& one) const {
  const cudaDataType type = data_type(one.dtype);
  const auto call = [&](auto function, auto... rest) {
    return function(state_->handle.get(), state_->params.get(), lower, one.order, type,
                    one.matrices, one.order, type, rest...);
  };
  state_->with_workspace(
      device, "cusolverDnXpotrf",
      [&](auto... sizes) { return call(state_->cusolverDnXpotrf_bufferSize, sizes...); },
      [&](auto... workspaces) {
        return call(state_->cusolverDnXpotrf, workspaces..., static_cast<int*>(one.info));
      });
}

void Solver::cholesky_batch(const Factors& batch) const {
  const auto n = static_cast<int>(batch.order);
  const auto call = [&]<class T>(CholeskyBatch<T> function) {
    state_->check(function(state_->handle.get(), lower, n, static_cast<T**>(batch.matrices), n,
                           static_cast<int*>(batch.info), batch.count),
                  "cuSOLVER's potrfBatched");
  };
  if (is_complex(batch.dtype)) {
    batch.dtype == complex64 ? call(state_->cusolverDnCpotrfBatched)
                             : call(state_->cusolverDnZpotrfBatched);
  } else {
    batch.dtype == float32 ? call(state_->cusolverDnSpotrfBatched)
                           : call(state_->cusolverDnDpotrfBatched);
  }
}

void Solver::factor(gpu::Device& device, const Factors& one) const {
  const cudaDataType type = data_type(one.dtype);
  const auto call = [&](auto function, auto... rest) {
    return function(state_->handle.get(), state_->params.get(), one.order, one.order, type,
                    one.matrices, one.order, rest...);
  };
  state_->with_workspace(
      device, "cusolverDnXgetrf",
      [&](auto... sizes) { return call(state_->cusolverDnXgetrf_bufferSize, type, sizes...); },
      [&](auto... workspaces) {
        return call(state_->cusolverDnXgetrf, static_cast<std::int64_t*>(one.pivots), type,
                    workspaces..., static_cast<int*>(one.info));
      });
}

void Solver::solve(gpu::Device& device, const Factors& one, void* sides,
                   std::int64_t columns) const {
  const cudaDataType type = data_type(one.dtype);
  const gpu::Scratch wrong_argument(device, int32, {1});
  state_->check(state_->cusolverDnXgetrs(
                    state_->handle.get(), state_->params.get(), CUBLAS_OP_N, one.order, columns,
                    type, one.matrices, one.order, static_cast<std::int64_t*>(one.pivots), type,
                    sides, one.order, reinterpret_cast<int*>(pointer_to(wrong_argument))),
                "cusolverDnXgetrs");
}

}  // namespace tenon::cuda
