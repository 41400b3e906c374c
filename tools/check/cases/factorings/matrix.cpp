#include "cases/factorings/matrix.hpp"

#include <algorithm>
#include <cmath>

namespace tenon::check {
namespace {

std::vector<Matrix> read_in_pieces(const Tensor& x, std::int64_t rows) {
  const std::vector<Number> all = x.to_vec<Number>();
  const std::int64_t columns = x.shape().back();
  std::vector<Matrix> matrices;
  for (std::int64_t first = 0; first < std::ssize(all); first += rows * columns) {
    std::copy_n(&all[first], rows * columns, matrices.emplace_back(rows, columns).elements.data());
  }
  return matrices;
}

}  // namespace

Matrix Matrix::adjoint() const {
  Matrix result(columns, rows);
  for (std::int64_t i = 0; i < rows; ++i) {
    for (std::int64_t j = 0; j < columns; ++j) {
      result(j, i) = std::conj((*this)(i, j));
    }
  }
  return result;
}

Matrix Matrix::upper() const {
  Matrix result = *this;
  for (std::int64_t row = 0; row < rows; ++row) {
    std::fill_n(&result(row, 0), std::min(row, columns), Number());
  }
  return result;
}

void Matrix::swap_rows(std::int64_t row, std::int64_t other) {
  for (std::int64_t column = 0; column < columns; ++column) {
    std::swap((*this)(row, column), (*this)(other, column));
  }
}

Matrix operator*(const Matrix& a, const Matrix& b) {
  Matrix product(a.rows, b.columns);
  for (std::int64_t row = 0; row < a.rows; ++row) {
    for (std::int64_t k = 0; k < a.columns; ++k) {
      const Number factor = a(row, k);
      for (std::int64_t column = 0; column < b.columns; ++column) {
        product(row, column) += factor * b(k, column);
      }
    }
  }
  return product;
}

Matrix identity_matrix(std::int64_t order) {
  Matrix ones(1, order);
  std::ranges::fill(ones.elements, 1.0);
  return diagonal_matrix(order, order, ones);
}

Matrix diagonal_matrix(std::int64_t rows, std::int64_t columns, const Matrix& values) {
  Matrix result(rows, columns);
  for (std::int64_t i = 0; i < values.columns; ++i) {
    result(i, i) = values(0, i);
  }
  return result;
}

double gap_between(const Matrix& a, const Matrix& b) {
  double largest = 0;
  for (std::size_t i = 0; i < a.elements.size(); ++i) {
    const double square = std::norm(a.elements[i] - b.elements[i]);
    largest = std::isnan(square) || square > largest ? square : largest;
  }
  return std::sqrt(largest);
}

std::vector<Matrix> read_matrices(const Tensor& x) {
  return read_in_pieces(x, x.shape()[x.rank() - 2]);
}

std::vector<Matrix> read_vectors(const Tensor& x) { return read_in_pieces(x, 1); }

}  // namespace tenon::check
