// lu, by Gaussian elimination.
#include <tenon/plugin/view.hpp>
#include <utility>
#include <vector>

#include "reference/slots.hpp"
#include "reference/walk.hpp"
#include "reference/wide.hpp"

namespace tenon::reference {
namespace {

/// Eliminates below the diagonal in one column, and returns the row that it swapped in.
template <class T>
Signed eliminate(plugin::Matrix<T> a, Signed column) {
  // LAPACK's measure, so that backends agree on the pivots.
  const auto weight = [&](Signed row) {
    return std::abs(std::real(a(row, column))) + std::abs(std::imag(a(row, column)));
  };
  Signed pivot = column;
  for (Signed i = column + 1; i < a.rows; ++i) {
    pivot = weight(i) > weight(pivot) ? i : pivot;
  }
  for (Signed j = 0; j < a.columns; ++j) {
    std::swap(a(column, j), a(pivot, j));
  }
  for (Signed i = column + 1; i < a.rows && a(column, column) != T{0}; ++i) {
    a(i, column) /= a(column, column);
    for (Signed j = column + 1; j < a.columns; ++j) {
      a(i, j) -= a(i, column) * a(column, j);
    }
  }
  return pivot;
}

template <class T>
void eliminate_all(const tenon_call& call) {
  const tenon_view& input = *call.inputs[0];
  const Signed order = plugin::shape(input).back();
  Reader<T> a(input);
  Writer<T> factors(*call.outputs[0]);
  Writer<Signed> pivots(*call.outputs[1]);
  std::vector<T> elements(order * order);
  for (Signed left = tenon_view_numel(&input) / (order * order); left > 0; --left) {
    a.fill(elements);
    for (Signed column = 0; column < order; ++column) {
      pivots.put(eliminate<T>({elements.data(), order, order, order, 1}, column));
    }
    factors.put_all(elements);
  }
}

}  // namespace

void lu(const tenon_call& call) {
  const bool on_complex = is_complex(plugin::dtype(*call.inputs[0]));
  (on_complex ? eliminate_all<Complex> : eliminate_all<double>)(call);
}

}  // namespace tenon::reference
