#include "reference/factorings/dense.hpp"

#include <algorithm>
#include <numeric>
#include <tenon/plugin/view.hpp>

namespace tenon::reference {
namespace {

double largest_part(std::span<const Complex> elements) {
  double largest = 0;
  for (const Complex element : elements) {
    largest = std::max({largest, std::abs(element.real()), std::abs(element.imag())});
  }
  return largest;
}

}  // namespace

Dense Dense::identity(Signed rows, Signed columns) {
  Dense result(rows, columns);
  for (Signed i = 0; i < std::min(rows, columns); ++i) {
    result(i, i) = 1;
  }
  return result;
}

Dense adjoint(const Dense& a) {
  Dense result(a.columns, a.rows);
  for (Signed j = 0; j < a.columns; ++j) {
    for (Signed i = 0; i < a.rows; ++i) {
      result(j, i) = std::conj(a(i, j));
    }
  }
  return result;
}

Dense reordered_columns(const Dense& a, const std::vector<Signed>& sources) {
  Dense result(a.rows, a.columns);
  for (Signed j = 0; j < a.columns; ++j) {
    for (Signed i = 0; i < a.rows; ++i) {
      result(i, j) = a(i, sources[j]);
    }
  }
  return result;
}

std::vector<Signed> ascending_order(const std::vector<double>& keys) {
  std::vector<Signed> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(),
            [&](Signed x, Signed y) { return std::pair(keys[x], x) < std::pair(keys[y], y); });
  return order;
}

double length_of(std::span<const Complex> vector) {
  const double largest = largest_part(vector);
  const double unit = largest == 0 ? 1 : largest;
  Sum<double> squares;
  for (const Complex element : vector) {
    squares.add(std::norm(element / unit));
  }
  return unit * std::sqrt(squares.value());
}

Complex times_power_of_two(Complex value, int exponent) {
  return {std::ldexp(value.real(), exponent), std::ldexp(value.imag(), exponent)};
}

int scale_down(Dense& a) {
  const double largest = largest_part(a.elements);
  const int exponent = largest == 0 ? 0 : std::ilogb(largest);
  for (Complex& element : a.elements) {
    element = times_power_of_two(element, -exponent);
  }
  return exponent;
}

bool clear_unless_finite(Dense& a) {
  const bool is_finite = std::ranges::all_of(a.elements, [](Complex element) {
    return std::isfinite(element.real()) && std::isfinite(element.imag());
  });
  if (!is_finite) {
    a = Dense(a.rows, a.columns);
  }
  return is_finite;
}

void for_each_matrix(const tenon_call& call, const std::function<void(Dense&)>& body) {
  const tenon_view& view = *call.inputs[0];
  const int row_axis = view.rank - 2;
  Reader<Complex> reader(view, plugin::only_axis(row_axis));
  for (Signed left = plugin::extent(view, plugin::leading_axes(row_axis)); left > 0; --left) {
    Dense matrix(view.shape[row_axis], view.shape[row_axis + 1]);
    reader.fill(matrix.elements);
    body(matrix);
  }
}

MatrixOutput::MatrixOutput(const tenon_call& call, int which)
    : view_(which < call.output_count ? call.outputs[which] : nullptr) {
  if (is_wanted()) {
    writer_.emplace(*view_);
  }
}

void MatrixOutput::put(const Dense& matrix) {
  for (Signed i = 0; writer_ && i < rows(); ++i) {
    for (Signed j = 0; j < columns(); ++j) {
      writer_->put(matrix(i, j));
    }
  }
}

}  // namespace tenon::reference
