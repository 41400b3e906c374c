// LU and QR. Ties and signs are left open, so it is the product of the factors that is compared.
#include <algorithm>
#include <cmath>
#include <tenon/decompositions.hpp>

#include "cases/factorings/sample.hpp"

namespace tenon::check {
namespace {

Matrix lower_factor(const Matrix& lu) {
  Matrix lower = identity_matrix(lu.rows);
  for (std::int64_t row = 0; row < lu.rows; ++row) {
    for (std::int64_t column = 0; column < row; ++column) {
      lower(row, column) = lu(row, column);
      // A complex pivot may be chosen by the sum of its parts' magnitudes.
      Sample::demand(std::abs(lu(row, column)) < (lu(row, column).imag() == 0 ? 1.001 : 1.42),
                     "an element of L is too large for partial pivoting");
    }
  }
  return lower;
}

std::vector<Matrix> judge_lu(const Sample& sample, const Tensor& a) {
  const LuResult result = lu_factor(a);
  const std::vector<std::int32_t> pivots = result.pivots.to_vec<std::int32_t>();
  const std::int64_t n = sample.rows;
  std::vector<Matrix> products;
  for (const Matrix& lu : read_matrices(result.lu)) {
    const std::int32_t* own = &pivots[products.size() * n];
    Matrix& product = products.emplace_back(lower_factor(lu) * lu.upper());
    for (std::int64_t row = n - 1; row >= 0; --row) {
      Sample::demand(own[row] >= row && own[row] < n, "a pivot is not among the remaining rows");
      product.swap_rows(row, own[row]);
    }
  }
  return products;
}

std::vector<Matrix> read_triangles(const Tensor& r) {
  std::vector<Matrix> triangles = read_matrices(r);
  for (const Matrix& triangle : triangles) {
    Sample::demand(gap_between(triangle, triangle.upper()) == 0, "r is not upper triangular");
    for (std::int64_t i = 0; i < std::min(triangle.rows, triangle.columns); ++i) {
      Sample::demand(triangle(i, i).imag() == 0, "r's diagonal is not real");
    }
  }
  return triangles;
}

template <QrMode mode>
std::vector<Matrix> judge_qr(const Sample& sample, const Tensor& a) {
  const QrResult result = qr(a, mode);
  const std::vector<Matrix> triangles = read_triangles(result.r);
  std::vector<Matrix> products;
  for (const Matrix& q : read_matrices(result.q)) {
    sample.demand_orthonormal(q, "q's columns");
    products.push_back(q * triangles[products.size()]);
  }
  return products;
}

/// r^H r is a^H a, whatever q would have been.
std::vector<Matrix> judge_r(const Sample& /*sample*/, const Tensor& a) {
  std::vector<Matrix> products = read_triangles(qr(a, QrMode::r).r);
  for (Matrix& r : products) {
    r = r.adjoint() * r;
  }
  return products;
}

Matrix with_zero_column(Random& random, Matrix a) {
  const std::int64_t column = random.below(a.columns);
  for (std::int64_t row = 0; row < a.rows; ++row) {
    a(row, column) = 0;
  }
  return a;
}

}  // namespace

void triangular_cases(Random& random, const Sink& sink, DType dtype) {
  for (const Form& form : draw_forms(random, dtype)) {
    const Sample sample(random, form, [&] { return draw_general(random, form); });
    sink(sample.judged("qr reduced", judge_qr<QrMode::reduced>, dtype));
    sink(sample.judged("qr for r alone", judge_r, dtype, 2));
    if (form.rows != form.columns) {
      sink(sample.judged("qr complete", judge_qr<QrMode::complete>, dtype));
      continue;
    }
    sink(sample.judged("lu multiplied out", judge_lu, dtype));
    const Sample singular(random, form,
                          [&] { return with_zero_column(random, draw_general(random, form)); });
    sink(singular.judged("lu with a pivot of 0", judge_lu, dtype));
  }
  // Too large for a GPU's shared memory, and for one block of LAPACK's.
  const Form large{dtype, {}, 73, 73, Spectrum::distinct};
  const Sample sample(random, large,
                      [&] { return with_zero_column(random, draw_general(random, large)); });
  sink(sample.judged("lu with a pivot of 0", judge_lu, dtype));
}

}  // namespace tenon::check
