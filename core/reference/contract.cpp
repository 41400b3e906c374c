// Einsum as a batch of dot products, and matmul as an einsum.
#include <string>
#include <string_view>
#include <tenon/plugin/view.hpp>
#include <vector>

#include "reference/formulas.hpp"
#include "reference/slots.hpp"
#include "reference/walk.hpp"

namespace tenon::reference {
namespace {

/// A view with a label for each axis.
struct Labelled {
  const tenon_view& view;
  std::string_view labels;

  [[nodiscard]] bool has(char label) const { return labels.find(label) != labels.npos; }

  /// The axes with the `wanted` labels, in that order.
  [[nodiscard]] AxisOrder axes(const std::string& wanted) const {
    AxisOrder order;
    for (const char label : wanted) {
      order.push_back(static_cast<int>(labels.find(label)));
    }
    return order;
  }

  [[nodiscard]] std::int64_t extent(const std::string& wanted) const {
    std::int64_t count = 1;
    for (const int axis : axes(wanted)) {
      count *= view.shape[axis];
    }
    return count;
  }
};

/// The labels by their role in c[batch, row, column] = sum of a[batch, row, k] b[batch, column, k].
struct Roles {
  std::string batch;
  std::string rows;
  std::string columns;
  std::string summed;
};

Roles roles_of(const Labelled& a, const Labelled& b, const Labelled& c) {
  Roles roles;
  for (const char label : c.labels) {
    if (a.has(label) && b.has(label)) {
      roles.batch += label;
    } else {
      (a.has(label) ? roles.rows : roles.columns) += label;
    }
  }
  for (const char label : a.labels) {
    if (!c.has(label)) {
      roles.summed += label;
    }
  }
  return roles;
}

template <class T>
T dot(const std::vector<T>& x, const T* y) {
  Sum<T> sum;
  for (std::size_t k = 0; k < x.size(); ++k) {
    sum.add(formula::multiply(x[k], y[k]));
  }
  return sum.value();
}

template <class T>
void contract(const Labelled& a, const Labelled& b, const Labelled& c) {
  const Roles roles = roles_of(a, b, c);
  Reader<T> left(a.view, a.axes(roles.batch + roles.rows + roles.summed));
  Reader<T> right(b.view, b.axes(roles.batch + roles.columns + roles.summed));
  Writer<T> result(c.view, c.axes(roles.batch + roles.rows + roles.columns));
  const std::int64_t row_count = a.extent(roles.rows);
  std::vector<T> row(a.extent(roles.summed));
  std::vector<T> columns(b.extent(roles.columns + roles.summed));
  for (std::int64_t batches = c.extent(roles.batch); batches > 0; --batches) {
    right.fill(columns);
    for (std::int64_t i = 0; i < row_count; ++i) {
      left.fill(row);
      for (std::size_t start = 0; start < columns.size(); start += row.size()) {
        result.put(dot(row, &columns[start]));
      }
    }
  }
}

void contract(const tenon_call& call, std::string_view left, std::string_view right,
              std::string_view output) {
  visit_wide(plugin::dtype(*call.outputs[0]), [&]<class T>() {
    contract<T>({*call.inputs[0], left}, {*call.inputs[1], right}, {*call.outputs[0], output});
  });
}

}  // namespace

void einsum(const tenon_call& call) {
  const tenon_einsum_params& labels = *call.params.einsum;
  contract(call, labels.left, labels.right, labels.output);
}

void matmul(const tenon_call& call) {
  std::string batch;
  for (int axis = 0; axis < call.outputs[0]->rank - 2; ++axis) {
    batch += static_cast<char>('A' + axis);
  }
  contract(call, batch + "mk", batch + "kn", batch + "mn");
}

}  // namespace tenon::reference
