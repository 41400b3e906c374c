// `search` and `interp`: binary searches for a block of values at a time.
#include <algorithm>
#include <array>
#include <cmath>
#include <tenon/plugin/view.hpp>

#include "order/keys.hpp"
#include "order/order.hpp"

namespace tenon::cpu {
namespace order {
namespace {

using plugin::Line;

constexpr std::int64_t search_block = 64;
constexpr std::int64_t values_per_task = 32 * search_block;

template <class T>
Line<const T> vector_of(const tenon_view* view) {
  return plugin::View<const T>(view).line(0, 0);
}

/// Something that `<` puts in `sort`'s order, unless it is NaN.
template <class T>
auto comparable(T value) {
  if constexpr (std::is_arithmetic_v<T>) {
    return value;
  } else {
    return tying_key(value);
  }
}

/// Finds values in a sorted vector. A NaN gets place 0.
template <class T, bool right>
class Searcher {
 public:
  explicit Searcher(Line<const T> sorted) : sorted_(sorted) {}

  /// At most `search_block` values.
  void find(Line<const T> values, std::int64_t* places) const {
    std::int64_t low = 0;
    std::int64_t length = sorted_.size;
    // Values that rise, as in resampling, lie between the places of the first and the last.
    if (values.size > abreast && rises(values)) {
      std::array<std::int64_t, 2> ends;
      find_abreast<2>({values.data, 2, (values.size - 1) * values.stride}, ends.data(), 0, length);
      low = std::min(ends[0], ends[1]);
      length = std::abs(ends[1] - ends[0]);
    }
    if (length == 0) {
      std::fill_n(places, values.size, low);
      return;
    }
    std::int64_t i = 0;
    for (; i + abreast <= values.size; i += abreast) {
      find_abreast<abreast>({&values[i], abreast, values.stride}, places + i, low, length);
    }
    for (; i < values.size; ++i) {
      find_abreast<1>({&values[i], 1, 1}, places + i, low, length);
    }
  }

 private:
  static constexpr int abreast = 8;

  static bool rises(Line<const T> values) {
    std::int64_t i = 1;
    while (i < values.size && comparable(values[i - 1]) <= comparable(values[i])) {
      ++i;
    }
    return i == values.size;
  }

  /// No branch depends on the data, so the searches wait for memory together.
  template <int count>
  void find_abreast(Line<const T> values, std::int64_t* places, std::int64_t low,
                    std::int64_t length) const {
    const auto [sorted, size, stride] = sorted_;
    std::array<decltype(comparable(T())), count> wanted;
    std::array<std::int64_t, count> found;
#pragma GCC unroll 8
    for (int k = 0; k < count; ++k) {
      wanted[k] = comparable(values[k]);
      found[k] = low;
    }
    for (; length > 0; length /= 2) {
      const T* pivots = sorted + (length / 2 * stride);
      const std::int64_t step = length - (length / 2);
#pragma GCC unroll 8
      for (int k = 0; k < count; ++k) {
        const auto pivot = comparable(pivots[found[k] * stride]);
        found[k] += step & -std::int64_t{right ? pivot <= wanted[k] : pivot < wanted[k]};
      }
    }
#pragma GCC unroll 8
    for (int k = 0; k < count; ++k) {
      places[k] = found[k];
    }
  }

  Line<const T> sorted_;
};

/// Calls `body(first, values)` on each block of the values.
template <class T, class Body>
void for_each_block(Device& device, Line<const T> values, const Body& body) {
  device.threads.parallel_for(
      values.size, values_per_task, [&](std::int64_t begin, std::int64_t end) {
        for (std::int64_t first = begin; first < end; first += search_block) {
          body(first,
               Line<const T>{&values[first], std::min(search_block, end - first), values.stride});
        }
      });
}

template <class T>
std::int64_t first_nan(Line<const T> sorted) {
  std::int64_t low = 0;
  for (std::int64_t length = sorted.size; length > 0; length /= 2) {
    low += std::isnan(sorted[low + (length / 2)]) ? 0 : length - (length / 2);
  }
  return low;
}

template <class T, bool right>
void search_as(Device& device, const tenon_call& call) {
  const Line<const T> sorted = vector_of<T>(call.inputs[0]);
  std::int64_t* places = plugin::View<std::int64_t>(call.outputs[0]).data();
  for_each_block(device, vector_of<T>(call.inputs[1]),
                 [&](std::int64_t first, Line<const T> values) {
                   Searcher<T, right>(sorted).find(values, places + first);
                   if constexpr (std::is_floating_point_v<T>) {
                     for (std::int64_t i = 0; i < values.size; ++i) {
                       if (std::isnan(values[i])) {
                         places[first + i] = right ? sorted.size : first_nan(sorted);
                       }
                     }
                   }
                 });
}

/// `passed` counts the points that are not above x.
double interpolated(Line<const double> xp, Line<const double> fp, double x, std::int64_t passed) {
  if (passed == 0 || passed == xp.size) {
    return std::isnan(x) ? x : fp[passed == 0 ? 0 : passed - 1];
  }
  const double start = xp[passed - 1];
  const double before = fp[passed - 1];
  const double after = fp[passed];
  const double y = ((after - before) / (xp[passed] - start) * (x - start)) + before;
  const bool stays = std::isnan(y) && std::isinf(before) && !std::isnan(after) && after != -before;
  return x == start || stays ? before : y;
}

}  // namespace
}  // namespace order

void search(Device& device, const tenon_call& call) {
  visit(plugin::dtype(*call.inputs[0]), [&]<class Given>() {
    using T = std::conditional_t<std::is_same_v<Given, bool>, std::uint8_t, Given>;
    if constexpr (!is_complex_v<T>) {
      const bool right = call.params.search->right != 0;
      (right ? order::search_as<T, true> : order::search_as<T, false>)(device, call);
    }
  });
}

void interp(Device& device, const tenon_call& call) {
  const auto xp = order::vector_of<double>(call.inputs[1]);
  const auto fp = order::vector_of<double>(call.inputs[2]);
  double* y = plugin::View<double>(call.outputs[0]).data();
  const auto fill = [=](std::int64_t first, plugin::Line<const double> x) {
    std::array<std::int64_t, order::search_block> passed;
    order::Searcher<double, true>(xp).find(x, passed.data());
    for (std::int64_t i = 0; i < x.size; ++i) {
      y[first + i] = order::interpolated(xp, fp, x[i], passed[i]);
    }
  };
  order::for_each_block(device, order::vector_of<double>(call.inputs[0]), fill);
}

}  // namespace tenon::cpu
