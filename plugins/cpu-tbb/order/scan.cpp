// Each line is accumulated from first to last, so a result depends on neither layout nor threads.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <limits>
#include <tenon/plugin/view.hpp>

#include "device/walk.hpp"
#include "order/arithmetic.hpp"
#include "order/order.hpp"

namespace tenon::cpu {
namespace order {
namespace {

constexpr std::int64_t elements_per_task = 32768;
/// The most lines that advance together. Their totals stay in the first-level cache.
constexpr std::int64_t max_abreast = 1024;
/// With fewer, waiting for each total to come back from memory costs more than a second pass.
constexpr std::int64_t min_abreast = 4;

/// Narrow integers widen only so that C++ does not make them signed.
template <class T>
using Total = std::conditional_t<std::is_integral_v<T>,
                                 std::conditional_t<sizeof(T) <= 4, std::uint32_t, std::uint64_t>,
                                 std::conditional_t<is_complex_v<T>, std::complex<double>, double>>;

struct Times {
  template <class T>
  T operator()(T a, T b) const {
    if constexpr (is_complex_v<T>) {
      // As NumPy's, with no attempt to recover infinities.
      return {(a.real() * b.real()) - (a.imag() * b.imag()),
              (a.real() * b.imag()) + (a.imag() * b.real())};
    } else {
      return a * b;
    }
  }
};

template <class T>
bool is_nan(T x) {
  const auto z = convert<std::complex<double>>(x);
  return std::isnan(z.real()) || std::isnan(z.imag());
}

template <class T>
T with_plain_nans(T x) {
  if constexpr (is_complex_v<T>) {
    return {with_plain_nans(x.real()), with_plain_nans(x.imag())};
  } else {
    return is_nan(x) ? convert<T>(std::numeric_limits<float>::quiet_NaN()) : x;
  }
}

/// Lines at a fixed distance: a line is a column.
template <class T>
using Lines = plugin::Matrix<T>;

template <class T, class Combine>
void scan_each(Lines<const T> x, Lines<T> y) {
  for (std::int64_t line = 0; line < x.columns; ++line) {
    auto total = convert<Total<T>>(x(0, line));
    y(0, line) = x(0, line);
    for (std::int64_t i = 1; i < x.rows; ++i) {
      total = Combine{}(total, convert<Total<T>>(x(i, line)));
      y(i, line) = convert<T>(total);
    }
  }
}

/// The output's lines lie side by side, so the compiler vectorises across them.
template <class T, class Combine>
void scan_abreast(Lines<const T> x, Lines<T> y, Total<T>* __restrict totals) {
  for (std::int64_t line = 0; line < x.columns; ++line) {
    totals[line] = convert<Total<T>>(x(0, line));
    y.data[line] = x(0, line);
  }
  for (std::int64_t i = 1; i < x.rows; ++i) {
    T* __restrict row = &y(i, 0);
    for (std::int64_t line = 0; line < x.columns; ++line) {
      totals[line] = Combine{}(totals[line], convert<Total<T>>(x(i, line)));
      row[line] = convert<T>(totals[line]);
    }
  }
  // Which of two NaNs survives may differ between the loop's vector body and its tail, and where
  // the tail falls depends on how threads share the lines. A NaN lasts to the end of its line.
  if (std::any_of(totals, totals + x.columns, is_nan<Total<T>>)) {
    for (std::int64_t i = 0; i < x.rows; ++i) {
      std::transform(&y(i, 0), &y(i, 0) + x.columns, &y(i, 0), with_plain_nans<T>);
    }
  }
}

/// `count` lines that start at `offsets` and are `steps` apart.
struct Run {
  const tenon_view& x;
  const tenon_view& y;
  int axis;
  Walk<2>::Offsets offsets;
  Walk<2>::Offsets steps;
  std::int64_t count;
  bool abreast;
};

template <class T, class Combine>
void scan_run(const Run& run) {
  const std::int64_t length = run.x.shape[run.axis];
  Lines<const T> x{plugin::View<const T>(&run.x).data() + run.offsets[0], length, run.count,
                   run.x.strides[run.axis], run.steps[0]};
  Lines<T> y{plugin::View<T>(&run.y).data() + run.offsets[1], length, run.count,
             run.y.strides[run.axis], run.steps[1]};
  if (!run.abreast) {
    scan_each<T, Combine>(x, y);
    return;
  }
  // Raw bytes, since an array of complex numbers would be zeroed for every run.
  alignas(64) std::array<std::byte, max_abreast * sizeof(Total<T>)> totals;
  for (std::int64_t done = 0; done < run.count; done += max_abreast) {
    const std::int64_t count = std::min(max_abreast, run.count - done);
    scan_abreast<T, Combine>({&x(0, done), length, count, x.row_stride, x.column_stride},
                             {&y(0, done), length, count, y.row_stride, 1},
                             reinterpret_cast<Total<T>*>(totals.data()));
  }
}

using Kernel = void (*)(const Run&);

Kernel kernel_for(DType dtype, tenon_reduction reduction) {
  return visit(dtype, [&]<class Given>() -> Kernel {
    using T = std::conditional_t<std::is_same_v<Given, bool>, std::uint8_t, Wrapping<Given>>;
    return reduction == TENON_REDUCE_SUM ? scan_run<T, std::plus<>> : scan_run<T, Times>;
  });
}

}  // namespace
}  // namespace order

void scan(Device& device, const tenon_call& call) {
  const tenon_view& x = *call.inputs[0];
  const tenon_view& y = *call.outputs[0];
  const int axis = call.params.axis->axis;
  const order::Kernel kernel = order::kernel_for(plugin::dtype(x), call.params.axis->reduction);
  const Walk<2> lines = walk_lines(x, y, axis);
  const bool abreast = lines.inner_strides()[1] == 1 && lines.inner_length() >= order::min_abreast;
  std::int64_t grain = 1 + (order::elements_per_task / x.shape[axis]);
  if (y.strides[axis] != 1) {
    // Long stretches of each row keep the prefetcher busy, and threads out of one cache line.
    const std::int64_t share = (lines.size() + device.threads.count() - 1) / device.threads.count();
    const std::int64_t least = 256 / itemsize(plugin::dtype(x));
    grain = std::max(grain,
                     std::min(lines.inner_length(), std::clamp(share, least, order::max_abreast)));
  }
  device.threads.parallel_for(lines.size(), grain, [&](std::int64_t begin, std::int64_t end) {
    lines.for_each_run(begin, end, [&](const Walk<2>::Offsets& offsets, std::int64_t count) {
      kernel({x, y, axis, offsets, lines.inner_strides(), count, abreast});
    });
  });
}

}  // namespace tenon::cpu
