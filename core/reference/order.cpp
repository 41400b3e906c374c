// Gather, scatter and sort.
#include <algorithm>
#include <numeric>
#include <tenon/plugin/view.hpp>
#include <tuple>
#include <vector>

#include "reference/formulas.hpp"
#include "reference/slots.hpp"
#include "reference/walk.hpp"

namespace tenon::reference {
namespace {

using plugin::Line;
using plugin::View;

/// Calls `body(source, positions, target)` on each of their lines along the axis.
template <class T, class Body>
void for_each_line(const tenon_call& call, Body body) {
  const int axis = call.params.axis->axis;
  const View<const T> source(call.inputs[0]);
  const View<const Signed> positions(call.inputs[1]);
  const View<T> target(call.outputs[0]);
  const std::int64_t lines = positions.line_count(axis);
  for (std::int64_t i = 0; i < lines; ++i) {
    body(source.line(axis, i), positions.line(axis, i), target.line(axis, i));
  }
}

template <class T>
T rounded_sum(T x, T y) {
  return visit_wide(dtype_of<T>, [&]<class Wide>() {
    return convert<T>(formula::add(convert<Wide>(x), convert<Wide>(y)));
  });
}

// Keys whose own order is the one that `sort` specifies.
auto sort_key(std::integral auto x) { return x; }
auto sort_key(double x) { return std::tuple(std::isnan(x), std::isnan(x) ? 0.0 : x); }
auto sort_key(Complex z) {
  const auto [real_is_nan, real] = sort_key(z.real());
  const auto [imag_is_nan, imag] = sort_key(z.imag());
  return std::tuple(real_is_nan, imag_is_nan, real, imag);
}

template <class T>
void sort_lines(const tenon_call& call) {
  const tenon_sort_params& params = *call.params.sort;
  const tenon_view& input = *call.inputs[0];
  const std::uint32_t inner = plugin::only_axis(params.axis);
  Reader<T> x(input, inner);
  Writer<T> values(*call.outputs[0], inner);
  Writer<Signed> positions(*call.outputs[0], inner);
  std::vector<T> line(input.shape[params.axis]);
  std::vector<Signed> order(line.size());
  for (std::int64_t lines = plugin::extent(input, ~inner); lines > 0; --lines) {
    x.fill(line);
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(), [&](Signed i, Signed j) {
      const auto first = sort_key(line[i]);
      const auto second = sort_key(line[j]);
      return first == second ? i < j : (first < second) == (params.descending == 0);
    });
    for (const Signed position : order) {
      if (params.indices != 0) {
        positions.put(position);
      } else {
        values.put(line[position]);
      }
    }
  }
}

}  // namespace

void gather(const tenon_call& call) {
  visit(plugin::dtype(*call.inputs[0]), [&]<class T>() {
    for_each_line<T>(call, [](Line<const T> x, Line<const Signed> positions, Line<T> y) {
      for (std::int64_t j = 0; j < positions.size; ++j) {
        y[j] = x[positions[j]];
      }
    });
  });
}

void scatter(const tenon_call& call) {
  const bool adds = call.params.axis->reduction == TENON_REDUCE_SUM;
  visit(plugin::dtype(*call.inputs[0]), [&]<class T>() {
    for_each_line<T>(call, [&](Line<const T> values, Line<const Signed> positions, Line<T> y) {
      for (std::int64_t j = 0; j < positions.size; ++j) {
        T& target = y[positions[j]];
        target = adds ? rounded_sum(target, values[j]) : values[j];
      }
    });
  });
}

void sort(const tenon_call& call) {
  visit_wide(plugin::dtype(*call.inputs[0]), [&]<class T>() { sort_lines<T>(call); });
}

}  // namespace tenon::reference
