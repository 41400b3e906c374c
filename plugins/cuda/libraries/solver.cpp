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

template <class T>
using FormQ = cusolverStatus_t (*)(cusolverDnHandle_t, int, int, int, T*, int, const T*, T*, int,
                                   int*);

cusolverEigMode_t mode_for(bool wants_vectors) {
  return wants_vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
}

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
  TENON_CUDA_FUNCTION(cusolverDnXgeqrf_bufferSize);
  TENON_CUDA_FUNCTION(cusolverDnXgeqrf);
  TENON_CUDA_FUNCTION(cusolverDnSorgqr_bufferSize);
  TENON_CUDA_FUNCTION(cusolverDnSorgqr);
  TENON_CUDA_FUNCTION(cusolverDnDorgqr_bufferSize);
  TENON_CUDA_FUNCTION(cusolverDnDorgqr);
  TENON_CUDA_FUNCTION(cusolverDnCungqr_bufferSize);
  TENON_CUDA_FUNCTION(cusolverDnCungqr);
  TENON_CUDA_FUNCTION(cusolverDnZungqr_bufferSize);
  TENON_CUDA_FUNCTION(cusolverDnZungqr);
  TENON_CUDA_FUNCTION(cusolverDnXsyevd_bufferSize);
  TENON_CUDA_FUNCTION(cusolverDnXsyevd);
  TENON_CUDA_FUNCTION(cusolverDnXsyevBatched_bufferSize);
  TENON_CUDA_FUNCTION(cusolverDnXsyevBatched);
  TENON_CUDA_FUNCTION(cusolverDnXgeev_bufferSize);
  TENON_CUDA_FUNCTION(cusolverDnXgeev);
  TENON_CUDA_FUNCTION(cusolverDnXgesvd_bufferSize);
  TENON_CUDA_FUNCTION(cusolverDnXgesvd);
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

void Solver::reflect(gpu::Device& device, const Rectangle& a, void* weights) const {
  const cudaDataType type = data_type(a.dtype);
  const gpu::Scratch wrong_argument(device, int32, {1});
  const auto call = [&](auto function, auto... rest) {
    return function(state_->handle.get(), state_->params.get(), a.rows, a.columns, type, a.elements,
                    a.rows, type, weights, type, rest...);
  };
  state_->with_workspace(
      device, "cusolverDnXgeqrf",
      [&](auto... sizes) { return call(state_->cusolverDnXgeqrf_bufferSize, sizes...); },
      [&](auto... workspaces) {
        return call(state_->cusolverDnXgeqrf, workspaces...,
                    reinterpret_cast<int*>(pointer_to(wrong_argument)));
      });
}

void Solver::form_q(gpu::Device& device, const Rectangle& q, const void* weights,
                    std::int64_t count) const {
  const auto form = [&]<class T>(auto measure, FormQ<T> run) {
    const auto call = [&](auto function, auto... rest) {
      const auto m = static_cast<int>(q.rows);
      state_->check(
          function(state_->handle.get(), m, static_cast<int>(q.columns), static_cast<int>(count),
                   static_cast<T*>(q.elements), m, static_cast<const T*>(weights), rest...),
          "cuSOLVER's orgqr");
    };
    int length = 0;  // In elements.
    call(measure, &length);
    const gpu::Scratch workspace(device, q.dtype, {std::max(length, 1)});
    const gpu::Scratch wrong_argument(device, int32, {1});
    call(run, reinterpret_cast<T*>(pointer_to(workspace)), length,
         reinterpret_cast<int*>(pointer_to(wrong_argument)));
  };
  if (is_complex(q.dtype)) {
    q.dtype == complex64 ? form(state_->cusolverDnCungqr_bufferSize, state_->cusolverDnCungqr)
                         : form(state_->cusolverDnZungqr_bufferSize, state_->cusolverDnZungqr);
  } else {
    q.dtype == float32 ? form(state_->cusolverDnSorgqr_bufferSize, state_->cusolverDnSorgqr)
                       : form(state_->cusolverDnDorgqr_bufferSize, state_->cusolverDnDorgqr);
  }
}

void Solver::eigh(gpu::Device& device, const Factors& batch, void* values,
                  bool wants_vectors) const {
  const cudaDataType type = data_type(batch.dtype);
  const auto call = [&](auto function, auto... rest) {
    return function(state_->handle.get(), state_->params.get(), mode_for(wants_vectors), lower,
                    batch.order, type, batch.matrices, batch.order,
                    data_type(part_dtype(batch.dtype)), values, type, rest...);
  };
  const auto run = [&](const char* name, auto measure, auto function, auto... count) {
    state_->with_workspace(
        device, name, [&](auto... sizes) { return call(measure, sizes..., count...); },
        [&](auto... workspaces) {
          return call(function, workspaces..., static_cast<int*>(batch.info), count...);
        });
  };
  if (batch.count == 1) {
    run("cusolverDnXsyevd", state_->cusolverDnXsyevd_bufferSize, state_->cusolverDnXsyevd);
  } else {
    run("cusolverDnXsyevBatched", state_->cusolverDnXsyevBatched_bufferSize,
        state_->cusolverDnXsyevBatched, batch.count);
  }
}

void Solver::eig(gpu::Device& device, const Factors& one, void* values, void* vectors) const {
  const cudaDataType type = data_type(one.dtype);
  const cudaDataType complex = part_dtype(one.dtype) == float32 ? CUDA_C_32F : CUDA_C_64F;
  const auto call = [&](auto function, auto... rest) {
    return function(state_->handle.get(), state_->params.get(), mode_for(false),
                    mode_for(vectors != nullptr), one.order, type, one.matrices, one.order, complex,
                    values, type, nullptr, one.order, type, vectors, one.order, type, rest...);
  };
  state_->with_workspace(
      device, "cusolverDnXgeev",
      [&](auto... sizes) { return call(state_->cusolverDnXgeev_bufferSize, sizes...); },
      [&](auto... workspaces) {
        return call(state_->cusolverDnXgeev, workspaces..., static_cast<int*>(one.info));
      });
}

void Solver::svd(gpu::Device& device, const Rectangle& a, void* values, const Rectangle& u,
                 void* vh, void* info) const {
  const cudaDataType type = data_type(a.dtype);
  const signed char all_or_some = u.columns == a.rows ? 'A' : 'S';
  const signed char job = vh != nullptr ? all_or_some : 'N';
  const auto call = [&](auto function, auto... rest) {
    return function(state_->handle.get(), state_->params.get(), job, job, a.rows, a.columns, type,
                    a.elements, a.rows, data_type(part_dtype(a.dtype)), values, type, u.elements,
                    a.rows, type, vh, a.columns, type, rest...);
  };
  state_->with_workspace(
      device, "cusolverDnXgesvd",
      [&](auto... sizes) { return call(state_->cusolverDnXgesvd_bufferSize, sizes...); },
      [&](auto... workspaces) {
        return call(state_->cusolverDnXgesvd, workspaces..., static_cast<int*>(info));
      });
}

}  // namespace tenon::cuda
