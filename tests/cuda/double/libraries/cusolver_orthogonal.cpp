// The double of cuSOLVER's QR, eigenvalues and singular values.
#include <cmath>
#include <cstdlib>
#include <limits>

#include "libraries/lapack.hpp"

using namespace cuda_double;

namespace {

using Size = std::int64_t;

cudaDataType real_type(cudaDataType type) {
  return type == CUDA_R_32F || type == CUDA_C_32F ? CUDA_R_32F : CUDA_R_64F;
}

Argument vector_of(const void* pointer, cudaDataType type, Size length) {
  return {pointer, type, length, 1, length};
}

void require_finite(const Argument& a) {
  Matrix values = a.matrix();
  for (Size n = 0; n < a.rows * a.columns; ++n) {
    require(std::isfinite(std::abs(values(n % a.rows, n / a.rows))),
            "a routine is given only finite numbers");
  }
}

void destroy_contents(const Argument& a) {
  Matrix values = a.matrix();
  values.fill_with_garbage();
  values.store();
}

/// With CUDA_DOUBLE_DIVERGE set, nothing converges.
void report(int* info, int found) {
  *resolve_array(info, 1) = std::getenv("CUDA_DOUBLE_DIVERGE") != nullptr ? 2 : found;
}

template <cudaDataType type>
cusolverStatus_t form_q(const char* name, cusolverDnHandle_t handle, const Argument& q, Size count,
                        const void* weights, void* work, int length, int* info) {
  return solver_call(name, [&] {
    q.check(type);
    require(q.rows >= q.columns && q.columns >= count && count > 0, "m >= n >= k");
    require(length >= 7 * q.columns, "the workspace is as long as was asked for");
    handle->submit([=] {
      use_workspace(work, length * size_of(type));
      require_finite(q);
      *resolve_array(info, 1) =
          lapack(q, is_complex(type) ? "ungqr" : "orgqr", q.rows, q.columns, count,
                 Borrowed(q).data(), q.leading, Borrowed(vector_of(weights, type, count)).data());
    });
  });
}

cusolverStatus_t hermitian(const char* name, cusolverDnHandle_t handle, cusolverEigMode_t job,
                           cublasFillMode_t fill, const Argument& first, const Argument& values,
                           cudaDataType compute, const Workspace& workspace, int* info,
                           Size count) {
  return solver_call(name, [&] {
    const Size n = first.rows;
    first.check(compute);
    require(values.type == real_type(first.type), "the values are real, of the same precision");
    // The first limit is not in the manual, but its users have met it.
    require(count > 0 && count < 32000 && n * n * count <= std::numeric_limits<int>::max(),
            "the batch is in range");
    handle->submit([=] {
      workspace.use_for(first);
      for (Size which = 0; which < count; ++which) {
        Argument a = first;
        Argument w = values;
        a.pointer = static_cast<const char*>(a.pointer) + (which * n * a.leading * size_of(a.type));
        w.pointer = static_cast<const char*>(w.pointer) + (which * n * size_of(w.type));
        require_finite(a);
        const bool wants_vectors = job == CUSOLVER_EIG_MODE_VECTOR;
        report(info + which,
               lapack<true>(a, is_complex(a.type) ? "heev" : "syev", wants_vectors ? 'V' : 'N',
                            fill == CUBLAS_FILL_MODE_LOWER ? 'L' : 'U', n, Borrowed(a).data(),
                            a.leading, Borrowed(w).data()));
        if (!wants_vectors) {
          destroy_contents(a);
        }
      }
    });
  });
}

int eigenvalues(const Argument& a, const Argument& w, char job, const Argument& v) {
  const Size n = a.rows;
  void* const none = nullptr;
  if (is_complex(a.type)) {
    return lapack<true>(a, "geev", 'N', job, n, Borrowed(a).data(), a.leading, Borrowed(w).data(),
                        none, n, Borrowed(v).data(), v.leading);
  }
  const Size size = size_of(a.type);
  std::vector<std::byte> real(n * size);
  std::vector<std::byte> imaginary(n * size);
  const int info = lapack(a, "geev", 'N', job, n, Borrowed(a).data(), a.leading, real.data(),
                          imaginary.data(), none, n, Borrowed(v).data(), v.leading);
  Matrix values = w.matrix();
  for (Size i = 0; i < n; ++i) {
    values(i, 0) = {load(&real[i * size], a.type).real(),
                    load(&imaginary[i * size], a.type).real()};
  }
  values.store();
  return info;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses,readability-named-parameter)

cusolverStatus_t cusolverDnXgeqrf_bufferSize(cusolverDnHandle_t, cusolverDnParams_t, Size m, Size n,
                                             cudaDataType type, const void* a, Size leading,
                                             cudaDataType, const void*, cudaDataType compute,
                                             std::size_t* device_bytes, std::size_t* host_bytes) {
  return measure(__func__, {a, type, m, n, leading}, compute, device_bytes, host_bytes);
}

cusolverStatus_t cusolverDnXgeqrf(cusolverDnHandle_t handle, cusolverDnParams_t, Size m, Size n,
                                  cudaDataType type, void* a, Size leading,
                                  cudaDataType weight_type, void* weights, cudaDataType compute,
                                  void* on_device, std::size_t device_bytes, void* on_host,
                                  std::size_t host_bytes, int* info) {
  return solver_call(__func__, [&] {
    const Argument matrix{a, type, m, n, leading};
    const Argument tau = vector_of(weights, weight_type, std::min(m, n));
    matrix.check(compute);
    tau.check(compute);
    handle->submit([=] {
      Workspace{on_device, device_bytes, on_host, host_bytes}.use_for(matrix);
      *resolve_array(info, 1) =
          lapack(matrix, "geqrf", m, n, Borrowed(matrix).data(), leading, Borrowed(tau).data());
    });
  });
}

#define FORM_Q(name, T, type)                                                                   \
  cusolverStatus_t cusolverDn##name##_bufferSize(cusolverDnHandle_t, int, int n, int, const T*, \
                                                 int, const T*, int* length) {                  \
    return solver_call(__func__, [&] { *length = 7 * n; });                                     \
  }                                                                                             \
  cusolverStatus_t cusolverDn##name(cusolverDnHandle_t handle, int m, int n, int k, T* a,       \
                                    int leading, const T* weights, T* work, int length,         \
                                    int* info) {                                                \
    return form_q<type>(__func__, handle, {a, type, m, n, leading}, k, weights, work, length,   \
                        info);                                                                  \
  }

