#include "reference/factorings/householder.hpp"

#include <algorithm>

#include "reference/slots.hpp"

namespace tenon::reference {

Reflector::Reflector(Signed first, std::span<const Complex> x)
    : first_(first), v_(x.begin(), x.end()), image_(x[0].real()) {
  if (length_of(x.subspan(1)) == 0 && x[0].imag() == 0) {
    v_.resize(1);
    return;
  }
  // The length of a vector of denormal numbers has too few digits to divide by.
  const double length = length_of(x);
  const int lift = length < std::numeric_limits<double>::min() / roundoff ? 200 : 0;
  for (Complex& element : v_) {
    element = times_power_of_two(element, lift);
  }
  const double image = -std::copysign(length_of(v_), x[0].real());
  const Complex head = (v_[0] / image) - 1.0;
  for (Complex& element : v_) {
    element = element / image / head;
  }
  v_[0] = 1;
  tau_ = -head;
  image_ = std::ldexp(image, -lift);
}

void Reflector::mix_rows(Dense& a, Signed column, Complex factor) const {
  for (Signed j = column; j < a.columns && factor != 0.0; ++j) {
    const std::span<Complex> values = a.column(j, first_);
    Sum<Complex> along;
    for (std::size_t i = 0; i < v_.size(); ++i) {
      along.add(std::conj(v_[i]) * values[i]);
    }
    const Complex amount = factor * along.value();
    for (std::size_t i = 0; i < v_.size(); ++i) {
      values[i] -= v_[i] * amount;
    }
  }
}

void Reflector::mix_columns(Dense& a) const {
  for (Signed i = 0; i < a.rows && tau_ != 0.0; ++i) {
    Complex along = 0;
    for (Signed j = 0; j < std::ssize(v_); ++j) {
      along += a(i, first_ + j) * v_[j];
    }
    along *= tau_;
    for (Signed j = 0; j < std::ssize(v_); ++j) {
      a(i, first_ + j) -= along * std::conj(v_[j]);
    }
  }
}

void Reflector::write_image(Dense& a, Signed column) const {
  std::ranges::fill(a.column(column, first_).first(v_.size()), 0);
  a(first_, column) = image_;
}

Dense triangulate(Dense& a, Signed columns) {
  std::vector<Reflector> steps;
  for (Signed j = 0; j < std::min(a.rows, a.columns); ++j) {
    const Reflector& step = steps.emplace_back(j, a.column(j, j));
    step.reduce_rows(a, j + 1);
    step.write_image(a, j);
  }
  Dense q = Dense::identity(a.rows, columns);
  for (; !steps.empty(); steps.pop_back()) {
    steps.back().restore_rows(q);
  }
  return q;
}

void qr(const tenon_call& call) {
  MatrixOutput r(call, 0);
  MatrixOutput q(call, 1);
  for_each_matrix(call, [&](Dense& a) {
    q.put(triangulate(a, q.is_wanted() ? q.columns() : 0));
    r.put(a);
  });
}

}  // namespace tenon::reference
