// The matrices that qr, eigh, eig and svd work on. They are always complex: each algorithm keeps a
// real matrix exactly real.
#pragma once

#include <tenon/plugin.h>

#include <functional>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "reference/walk.hpp"
#include "reference/wide.hpp"

namespace tenon::reference {

inline constexpr double roundoff = std::numeric_limits<double>::epsilon();

/// Column-major.
struct Dense {
  /// Zeros.
  Dense(Signed row_count, Signed column_count)
      : rows(row_count), columns(column_count), elements(row_count * column_count) {}
  static Dense identity(Signed rows, Signed columns);

  Complex& operator()(Signed row, Signed column) { return elements[(column * rows) + row]; }
  Complex operator()(Signed row, Signed column) const { return elements[(column * rows) + row]; }
  /// A column, from row `first` on.
  std::span<Complex> column(Signed which, Signed first = 0) {
    return std::span(elements).subspan((which * rows) + first, rows - first);
  }

  Signed rows;
  Signed columns;
  std::vector<Complex> elements;
};

Dense adjoint(const Dense& a);
Dense reordered_columns(const Dense& a, const std::vector<Signed>& sources);
/// The positions that sort the keys, from the least.
std::vector<Signed> ascending_order(const std::vector<double>& keys);

/// Without needless overflow.
double length_of(std::span<const Complex> vector);
Complex times_power_of_two(Complex value, int exponent);

/// Divides by the power of two that brings the largest part to about 1, and returns its exponent.
int scale_down(Dense& a);
/// False if it has a NaN or an infinity. It is then made 0, so that the work on it ends.
bool clear_unless_finite(Dense& a);

/// Calls `body` with each matrix of the call's input.
void for_each_matrix(const tenon_call& call, const std::function<void(Dense&)>& body);

/// An output that holds matrices, and that the call may lack.
class MatrixOutput {
 public:
  MatrixOutput(const tenon_call& call, int which);

  [[nodiscard]] bool is_wanted() const { return view_ != nullptr; }
  [[nodiscard]] Signed rows() const { return view_->shape[view_->rank - 2]; }
  [[nodiscard]] Signed columns() const { return view_->shape[view_->rank - 1]; }
  /// Writes the top left of `matrix`, if it is wanted.
  void put(const Dense& matrix);

 private:
  const tenon_view* view_;
  std::optional<Writer<Complex>> writer_;
};

}  // namespace tenon::reference