FORM_Q(Sorgqr, float, CUDA_R_32F)
FORM_Q(Dorgqr, double, CUDA_R_64F)
FORM_Q(Cungqr, cuComplex, CUDA_C_32F)
FORM_Q(Zungqr, cuDoubleComplex, CUDA_C_64F)

cusolverStatus_t cusolverDnXsyevd_bufferSize(cusolverDnHandle_t, cusolverDnParams_t,
                                             cusolverEigMode_t, cublasFillMode_t, Size n,
                                             cudaDataType type, const void* a, Size leading,
                                             cudaDataType, const void*, cudaDataType compute,
                                             std::size_t* device_bytes, std::size_t* host_bytes) {
  return measure(__func__, {a, type, n, n, leading}, compute, device_bytes, host_bytes);
}

cusolverStatus_t cusolverDnXsyevd(cusolverDnHandle_t handle, cusolverDnParams_t,
                                  cusolverEigMode_t job, cublasFillMode_t fill, Size n,
                                  cudaDataType type, void* a, Size leading, cudaDataType w_type,
                                  void* w, cudaDataType compute, void* on_device,
                                  std::size_t device_bytes, void* on_host, std::size_t host_bytes,
                                  int* info) {
  return hermitian(__func__, handle, job, fill, {a, type, n, n, leading}, vector_of(w, w_type, n),
                   compute, {on_device, device_bytes, on_host, host_bytes}, info, 1);
}

cusolverStatus_t cusolverDnXsyevBatched_bufferSize(cusolverDnHandle_t, cusolverDnParams_t,
                                                   cusolverEigMode_t, cublasFillMode_t, Size n,
                                                   cudaDataType type, const void* a, Size leading,
                                                   cudaDataType, const void*, cudaDataType compute,
                                                   std::size_t* device_bytes,
                                                   std::size_t* host_bytes, Size) {
  return measure(__func__, {a, type, n, n, leading}, compute, device_bytes, host_bytes);
}

cusolverStatus_t cusolverDnXsyevBatched(cusolverDnHandle_t handle, cusolverDnParams_t,
                                        cusolverEigMode_t job, cublasFillMode_t fill, Size n,
                                        cudaDataType type, void* a, Size leading,
                                        cudaDataType w_type, void* w, cudaDataType compute,
                                        void* on_device, std::size_t device_bytes, void* on_host,
                                        std::size_t host_bytes, int* info, Size count) {
  return hermitian(__func__, handle, job, fill, {a, type, n, n, leading}, vector_of(w, w_type, n),
                   compute, {on_device, device_bytes, on_host, host_bytes}, info, count);
}

