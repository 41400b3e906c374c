#include "libraries/blas.hpp"

#include <cublas_v2.h>

#include <array>

namespace tenon::cuda {
namespace {

template <class T>
using FactorBatch = cublasStatus_t (*)(cublasHandle_t, int, T* const*, int, int*, int*, int);
template <class T>
using SolveBatch = cublasStatus_t (*)(cublasHandle_t, cublasOperation_t, int, int, const T* const*,
                                      int, const int*, T* const*, int, int*, int);

// The header overloads these two for C++.
using GemmEx = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                              const void*, const void*, cudaDataType, int, const void*,
                              cudaDataType, int, const void*, void*, cudaDataType, int,
                              cublasComputeType_t, cublasGemmAlgo_t);
using StridedGemmEx = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int,
                                     int, const void*, const void*, cudaDataType, int, long long,
                                     const void*, cudaDataType, int, long long, const void*, void*,
                                     cudaDataType, int, long long, int, cublasComputeType_t,
                                     cublasGemmAlgo_t);
static_assert(requires {
  static_cast<GemmEx*>(cublasGemmEx);
  static_cast<StridedGemmEx*>(cublasGemmStridedBatchedEx);
});

cublasOperation_t operation(const Gemm::Matrix& matrix) {
  return matrix.is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
}

cublasComputeType_t compute_type(const Gemm& gemm) {
  if (part_dtype(gemm.dtype) == float64) {
    return CUBLAS_COMPUTE_64F;
  }
  return gemm.allows_tf32 && !is_half(gemm.dtype) ? CUBLAS_COMPUTE_32F_FAST_TF32
                                                  : CUBLAS_COMPUTE_32F;
}

}  // namespace

struct Blas::State {
  void check(cublasStatus_t status, const char* function) const {
    if (status != CUBLAS_STATUS_SUCCESS) {
      library_failed(stream, function, status, status == CUBLAS_STATUS_ALLOC_FAILED);
    }
  }

  /// Calls `body` with the dtype's getrfBatched and getrsBatched.
  template <class Body>
  cublasStatus_t with_batch_functions(DType dtype, const Body& body) const {
    if (is_complex(dtype)) {
      return dtype == complex64 ? body(cublasCgetrfBatched, cublasCgetrsBatched)
                                : body(cublasZgetrfBatched, cublasZgetrsBatched);
    }
    return dtype == float32 ? body(cublasSgetrfBatched, cublasSgetrsBatched)
                            : body(cublasDgetrfBatched, cublasDgetrsBatched);
  }

  Library library;
  const Stream& stream;
  TENON_CUDA_FUNCTION(cublasCreate);
  TENON_CUDA_FUNCTION(cublasDestroy);
  TENON_CUDA_FUNCTION(cublasSetStream);
  TENON_CUDA_FUNCTION(cublasSetMathMode);
  TENON_CUDA_FUNCTION(cublasSgetrfBatched);
  TENON_CUDA_FUNCTION(cublasDgetrfBatched);
  TENON_CUDA_FUNCTION(cublasCgetrfBatched);
  TENON_CUDA_FUNCTION(cublasZgetrfBatched);
  TENON_CUDA_FUNCTION(cublasSgetrsBatched);
  TENON_CUDA_FUNCTION(cublasDgetrsBatched);
  TENON_CUDA_FUNCTION(cublasCgetrsBatched);
  TENON_CUDA_FUNCTION(cublasZgetrsBatched);
  GemmEx* gemm = reinterpret_cast<GemmEx*>(library.find("cublasGemmEx"));
  StridedGemmEx* strided_gemm =
      reinterpret_cast<StridedGemmEx*>(library.find("cublasGemmStridedBatchedEx"));
  std::unique_ptr<cublasContext, decltype(cublasDestroy)> handle{nullptr, cublasDestroy};
};

Location Blas::locate() { return {"cuBLAS", "cublas", CUBLAS_VER_MAJOR}; }

Blas::Blas(const Location& location, const Stream& stream)
    : state_(new State{Library(location.file), stream}) {
  cublasHandle_t handle = nullptr;
  const cublasStatus_t status = state_->cublasCreate(&handle);
  // Without memory for its workspace it may also say that it is not initialised.
  state_->check(status == CUBLAS_STATUS_NOT_INITIALIZED ? CUBLAS_STATUS_ALLOC_FAILED : status,
                "cublasCreate");
  state_->handle.reset(handle);
  state_->check(state_->cublasSetStream(handle, stream.get()), "cublasSetStream");
  // By default, the parts of a split sum of 16-bit floats may be added in 16 bits.
  state_->check(state_->cublasSetMathMode(handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION),
                "cublasSetMathMode");
}

Blas::~Blas() = default;

bool Blas::multiply(const Gemm& gemm) const {
  // The factors have the type that is computed in. A real one is the start of the complex one.
  alignas(16) static constexpr std::array<double, 2> wide_one{1, 0};
  alignas(16) static constexpr std::array<float, 2> narrow_one{1, 0};
  alignas(16) static constexpr std::array<double, 2> zero{};
  const cublasComputeType_t compute = compute_type(gemm);
  const void* one =
      compute == CUBLAS_COMPUTE_64F ? static_cast<const void*>(wide_one.data()) : narrow_one.data();
  const cudaDataType type = data_type(gemm.dtype);
  const auto& [dtype, m, n, k, a, b, c, count, allows_tf32] = gemm;
  cublasHandle_t handle = state_->handle.get();
  const cublasStatus_t status =
      count == 1 ? state_->gemm(handle, operation(a), operation(b), m, n, k, one, a.first, type,
                                a.leading, b.first, type, b.leading, zero.data(), c.first, type,
                                c.leading, compute, CUBLAS_GEMM_DEFAULT)
                 : state_->strided_gemm(handle, operation(a), operation(b), m, n, k, one, a.first,
                                        type, a.leading, a.batch_stride, b.first, type, b.leading,
                                        b.batch_stride, zero.data(), c.first, type, c.leading,
                                        c.batch_stride, count, compute, CUBLAS_GEMM_DEFAULT);
  if (status == CUBLAS_STATUS_NOT_SUPPORTED || status == CUBLAS_STATUS_ARCH_MISMATCH) {
    return false;
  }
  state_->check(status, count == 1 ? "cublasGemmEx" : "cublasGemmStridedBatchedEx");
  return true;
}

void Blas::factor_batch(const Factors& batch) const {
  const auto n = static_cast<int>(batch.order);
  const auto call = [&]<class T>(FactorBatch<T> factor, SolveBatch<T> /*solve*/) {
    return factor(state_->handle.get(), n, static_cast<T* const*>(batch.matrices), n,
                  static_cast<int*>(batch.pivots), static_cast<int*>(batch.info), batch.count);
  };
  state_->check(state_->with_batch_functions(batch.dtype, call), "cuBLAS's getrfBatched");
}

void Blas::solve_batch(const Factors& batch, void* sides, int columns) const {
  const auto n = static_cast<int>(batch.order);
  int wrong_argument = 0;  // Unlike the other, this `info` is on the host.
  const auto call = [&]<class T>(FactorBatch<T> /*factor*/, SolveBatch<T> solve) {
    return solve(state_->handle.get(), CUBLAS_OP_N, n, columns,
                 static_cast<const T* const*>(batch.matrices), n, static_cast<int*>(batch.pivots),
                 static_cast<T* const*>(sides), n, &wrong_argument, batch.count);
  };
  state_->check(state_->with_batch_functions(batch.dtype, call), "cuBLAS's getrsBatched");
}

}  // namespace tenon::cuda
