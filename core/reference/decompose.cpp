// Cholesky, solve and det, by Eigen in double precision.

// Eigen's vectorised complex division overflows needlessly.
#define EIGEN_DONT_VECTORIZE

#include <Eigen/Cholesky>
#include <Eigen/LU>
#include <span>
#include <tenon/plugin/view.hpp>

#include "reference/slots.hpp"
#include "reference/walk.hpp"
#include "reference/wide.hpp"

namespace tenon::reference {
namespace {

template <class T>
using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;

/// Eigen's matrices are column-major, so their rows are the innermost axis.
std::uint32_t row_axis(const tenon_view& view) { return plugin::only_axis(view.rank - 2); }

std::int64_t matrix_count(const tenon_view& view) {
  return plugin::extent(view, plugin::leading_axes(view.rank - 2));
}

template <class T>
std::span<T> elements(Matrix<T>& matrix) {
  return {matrix.data(), static_cast<std::size_t>(matrix.size())};
}

template <class T>
class MatrixReader {
 public:
  explicit MatrixReader(const tenon_view& view)
      : reader_(view, row_axis(view)),
        matrix_(view.shape[view.rank - 2], view.shape[view.rank - 1]) {}

  const Matrix<T>& next() {
    reader_.fill(elements(matrix_));
    return matrix_;
  }

 private:
  Reader<T> reader_;
  Matrix<T> matrix_;
};

/// Eigen takes a NaN pivot for a positive one.
template <class T>
bool succeeded(const Eigen::LLT<Matrix<T>>& factors) {
  return factors.info() == Eigen::Success && !factors.matrixLLT().diagonal().hasNaN();
}

/// The order of the first leading minor that has no factor, given that the whole has none.
template <class T>
Signed first_bad_minor(const Matrix<T>& a) {
  Signed good = 0;
  Signed bad = a.rows();
  while (bad - good > 1) {
    const Signed order = (good + bad) / 2;
    const Matrix<T> leading = a.topLeftCorner(order, order);
    (succeeded(Eigen::LLT<Matrix<T>>(leading)) ? good : bad) = order;
  }
  return bad;
}

template <class T>
Signed first_zero_pivot(const Matrix<T>& lu) {
  for (Signed column = 0; column < lu.cols(); ++column) {
    if (lu(column, column) == T{0}) {
      return column + 1;
    }
  }
  return 0;
}

template <class T>
void cholesky_all(const tenon_call& call) {
  MatrixReader<T> a(*call.inputs[0]);
  Writer<T> l(*call.outputs[0], row_axis(*call.outputs[0]));
  Writer<Signed> info(*call.outputs[1]);
  Eigen::LLT<Matrix<T>> factors;
  Matrix<T> lower;
  for (std::int64_t left = matrix_count(*call.inputs[0]); left > 0; --left) {
    const Matrix<T>& matrix = a.next();
    lower = factors.compute(matrix).matrixL();
    l.put_all(elements(lower));
    info.put(succeeded(factors) ? 0 : first_bad_minor(matrix));
  }
}

template <class T>
void solve_all(const tenon_call& call) {
  MatrixReader<T> a(*call.inputs[0]);
  MatrixReader<T> b(*call.inputs[1]);
  Writer<T> x(*call.outputs[0], row_axis(*call.outputs[0]));
  Writer<Signed> info(*call.outputs[1]);
  Eigen::PartialPivLU<Matrix<T>> factors;
  Matrix<T> solution;
  for (std::int64_t left = matrix_count(*call.inputs[0]); left > 0; --left) {
    solution = factors.compute(a.next()).solve(b.next());
    x.put_all(elements(solution));
    info.put(first_zero_pivot(factors.matrixLU()));
  }
}

template <class T>
void det_all(const tenon_call& call) {
  MatrixReader<T> a(*call.inputs[0]);
  Writer<T> d(*call.outputs[0]);
  Eigen::PartialPivLU<Matrix<T>> factors;
  for (std::int64_t left = matrix_count(*call.inputs[0]); left > 0; --left) {
    factors.compute(a.next());
    d.put(first_zero_pivot(factors.matrixLU()) == 0 ? factors.determinant() : T{0});
  }
}

bool on_complex(const tenon_call& call) { return is_complex(plugin::dtype(*call.inputs[0])); }

}  // namespace

void cholesky(const tenon_call& call) {
  (on_complex(call) ? cholesky_all<Complex> : cholesky_all<double>)(call);
}

void solve(const tenon_call& call) {
  (on_complex(call) ? solve_all<Complex> : solve_all<double>)(call);
}

void det(const tenon_call& call) { (on_complex(call) ? det_all<Complex> : det_all<double>)(call); }

}  // namespace tenon::reference