cusolverStatus_t cusolverDnXgeev_bufferSize(cusolverDnHandle_t, cusolverDnParams_t,
                                            cusolverEigMode_t, cusolverEigMode_t, Size n,
                                            cudaDataType type, const void* a, Size leading,
                                            cudaDataType, const void*, cudaDataType, const void*,
                                            Size, cudaDataType, const void*, Size,
                                            cudaDataType compute, std::size_t* device_bytes,
                                            std::size_t* host_bytes) {
  return measure(__func__, {a, type, n, n, leading}, compute, device_bytes, host_bytes);
}

cusolverStatus_t cusolverDnXgeev(cusolverDnHandle_t handle, cusolverDnParams_t,
                                 cusolverEigMode_t left_job, cusolverEigMode_t job, Size n,
                                 cudaDataType type, void* a, Size leading, cudaDataType w_type,
                                 void* w, cudaDataType left_type, void*, Size left_leading,
                                 cudaDataType v_type, void* v, Size v_leading, cudaDataType compute,
                                 void* on_device, std::size_t device_bytes, void* on_host,
                                 std::size_t host_bytes, int* info) {
  return solver_call(__func__, [&] {
    const Argument matrix{a, type, n, n, leading};
    const Argument vectors{v, v_type, n, n, v_leading};
    matrix.check(compute);
    vectors.check(compute);
    require(left_job == CUSOLVER_EIG_MODE_NOVECTOR && left_type == type && left_leading > 0,
            "no left vectors are asked for");
    require(is_complex(w_type) && real_type(w_type) == real_type(type),
            "the values are complex, as the double needs, and of the same precision");
    handle->submit([=] {
      Workspace{on_device, device_bytes, on_host, host_bytes}.use_for(matrix);
      require_finite(matrix);
      report(info, eigenvalues(matrix, vector_of(w, w_type, n),
                               job == CUSOLVER_EIG_MODE_VECTOR ? 'V' : 'N', vectors));
      destroy_contents(matrix);
    });
  });
}

cusolverStatus_t cusolverDnXgesvd_bufferSize(cusolverDnHandle_t, cusolverDnParams_t, signed char,
                                             signed char, Size m, Size n, cudaDataType type,
                                             const void* a, Size leading, cudaDataType, const void*,
                                             cudaDataType, const void*, Size, cudaDataType,
                                             const void*, Size, cudaDataType compute,
                                             std::size_t* device_bytes, std::size_t* host_bytes) {
  return measure(__func__, {a, type, m, n, leading}, compute, device_bytes, host_bytes);
}

cusolverStatus_t cusolverDnXgesvd(cusolverDnHandle_t handle, cusolverDnParams_t, signed char u_job,
                                  signed char vh_job, Size m, Size n, cudaDataType type, void* a,
                                  Size leading, cudaDataType s_type, void* s, cudaDataType u_type,
                                  void* u, Size u_leading, cudaDataType vh_type, void* vh,
                                  Size vh_leading, cudaDataType compute, void* on_device,
                                  std::size_t device_bytes, void* on_host, std::size_t host_bytes,
                                  int* info) {
  return solver_call(__func__, [&] {
    const Argument matrix{a, type, m, n, leading};
    const Argument left{u, u_type, m, u_job == 'A' ? m : n, u_leading};
    const Argument right{vh, vh_type, n, n, vh_leading};
    for (const Argument& each : {matrix, left, right}) {
      each.check(compute);
    }
    require(m >= n, "the matrix is not wide");
    require(s_type == real_type(type), "the values are real, of the same precision");
    handle->submit([=] {
      Workspace{on_device, device_bytes, on_host, host_bytes}.use_for(matrix);
      require_finite(matrix);
      report(info,
             lapack<true>(matrix, "gesvd", u_job, vh_job, m, n, Borrowed(matrix).data(), leading,
                          Borrowed(vector_of(s, s_type, n)).data(), Borrowed(left).data(),
                          u_leading, Borrowed(right).data(), vh_leading));
      destroy_contents(matrix);
    });
  });
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name,bugprone-macro-parentheses,readability-named-parameter)
