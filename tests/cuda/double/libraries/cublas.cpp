// The double of cuBLAS.
#include <cublas_v2.h>

#include <algorithm>
#include <bit>

#include "libraries/numbers.hpp"

using namespace cuda_double;

// NOLINTNEXTLINE(readability-identifier-naming): the header's name
struct cublasContext : Handle {
  cublasMath_t mode = CUBLAS_DEFAULT_MATH;
};

namespace {

template <class Body>
cublasStatus_t blas_call(const char* name, const Body& body) {
  return in_context(name, CUBLAS_STATUS_EXECUTION_FAILED, [&] {
    body();
    return CUBLAS_STATUS_SUCCESS;
  });
}

/// Ten bits of fraction.
Number as_tf32(Number z) {
  const auto cut = [](double x) {
    return std::bit_cast<float>(std::bit_cast<unsigned>(static_cast<float>(x)) & 0xFFFF'E000U);
  };
  return {cut(z.real()), cut(z.imag())};
}

struct Operand {
  const void* pointer;
  cudaDataType type;
  int leading;
  long long stride;
  cublasOperation_t operation = CUBLAS_OP_N;

  /// `rows` and `columns` are those after the operation.
  void check(int rows, int columns) const {
    require(operation == CUBLAS_OP_N || operation == CUBLAS_OP_T, "the double has the operation");
    require(leading >= (operation == CUBLAS_OP_N ? rows : columns),
            "a leading dimension is at least a column's length");
    require(stride >= 0, "a batch runs forwards");
  }

  [[nodiscard]] Matrix matrix(int which, int rows, int columns) const {
    const void* first = static_cast<const char*>(pointer) + (which * stride * size_of(type));
    return operation == CUBLAS_OP_N ? Matrix(first, type, rows, columns, leading)
                                    : Matrix(first, type, rows, columns, 1, leading);
  }
};

struct Gemm {
  int m, n, k, count;
  Operand a, b, c;
  cublasComputeType_t compute;

  void check(cublasHandle_t handle) const {
    require(m > 0 && n > 0 && k > 0 && count > 0 && count <= 65535, "the sizes are in range");
    a.check(m, k);
    b.check(k, n);
    c.check(m, n);
    require(count == 1 || c.stride >= 1LL * c.leading * n, "the results do not overlap");
    require(a.type == c.type && b.type == c.type, "the types are equal");
    const bool is_double = c.type == CUDA_R_64F || c.type == CUDA_C_64F;
    const bool is_half = size_of(c.type) == 2;
    require(compute == (is_double ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F) ||
                (compute == CUBLAS_COMPUTE_32F_FAST_TF32 && !is_double && !is_half),
            "the compute type goes with the type");
    require(!is_half || (handle->mode & CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION) != 0,
            "16-bit floats are summed in 32 bits, as the double does");
  }

  void run(int which, Number alpha, Number beta) const {
    Matrix left = a.matrix(which, m, k);
    Matrix right = b.matrix(which, k, n);
    Matrix result = c.matrix(which, m, n);
    const bool is_tf32 = compute == CUBLAS_COMPUTE_32F_FAST_TF32;
    for (int j = 0; j < n; ++j) {
      for (int i = 0; i < m; ++i) {
        Number sum = 0;
        for (int l = 0; l < k; ++l) {
          sum += is_tf32 ? as_tf32(left(i, l)) * as_tf32(right(l, j)) : left(i, l) * right(l, j);
        }
        result(i, j) = alpha * sum + (beta == 0.0 ? 0 : beta * result(i, j));
      }
    }
    result.store();
  }
};

cublasStatus_t multiply(const char* name, cublasHandle_t handle, const Gemm& gemm,
                        const void* alpha, const void* beta) {
  if (gemm.c.type == CUDA_R_16BF && architecture() < 80) {
    return CUBLAS_STATUS_NOT_SUPPORTED;
  }
  return blas_call(name, [&] {
    gemm.check(handle);
    const cudaDataType scale = size_of(gemm.c.type) == 2 ? CUDA_R_32F : gemm.c.type;
    handle->submit([gemm, first = load(alpha, scale), second = load(beta, scale)] {
      for (int which = 0; which < gemm.count; ++which) {
        gemm.run(which, first, second);
      }
    });
  });
}

template <cudaDataType type, class T>
cublasStatus_t factor_batch(const char* name, cublasHandle_t handle, int n, T* const* matrices,
                            int leading, int* pivots, int* info, int count) {
  return blas_call(name, [&] {
    require(n > 0 && leading >= n && count > 0 && count <= 65535, "the sizes are in range");
    handle->submit([=] {
      for (int which = 0; which < count; ++which) {
        Matrix a(resolve_array(matrices, count)[which], type, n, n, leading);
        std::vector<std::int64_t> found;
        resolve_array(info, count)[which] = factor_lu(a, found);
        std::ranges::copy(found, resolve_array(pivots + (1L * which * n), n));
      }
    });
  });
}

template <cudaDataType type, class T>
cublasStatus_t solve_batch(const char* name, cublasHandle_t handle, cublasOperation_t operation,
                           int n, int columns, const T* const* matrices, int a_leading,
                           const int* pivots, T* const* sides, int b_leading, int* info,
                           int count) {
  return blas_call(name, [&] {
    require(operation == CUBLAS_OP_N, "the double has the operation");
    require(n > 0 && columns > 0 && a_leading >= n && b_leading >= n, "the sizes are in range");
    *info = 0;  // This one is on the host.
    handle->submit([=] {
      for (int which = 0; which < count; ++which) {
        Matrix a(resolve_array(matrices, count)[which], type, n, n, a_leading);
        Matrix b(resolve_array(sides, count)[which], type, n, columns, b_leading);
        const int* own = resolve_array(pivots + (1L * which * n), n);
        solve_lu(a, {own, own + n}, b);
      }
    });
  });
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses)

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  return blas_call(__func__, [&] { *handle = new cublasContext; });
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  return destroy<cublasStatus_t>(__func__, handle);
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  return blas_call(__func__, [&] { handle->stream = stream; });
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  return blas_call(__func__, [&] { handle->mode = mode; });
}

cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t a_operation,
                            cublasOperation_t b_operation, int m, int n, int k, const void* alpha,
                            const void* a, cudaDataType a_type, int a_leading, const void* b,
                            cudaDataType b_type, int b_leading, const void* beta, void* c,
                            cudaDataType c_type, int c_leading, cublasComputeType_t compute,
                            cublasGemmAlgo_t /*algorithm*/) {
  const Operand left{a, a_type, a_leading, 0, a_operation};
  const Operand right{b, b_type, b_leading, 0, b_operation};
  return multiply(__func__, handle, {m, n, k, 1, left, right, {c, c_type, c_leading, 0}, compute},
                  alpha, beta);
}

