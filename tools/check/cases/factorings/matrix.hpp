// Plain matrices, in which a decomposition is judged without the help of any backend.
#pragma once

#include <complex>
#include <cstdint>
#include <tenon/tensor.hpp>
#include <vector>

namespace tenon::check {

using Number = std::complex<double>;

struct Matrix {
  /// Of zeros.
  Matrix(std::int64_t row_count, std::int64_t column_count)
      : rows(row_count), columns(column_count), elements(rows * columns) {}

  Number& operator()(std::int64_t row, std::int64_t column) {
    return elements[(row * columns) + column];
  }
  Number operator()(std::int64_t row, std::int64_t column) const {
    return elements[(row * columns) + column];
  }

  [[nodiscard]] Matrix adjoint() const;
  /// With zeros below the diagonal.
  [[nodiscard]] Matrix upper() const;
  void swap_rows(std::int64_t row, std::int64_t other);

  std::int64_t rows;
  std::int64_t columns;
  std::vector<Number> elements;  ///< Row by row.
};

Matrix operator*(const Matrix& a, const Matrix& b);

Matrix identity_matrix(std::int64_t order);
/// With the elements of `values` on the diagonal.
Matrix diagonal_matrix(std::int64_t rows, std::int64_t columns, const Matrix& values);

/// The largest difference between two elements, or NaN if there is one.
double gap_between(const Matrix& a, const Matrix& b);

/// The matrices of a tensor's last two axes.
std::vector<Matrix> read_matrices(const Tensor& x);
/// The vectors of its last axis, each as one row.
std::vector<Matrix> read_vectors(const Tensor& x);

}  // namespace tenon::check
