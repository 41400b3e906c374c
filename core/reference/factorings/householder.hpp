// Householder reflections, with LAPACK's choice of signs.
#pragma once

#include "reference/factorings/dense.hpp"

namespace tenon::reference {

/// A unitary H = I - tau v v^H that mixes the positions from `first` on, as many as x has, and for
/// which H^H x is a real multiple of the first unit vector.
class Reflector {
 public:
  Reflector(Signed first, std::span<const Complex> x);

  /// a = H^H a, in the columns from `column` on.
  void reduce_rows(Dense& a, Signed column) const { mix_rows(a, column, std::conj(tau_)); }
  /// a = H a.
  void restore_rows(Dense& a) const { mix_rows(a, 0, tau_); }
  /// a = a H.
  void mix_columns(Dense& a) const;
  /// Sets the elements of a column that were x to exactly H^H x.
  void write_image(Dense& a, Signed column) const;

 private:
  void mix_rows(Dense& a, Signed column, Complex factor) const;

  Signed first_;
  std::vector<Complex> v_;
  Complex tau_ = 0;
  double image_;
};

/// Turns a into r, and returns the first `columns` columns of q.
Dense triangulate(Dense& a, Signed columns);

}  // namespace tenon::reference
