// Eigenvalues and singular values are compared. Their vectors are judged by what they must satisfy.
#include <algorithm>
#include <cmath>
#include <limits>
#include <tenon/decompositions.hpp>

#include "cases/factorings/sample.hpp"

namespace tenon::check {
namespace {

Matrix similar_to(Random& random, DType dtype, const Matrix& a) {
  const Matrix unitary = draw_unitary(random, dtype, a.rows);
  return unitary * a * unitary.adjoint();
}

void demand_eigenvectors(const Sample& sample, std::size_t which, const Matrix& w,
                         const Matrix& v) {
  sample.demand_close(sample.matrices[which] * v, v * diagonal_matrix(v.rows, v.rows, w),
                      sample.norm, "a v is not v diag(w)");
}

// ---- eigh ----

std::vector<Matrix> judge_eigh(const Sample& sample, const Tensor& a) {
  const EigResult result = eigh(a);
  std::vector<Matrix> values = read_vectors(result.eigenvalues);
  const std::vector<Matrix> vectors = read_matrices(result.eigenvectors);
  for (std::size_t which = 0; which < values.size(); ++which) {
    sample.demand_orthonormal(vectors[which], "v's columns");
    demand_eigenvectors(sample, which, values[which], vectors[which]);
  }
  return values;
}

/// With nonsense in the parts that are not to be read.
std::vector<Matrix> lower_triangles(const Sample& sample) {
  std::vector<Matrix> given = sample.matrices;
  for (Matrix& a : given) {
    for (std::int64_t row = 0; row < a.rows; ++row) {
      std::fill_n(&a(row, row) + 1, a.rows - row - 1, std::numeric_limits<double>::quiet_NaN());
      a(row, row).imag(sample.norm);
    }
  }
  return given;
}

void eigh_cases(Random& random, const Sink& sink, const Form& form) {
  const Sample sample(random, form, [&] {
    return similar_to(random, form.dtype,
                      diagonal_matrix(form.rows, form.rows, draw_spectrum(random, form)));
  });
  const auto values = [](const Sample&, const Tensor& a) { return read_vectors(eigvalsh(a)); };
  const DType real = part_dtype(form.dtype);
  sink(sample.judged("eigh with vectors", judge_eigh, real, 1, lower_triangles(sample)));
  sink(sample.judged("eigh without vectors", values, real, 1, lower_triangles(sample)));
  sink(sample.spoilt(random, "eigh", [](const Tensor& a) { return eigh(a).eigenvalues; }));
}

// ---- eig ----

/// Triangular, but for blocks of order 2 that each have a conjugate pair. Distinct values get a
/// coupling, which is so small beside their gaps that they stay well conditioned.
Matrix draw_schur_form(Random& random, const Form& form) {
  const std::int64_t n = form.rows;
  Matrix schur = diagonal_matrix(n, n, draw_spectrum(random, form));
  for (std::int64_t row = 0; row < n && form.spectrum == Spectrum::distinct; ++row) {
    for (std::int64_t column = row + 1; column < n; ++column) {
      schur(row, column) = random.between(-0.3, 0.3) / static_cast<double>(n);
    }
  }
  for (std::int64_t row = 1; row < n && form.spectrum != Spectrum::zero; row += 3) {
    schur(row, row) = schur(row - 1, row - 1);
    schur(row, row - 1) = 0.5;
    schur(row - 1, row) = is_complex(form.dtype) ? Number(-0.3, 0.4) : -0.5;
  }
  return schur;
}

/// Shifts that are read off its corner make no progress on it.
Matrix cyclic_shift(std::int64_t order) {
  Matrix shift(order, order);
  for (std::int64_t row = 0; row < order; ++row) {
    shift(row, (row + 1) % order) = 1;
  }
  return shift;
}

/// Their shadows on two lines, each sorted, as the two parts of a vector. The contract leaves the
/// order open, and no order of the values themselves is safe from near ties.
std::vector<Matrix> sorted_shadows(const Sample& sample, std::vector<Matrix> values) {
  for (Matrix& w : values) {
    std::vector<double> first;
    std::vector<double> second;
    for (const Number value : w.elements) {
      Sample::demand(std::isfinite(std::abs(value)), "an eigenvalue is not finite");
      Sample::demand(is_complex(sample.dtype) || std::ranges::count(w.elements, value) ==
                                                     std::ranges::count(w.elements, conj(value)),
                     "the eigenvalues of a real matrix are not in conjugate pairs");
      first.push_back(value.real());
      second.push_back((0.6 * value.real()) + (0.8 * value.imag()));
    }
    std::ranges::sort(first);
    std::ranges::sort(second);
    std::ranges::transform(first, second, w.elements.begin(),
                           [](double x, double y) { return Number(x, y); });
  }
  return values;
}

std::vector<Matrix> judge_eig(const Sample& sample, const Tensor& a) {
  const EigResult result = eig(a);
  const std::vector<Matrix> values = read_vectors(result.eigenvalues);
  const std::vector<Matrix> vectors = read_matrices(result.eigenvectors);
  for (std::size_t which = 0; which < values.size(); ++which) {
    const Matrix products = vectors[which].adjoint() * vectors[which];
    sample.demand_close(products.upper().adjoint().upper(), identity_matrix(sample.rows), 1,
                        "v's columns do not have length 1");
    demand_eigenvectors(sample, which, values[which], vectors[which]);
  }
  return sorted_shadows(sample, values);
}

void eig_cases(Random& random, const Sink& sink, const Sample& sample, const std::string& call) {
  const DType complex = part_dtype(sample.dtype) == float32 ? complex64 : complex128;
  const auto values = [](const Sample& own, const Tensor& a) {
    return sorted_shadows(own, read_vectors(eigvals(a)));
  };
  sink(sample.judged(call + " with vectors", judge_eig, complex));
  sink(sample.judged(call + " without vectors", values, complex));
  sink(sample.spoilt(random, call, [](const Tensor& a) { return eig(a).eigenvalues; }));
}

// ---- svd ----

template <bool is_full>
std::vector<Matrix> judge_svd(const Sample& sample, const Tensor& a) {
  const SvdResult result = svd(a, is_full);
  std::vector<Matrix> values = read_vectors(result.s);
  const std::vector<Matrix> left = read_matrices(result.u);
  const std::vector<Matrix> right = read_matrices(result.vh);
  for (std::size_t which = 0; which < values.size(); ++which) {
    const Matrix& u = left[which];
    const Matrix& vh = right[which];
    sample.demand_orthonormal(u, "u's columns");
    sample.demand_orthonormal(vh.adjoint(), "vh's rows");
    sample.demand_close(u * diagonal_matrix(u.columns, vh.rows, values[which]) * vh,
                        sample.matrices[which], sample.norm, "u diag(s) vh is not a");
  }
  return values;
}

void svd_cases(Random& random, const Sink& sink, const Form& form) {
  const Sample sample(random, form, [&] { return draw_general(random, form); });
  const auto values = [](const Sample&, const Tensor& a) { return read_vectors(svdvals(a)); };
  const DType real = part_dtype(form.dtype);
  sink(sample.judged("svd reduced", judge_svd<false>, real));
  if (form.rows != form.columns) {
    sink(sample.judged("svd full", judge_svd<true>, real));
  }
  sink(sample.judged("svd without vectors", values, real));
  sink(sample.spoilt(random, "svd", [](const Tensor& a) { return svd(a).s; }));
}

}  // namespace

void spectral_cases(Random& random, const Sink& sink, DType dtype) {
  for (const Form& form : draw_forms(random, dtype)) {
    svd_cases(random, sink, form);
    if (form.rows == form.columns) {
      eigh_cases(random, sink, form);
      const auto draw = [&] { return similar_to(random, dtype, draw_schur_form(random, form)); };
      eig_cases(random, sink, {random, form, draw}, "eig");
    }
  }
  const Form cyclic{dtype, {}, 6, 6, Spectrum::distinct};
  eig_cases(random, sink, {random, cyclic, [] { return cyclic_shift(6); }}, "eig of a shift");
}

}  // namespace tenon::check
