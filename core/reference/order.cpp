// Gather, scatter, sort, and the shortcuts that stand for several of those.
#include <algorithm>
#include <cmath>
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

template <class T>
std::vector<T> elements_of(const tenon_view& view) {
  std::vector<T> elements(tenon_view_numel(&view));
  Reader<T>(view).fill(elements);
  return elements;
}

/// How many of `sorted` come before `value`.
template <class T>
Signed place_among(const std::vector<T>& sorted, T value, bool right) {
  const auto is_before = [&](T x) {
    return right ? sort_key(x) <= sort_key(value) : sort_key(x) < sort_key(value);
  };
  return std::ranges::partition_point(sorted, is_before) - sorted.begin();
}

double interpolated(const std::vector<double>& xp, const std::vector<double>& fp, double x) {
  if (std::isnan(x)) {
    return x;
  }
  const Signed j = std::max<Signed>(place_among(xp, x, true) - 1, 0);
  if (x <= xp[j] || j + 1 == std::ssize(xp) ||
      (std::isinf(fp[j]) && !std::isnan(fp[j + 1]) && fp[j + 1] != -fp[j])) {
    return fp[j];
  }
  return ((fp[j + 1] - fp[j]) / (xp[j + 1] - xp[j]) * (x - xp[j])) + fp[j];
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

void search(const tenon_call& call) {
  visit_wide(plugin::dtype(*call.inputs[0]), [&]<class T>() {
    const std::vector<T> sorted = elements_of<T>(*call.inputs[0]);
    Writer<Signed> places(*call.outputs[0]);
    for (const T value : elements_of<T>(*call.inputs[1])) {
      places.put(place_among(sorted, value, call.params.search->right != 0));
    }
  });
}

void repeat(const tenon_call& call) {
  const tenon_view& counts = *call.inputs[0];
  std::vector<Signed> sources;
  Reader<Signed> reader(counts);
  for (Signed position = 0; position < tenon_view_numel(&counts); ++position) {
    sources.insert(sources.end(), reader.next(), position);
  }
  if (call.input_count == 2) {
    visit(plugin::dtype(*call.inputs[1]), [&]<class T>() {
      const View<const T> x(call.inputs[1]);
      std::ranges::transform(sources, View<T>(call.outputs[0]).data(),
                             [&](Signed source) { return x[source]; });
    });
    return;
  }
  for (int axis = counts.rank - 1; axis >= 0; --axis) {
    Writer<Signed> along(*call.outputs[axis]);
    for (Signed& source : sources) {
      along.put(source % counts.shape[axis]);
      source /= counts.shape[axis];
    }
  }
}

void interp(const tenon_call& call) {
  const std::vector<double> xp = elements_of<double>(*call.inputs[1]);
  const std::vector<double> fp = elements_of<double>(*call.inputs[2]);
  Writer<double> y(*call.outputs[0]);
  for (const double x : elements_of<double>(*call.inputs[0])) {
    y.put(interpolated(xp, fp, x));
  }
}

}  // namespace tenon::reference
