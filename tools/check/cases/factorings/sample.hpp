// Matrices with a known spectrum, and cases that judge a decomposition of them.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cases/case.hpp"
#include "cases/factorings/matrix.hpp"

namespace tenon::check {

enum class Spectrum { distinct, repeated, half_zero, graded, zero };

/// What a batch of matrices is to be like.
struct Form {
  DType dtype;
  Shape batch;
  std::int64_t rows;
  std::int64_t columns;
  Spectrum spectrum;
};

/// Square, tall and wide, of each spectrum, and on both sides of the usual block lengths.
std::vector<Form> draw_forms(Random& random, DType dtype);

/// One row of min(rows, columns) real numbers in [-1, 1].
Matrix draw_spectrum(Random& random, const Form& form);
/// Orthogonal, for a real dtype.
Matrix draw_unitary(Random& random, DType dtype, std::int64_t order);
/// One whose singular values are the magnitudes of a spectrum.
Matrix draw_general(Random& random, const Form& form);

struct Sample : Form {
  /// What a decomposition is to show, for each matrix. It throws if a demand is not met.
  using Judge = std::function<std::vector<Matrix>(const Sample& sample, const Tensor& a)>;

  /// `draw` gives matrices whose norm is at most about 1.
  Sample(Random& random, const Form& form, const std::function<Matrix()>& draw);

  /// The case in which `judge` runs on `given`, by default the matrices themselves. What it returns
  /// is compared with the reference's as `result_dtype`, at the scale of the norm to that power.
  [[nodiscard]] Case judged(const std::string& call, const Judge& judge, DType result_dtype,
                            int power = 1, const std::vector<Matrix>& given = {}) const;
  /// The case in which one element on or below a diagonal is NaN or infinite, so that `run` throws.
  [[nodiscard]] Case spoilt(Random& random, const std::string& call,
                            const std::function<Tensor(const Tensor& a)>& run) const;

  /// These throw an error that names what is wrong.
  static void demand(bool is_met, const std::string& otherwise);
  void demand_close(const Matrix& a, const Matrix& b, double scale,
                    const std::string& otherwise) const;
  void demand_orthonormal(const Matrix& vectors, const std::string& name) const;

  double norm;
  Layout layout;
  Tolerance tolerance;
  std::vector<Matrix> matrices;

 private:
  [[nodiscard]] Input input(const std::vector<Matrix>& given) const;
};

}  // namespace tenon::check
