// Device memory of any float or complex type, as complex doubles for plain loops.
#pragma once

#include <library_types.h>

#include <complex>
#include <cstdint>
#include <vector>

#include "machine.hpp"

namespace cuda_double {

using Number = std::complex<double>;

std::int64_t size_of(cudaDataType type);
bool is_complex(cudaDataType type);
Number load(const void* address, cudaDataType type);

/// Columns of numbers in device memory, for work that is running.
class Matrix {
 public:
  /// `leading` is the distance between columns, and `step` that within one.
  Matrix(const void* pointer, cudaDataType type, std::int64_t row_count, std::int64_t column_count,
         std::int64_t leading, std::int64_t step = 1);

  Number& operator()(std::int64_t row, std::int64_t column) {
    return values_[(column * rows) + row];
  }
  void fill_with_garbage();
  /// Stores the values, which until then are a copy.
  void store();

  const std::int64_t rows;
  const std::int64_t columns;

 private:
  [[nodiscard]] std::byte* address(std::int64_t row, std::int64_t column) const;

  cudaDataType type_;
  std::int64_t leading_;
  std::int64_t step_;
  std::byte* first_;
  std::vector<Number> values_;
};

template <class T>
T* resolve_array(const T* pointer, std::int64_t count) {
  const std::size_t bytes = count * sizeof(T);  // NOLINT(bugprone-sizeof-expression)
  return reinterpret_cast<T*>(resolve(static_cast<const void*>(pointer), bytes, alignof(T)));
}

/// Fills a workspace with garbage, which also requires that it is there.
void use_workspace(void* pointer, std::size_t bytes);

/// LAPACK's getrf and getrs. Pivots count from 1, and the first returns `info`.
int factor_lu(Matrix& a, std::vector<std::int64_t>& pivots);
void solve_lu(Matrix& a, const std::vector<std::int64_t>& pivots, Matrix& b);

/// A library's handle, whose work goes to the default stream unless it is told another.
struct Handle : Resource {
  Handle();
  ~Handle();

  void submit(std::function<void()> work) const {
    require_current();
    enqueue(stream, std::move(work));
  }

  CUstream stream = nullptr;
};

}  // namespace cuda_double
