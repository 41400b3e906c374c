// eig, by Francis's QR iteration. Its double shift keeps a real matrix real down to blocks of two
// rows, whose eigenvalues are therefore exactly real or exactly conjugate.
#include <algorithm>
#include <array>

#include "reference/factorings/householder.hpp"
#include "reference/slots.hpp"

namespace tenon::reference {
namespace {

/// Brings a matrix t, which is scaled to about 1, to upper triangular form, while z t z^H stays.
class Schur {
 public:
  Schur(Dense& t, Dense& z) : t_(t), z_(z) {}

  /// False if it does not converge.
  bool run() {
    for (Signed j = 0; j + 2 < t_.rows; ++j) {
      clear_below(j, t_.rows - j - 1);
    }
    int attempts = 0;
    for (Signed last = t_.rows - 1; last > 0;) {
      const Signed first = start_of_block(last);
      if (last - first >= 2) {
        if (++attempts > 1000) {
          return false;
        }
        chase(first, last, attempts % 10 == 0);
        continue;
      }
      if (first != last) {
        split_pair(first);
      }
      last = first - 1;
      attempts = 0;
    }
    return true;
  }

 private:
  void transform(const Reflector& step, Signed first_column) {
    step.reduce_rows(t_, first_column);
    step.mix_columns(t_);
    step.mix_columns(z_);
  }

  /// Of the `count` elements below the diagonal in a column, leaves only the first.
  void clear_below(Signed column, Signed count) {
    const Reflector step(column + 1, t_.column(column, column + 1).first(count));
    transform(step, column + 1);
    step.write_image(t_, column);
  }

  /// The first row of the block that ends at `last` and has no 0 just below its diagonal.
  Signed start_of_block(Signed last) {
    for (Signed row = last; row > 0; --row) {
      const double beside = std::abs(t_(row, row)) + std::abs(t_(row - 1, row - 1));
      if (std::abs(t_(row, row - 1)) <= roundoff * std::max(beside, roundoff)) {
        t_(row, row - 1) = 0;
        return row;
      }
    }
    return 0;
  }

  /// One step, shifted by the eigenvalues of the block's last two rows, or by arbitrary ones to
  /// break a cycle.
  void chase(Signed first, Signed last, bool breaks_cycle) {
    Complex upper = t_(last - 1, last - 1);
    Complex lower = t_(last, last);
    Complex across = t_(last - 1, last) * t_(last, last - 1);
    if (breaks_cycle) {
      const double size = std::abs(t_(last, last - 1)) + std::abs(t_(last - 1, last - 2));
      upper = lower += 0.75 * size;
      across = -0.4 * size * size;
    }
    // The first column of (t - one shift) (t - the other), from differences, which lose no digits.
    const Complex top = t_(first, first);
    const Complex below = t_(first + 1, first);
    const std::array start{
        ((top - upper) * (top - lower)) - across + (t_(first, first + 1) * below),
        below * ((top - upper) + (t_(first + 1, first + 1) - lower)),
        below * t_(first + 2, first + 1)};
    transform(Reflector(first, start), first);
    for (Signed j = first; j + 1 < last; ++j) {
      clear_below(j, std::min<Signed>(3, last - j));
    }
  }

  /// Makes the block of rows i and i + 1 triangular, by turning an eigenvector to the first axis.
  void split_pair(Signed i) {
    const Complex middle = (t_(i, i) + t_(i + 1, i + 1)) / 2.0;
    const Complex half_gap = (t_(i, i) - t_(i + 1, i + 1)) / 2.0;
    Complex root = std::sqrt((half_gap * half_gap) + (t_(i, i + 1) * t_(i + 1, i)));
    root *= (std::conj(half_gap) * root).real() < 0 ? -1.0 : 1.0;
    transform(Reflector(i, std::array{half_gap + root, t_(i + 1, i)}), i);
    t_(i, i) = middle + root;
    t_(i + 1, i + 1) = middle - root;
    t_(i + 1, i) = 0;
  }

  Dense& t_;
  Dense& z_;
};

void normalise(std::span<Complex> vector) {
  const double length = length_of(vector);
  for (Complex& element : vector) {
    element /= length;
  }
}

/// The eigenvector of a triangular t for its diagonal element k, without the zeros that end it.
std::vector<Complex> back_substitute(const Dense& t, Signed k) {
  std::vector<Complex> x(k + 1);
  x[k] = 1;
  const double least_gap = roundoff * std::max(std::abs(t(k, k)), roundoff);
  for (Signed i = k - 1; i >= 0; --i) {
    for (Signed j = i + 1; j <= k; ++j) {
      x[i] += t(i, j) * x[j];
    }
    const Complex gap = t(k, k) - t(i, i);
    x[i] /= std::abs(gap) < least_gap ? least_gap : gap;
    if (std::abs(x[i]) > 1e100) {
      normalise(x);
    }
  }
  return x;
}

Dense eigenvectors_of(const Dense& t, const Dense& z) {
  Dense v(z.rows, z.columns);
  for (Signed k = 0; k < v.columns; ++k) {
    const std::vector<Complex> x = back_substitute(t, k);
    for (Signed j = 0; j <= k; ++j) {
      for (Signed i = 0; i < v.rows; ++i) {
        v(i, k) += z(i, j) * x[j];
      }
    }
    normalise(v.column(k));
  }
  return v;
}

}  // namespace

void eig(const tenon_call& call) {
  Writer<Complex> values(*call.outputs[0]);
  Writer<Signed> info(*call.outputs[1]);
  MatrixOutput vectors(call, 2);
  for_each_matrix(call, [&](Dense& t) {
    const bool is_finite = clear_unless_finite(t);
    const int exponent = scale_down(t);
    Dense z = Dense::identity(vectors.is_wanted() ? t.rows : 0, t.columns);
    info.put(is_finite && Schur(t, z).run() ? 0 : 1);
    for (Signed i = 0; i < t.rows; ++i) {
      values.put(times_power_of_two(t(i, i), exponent));
    }
    if (vectors.is_wanted()) {
      vectors.put(eigenvectors_of(t, z));
    }
  });
}

}  // namespace tenon::reference
