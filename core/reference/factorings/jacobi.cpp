// eigh and svd, by Jacobi's rotations.
#include <algorithm>

#include "reference/factorings/householder.hpp"
#include "reference/slots.hpp"

namespace tenon::reference {
namespace {

/// In a matrix that is scaled to about 1, this counts as 0, and its square does not underflow.
constexpr double negligible = 1e-140;

/// The unitary J on positions p and q for which J^H [[top, corner], [conj(corner), bottom]] J is
/// diagonal.
class Rotation {
 public:
  Rotation(Signed p, Signed q, double top, Complex corner, double bottom) : p_(p), q_(q) {
    const double size = std::abs(corner);
    const double ratio = (bottom - top) / (2 * size);
    const double tangent = std::copysign(1.0, ratio) / (std::abs(ratio) + std::hypot(1.0, ratio));
    cosine_ = 1 / std::hypot(1.0, tangent);
    sine_ = corner / size * (tangent * cosine_);
    shift_ = tangent * size;
  }

  /// What the diagonal loses at p, and gains at q.
  [[nodiscard]] double shift() const { return shift_; }

  /// a = a J.
  void mix_columns(Dense& a) const {
    for (Signed i = 0; i < a.rows; ++i) {
      const Complex x = a(i, p_);
      a(i, p_) = (cosine_ * x) - (std::conj(sine_) * a(i, q_));
      a(i, q_) = (sine_ * x) + (cosine_ * a(i, q_));
    }
  }

 private:
  Signed p_;
  Signed q_;
  double cosine_;
  Complex sine_;
  double shift_;
};

/// Visits every pair p < q, again and again, until `rotate` finds nothing to do. False if it always
/// does.
bool sweep_until_done(Signed order, const std::function<bool(Signed, Signed)>& rotate) {
  for (int sweep = 0; sweep < 100; ++sweep) {
    bool is_done = true;
    for (Signed p = 0; p < order; ++p) {
      for (Signed q = p + 1; q < order; ++q) {
        is_done = !rotate(p, q) && is_done;
      }
    }
    if (is_done) {
      return true;
    }
  }
  return false;
}

void mirror_lower_triangle(Dense& a) {
  for (Signed j = 0; j < a.columns; ++j) {
    a(j, j) = a(j, j).real();
    for (Signed i = 0; i < j; ++i) {
      a(i, j) = std::conj(a(j, i));
    }
  }
}

/// Makes a Hermitian matrix diagonal, and applies the same rotations to v's columns.
bool diagonalise(Dense& a, Dense& v) {
  return sweep_until_done(a.rows, [&](Signed p, Signed q) {
    const double top = a(p, p).real();
    const double bottom = a(q, q).real();
    if (std::abs(a(p, q)) <= (roundoff * std::sqrt(std::abs(top * bottom)) / 2) + negligible) {
      return false;
    }
    const Rotation rotation(p, q, top, a(p, q), bottom);
    rotation.mix_columns(a);
    rotation.mix_columns(v);
    a(p, p) = top - rotation.shift();
    a(q, q) = bottom + rotation.shift();
    a(p, q) = a(q, p) = 0;
    for (Signed i = 0; i < a.rows; ++i) {
      a(p, i) = std::conj(a(i, p));
      a(q, i) = std::conj(a(i, q));
    }
    return true;
  });
}

/// Makes a's columns orthogonal, and applies the same rotations to v's.
bool orthogonalise(Dense& a, Dense& v) {
  return sweep_until_done(a.columns, [&](Signed p, Signed q) {
    double top = 0;
    double bottom = 0;
    Sum<Complex> corner;
    for (Signed i = 0; i < a.rows; ++i) {
      top += std::norm(a(i, p));
      bottom += std::norm(a(i, q));
      corner.add(std::conj(a(i, p)) * a(i, q));
    }
    if (std::min(top, bottom) <= negligible ||
        std::abs(corner.value()) <= 4 * roundoff * std::sqrt(top * bottom)) {
      return false;
    }
    const Rotation rotation(p, q, top, corner.value(), bottom);
    rotation.mix_columns(a);
    rotation.mix_columns(v);
    return true;
  });
}

/// The first `columns` columns of a unitary matrix whose first ones point as a's do, which are
/// orthogonal and ever shorter. Dividing by their lengths would fail for those that are 0.
Dense directions_of(Dense a, Signed columns) {
  Dense u = triangulate(a, columns);
  for (Signed j = 0; j < a.columns; ++j) {
    for (Complex& element : u.column(j)) {
      element *= std::copysign(1.0, a(j, j).real());
    }
  }
  return u;
}

}  // namespace

void eigh(const tenon_call& call) {
  Writer<double> values(*call.outputs[0]);
  Writer<Signed> info(*call.outputs[1]);
  MatrixOutput vectors(call, 2);
  for_each_matrix(call, [&](Dense& a) {
    mirror_lower_triangle(a);
    const bool is_finite = clear_unless_finite(a);
    const int exponent = scale_down(a);
    Dense v = Dense::identity(vectors.is_wanted() ? a.rows : 0, a.columns);
    info.put(is_finite && diagonalise(a, v) ? 0 : 1);
    std::vector<double> diagonal(a.rows);
    for (Signed i = 0; i < a.rows; ++i) {
      diagonal[i] = a(i, i).real();
    }
    const std::vector<Signed> order = ascending_order(diagonal);
    for (const Signed i : order) {
      values.put(std::ldexp(diagonal[i], exponent));
    }
    vectors.put(reordered_columns(v, order));
  });
}

void svd(const tenon_call& call) {
  Writer<double> values(*call.outputs[0]);
  Writer<Signed> info(*call.outputs[1]);
  MatrixOutput u(call, 2);
  MatrixOutput vh(call, 3);
  for_each_matrix(call, [&](Dense& given) {
    const bool is_wide = given.rows < given.columns;
    Dense a = is_wide ? adjoint(given) : given;
    const bool is_finite = clear_unless_finite(a);
    const int exponent = scale_down(a);
    Dense v = Dense::identity(u.is_wanted() ? a.columns : 0, a.columns);
    info.put(is_finite && orthogonalise(a, v) ? 0 : 1);
    std::vector<double> negated_lengths(a.columns);
    for (Signed j = 0; j < a.columns; ++j) {
      negated_lengths[j] = -length_of(a.column(j));
    }
    const std::vector<Signed> order = ascending_order(negated_lengths);
    for (const Signed j : order) {
      values.put(std::ldexp(-negated_lengths[j], exponent));
    }
    if (u.is_wanted()) {
      const Dense left =
          directions_of(reordered_columns(a, order), is_wide ? vh.rows() : u.columns());
      const Dense right = reordered_columns(v, order);
      u.put(is_wide ? right : left);
      vh.put(adjoint(is_wide ? left : right));
    }
  });
}

}  // namespace tenon::reference