cublasStatus_t cublasGemmStridedBatchedEx(
    cublasHandle_t handle, cublasOperation_t a_operation, cublasOperation_t b_operation, int m,
    int n, int k, const void* alpha, const void* a, cudaDataType a_type, int a_leading,
    long long a_stride, const void* b, cudaDataType b_type, int b_leading, long long b_stride,
    const void* beta, void* c, cudaDataType c_type, int c_leading, long long c_stride, int count,
    cublasComputeType_t compute, cublasGemmAlgo_t /*algorithm*/) {
  const Operand left{a, a_type, a_leading, a_stride, a_operation};
  const Operand right{b, b_type, b_leading, b_stride, b_operation};
  const Operand result{c, c_type, c_leading, c_stride};
  return multiply(__func__, handle, {m, n, k, count, left, right, result, compute}, alpha, beta);
}

#define BATCHED_LU(letter, T, type)                                                               \
  cublasStatus_t cublas##letter##getrfBatched(cublasHandle_t handle, int n, T* const a[],         \
                                              int leading, int* pivots, int* info, int count) {   \
    return factor_batch<type>(__func__, handle, n, a, leading, pivots, info, count);              \
  }                                                                                               \
  cublasStatus_t cublas##letter##getrsBatched(                                                    \
      cublasHandle_t handle, cublasOperation_t operation, int n, int columns, const T* const a[], \
      int a_leading, const int* pivots, T* const b[], int b_leading, int* info, int count) {      \
    return solve_batch<type>(__func__, handle, operation, n, columns, a, a_leading, pivots, b,    \
                             b_leading, info, count);                                             \
  }

BATCHED_LU(S, float, CUDA_R_32F)
BATCHED_LU(D, double, CUDA_R_64F)
BATCHED_LU(C, cuComplex, CUDA_C_32F)
BATCHED_LU(Z, cuDoubleComplex, CUDA_C_64F)

// NOLINTEND(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses)
