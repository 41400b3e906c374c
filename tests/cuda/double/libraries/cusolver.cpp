// The double of cuSOLVER's handles, Cholesky and LU.
#include "libraries/cusolver.hpp"

#include <algorithm>
#include <limits>

using namespace cuda_double;

namespace {

/// As on a GPU, a NaN passes as a pivot, and the upper triangle serves as a workspace.
int factor_cholesky(Matrix a) {
  int info = 0;
  for (std::int64_t column = 0; column < a.rows && info == 0; ++column) {
    for (std::int64_t row = column; row < a.rows; ++row) {
      Number sum = 0;
      for (std::int64_t k = 0; k < column; ++k) {
        sum += a(row, k) * std::conj(a(column, k));
      }
      const Number rest = a(row, column) - sum;
      if (row > column) {
        a(row, column) = rest / a(column, column).real();
        a(column, row) = std::numeric_limits<double>::quiet_NaN();
      } else if (rest.real() <= 0) {
        info = static_cast<int>(column) + 1;
      } else {
        a(row, column) = std::sqrt(rest.real());
      }
    }
  }
  a.store();
  return info;
}

template <cudaDataType type, class T>
cusolverStatus_t cholesky_batch(const char* name, cusolverDnHandle_t handle, cublasFillMode_t fill,
                                int n, T** matrices, int leading, int* info, int count) {
  return solver_call(name, [&] {
    require(fill == CUBLAS_FILL_MODE_LOWER, "the triangle is the lower");
    require(n > 0 && leading >= n && count > 0 && count <= 65535, "the sizes are in range");
    handle->submit([=] {
      for (int which = 0; which < count; ++which) {
        resolve_array(info, count)[which] =
            factor_cholesky({resolve_array(matrices, count)[which], type, n, n, leading});
      }
    });
  });
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses)

cusolverStatus_t cusolverDnCreate(cusolverDnHandle_t* handle) {
  return solver_call(__func__, [&] { *handle = new cusolverDnContext; });
}

cusolverStatus_t cusolverDnDestroy(cusolverDnHandle_t handle) {
  return destroy<cusolverStatus_t>(__func__, handle);
}

cusolverStatus_t cusolverDnSetStream(cusolverDnHandle_t handle, cudaStream_t stream) {
  return solver_call(__func__, [&] { handle->stream = stream; });
}

cusolverStatus_t cusolverDnCreateParams(cusolverDnParams_t* params) {
  return solver_call(__func__, [&] { *params = new cusolverDnParams; });
}

cusolverStatus_t cusolverDnDestroyParams(cusolverDnParams_t params) {
  return destroy<cusolverStatus_t>(__func__, params);
}

cusolverStatus_t cusolverDnXpotrf_bufferSize(cusolverDnHandle_t /*handle*/,
                                             cusolverDnParams_t /*params*/,
                                             cublasFillMode_t /*fill*/, std::int64_t n,
                                             cudaDataType type, const void* a, std::int64_t leading,
                                             cudaDataType compute, std::size_t* device_bytes,
                                             std::size_t* host_bytes) {
  return measure(__func__, {a, type, n, n, leading}, compute, device_bytes, host_bytes);
}

cusolverStatus_t cusolverDnXpotrf(cusolverDnHandle_t handle, cusolverDnParams_t /*params*/,
                                  cublasFillMode_t fill, std::int64_t n, cudaDataType type, void* a,
                                  std::int64_t leading, cudaDataType compute, void* on_device,
                                  std::size_t device_bytes, void* on_host, std::size_t host_bytes,
                                  int* info) {
  return solver_call(__func__, [&] {
    const Argument square{a, type, n, n, leading};
    square.check(compute);
    require(fill == CUBLAS_FILL_MODE_LOWER, "the triangle is the lower, as the double needs");
    handle->submit([=] {
      Workspace{on_device, device_bytes, on_host, host_bytes}.use_for(square);
      *resolve_array(info, 1) = factor_cholesky(square.matrix());
    });
  });
}

cusolverStatus_t cusolverDnXgetrf_bufferSize(cusolverDnHandle_t /*handle*/,
                                             cusolverDnParams_t /*params*/, std::int64_t /*m*/,
                                             std::int64_t n, cudaDataType type, const void* a,
                                             std::int64_t leading, cudaDataType compute,
                                             std::size_t* device_bytes, std::size_t* host_bytes) {
  return measure(__func__, {a, type, n, n, leading}, compute, device_bytes, host_bytes);
}

cusolverStatus_t cusolverDnXgetrf(cusolverDnHandle_t handle, cusolverDnParams_t /*params*/,
                                  std::int64_t m, std::int64_t n, cudaDataType type, void* a,
                                  std::int64_t leading, std::int64_t* pivots, cudaDataType compute,
                                  void* on_device, std::size_t device_bytes, void* on_host,
                                  std::size_t host_bytes, int* info) {
  return solver_call(__func__, [&] {
    const Argument square{a, type, n, n, leading};
    square.check(compute);
    require(m == n, "the matrix is square, as the double needs");
    handle->submit([=] {
      Workspace{on_device, device_bytes, on_host, host_bytes}.use_for(square);
      Matrix factors = square.matrix();
      std::vector<std::int64_t> found;
      *resolve_array(info, 1) = factor_lu(factors, found);
      std::ranges::copy(found, resolve_array(pivots, n));
    });
  });
}

cusolverStatus_t cusolverDnXgetrs(cusolverDnHandle_t handle, cusolverDnParams_t /*params*/,
                                  cublasOperation_t operation, std::int64_t n, std::int64_t columns,
                                  cudaDataType a_type, const void* a, std::int64_t a_leading,
                                  const std::int64_t* pivots, cudaDataType b_type, void* b,
                                  std::int64_t b_leading, int* info) {
  return solver_call(__func__, [&] {
    const Argument square{a, a_type, n, n, a_leading};
    square.check(b_type);
    require(operation == CUBLAS_OP_N, "the double has the operation");
    require(columns > 0 && b_leading >= n, "the sizes are in range");
    handle->submit([=] {
      Matrix factors = square.matrix();
      Matrix sides(b, b_type, n, columns, b_leading);
      const std::int64_t* own = resolve_array(pivots, n);
      solve_lu(factors, {own, own + n}, sides);
      *resolve_array(info, 1) = 0;
    });
  });
}

#define BATCHED_CHOLESKY(letter, T, type)                                                 \
  cusolverStatus_t cusolverDn##letter##potrfBatched(cusolverDnHandle_t handle,            \
                                                    cublasFillMode_t fill, int n, T* a[], \
                                                    int leading, int* info, int count) {  \
    return cholesky_batch<type>(__func__, handle, fill, n, a, leading, info, count);      \
  }

BATCHED_CHOLESKY(S, float, CUDA_R_32F)
BATCHED_CHOLESKY(D, double, CUDA_R_64F)
BATCHED_CHOLESKY(C, cuComplex, CUDA_C_32F)
BATCHED_CHOLESKY(Z, cuDoubleComplex, CUDA_C_64F)

// NOLINTEND(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses)
