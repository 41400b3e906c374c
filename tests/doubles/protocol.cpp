// A float64 plugin with BackendBase's own kernels and `reduce`, and no `map` to lower them onto.
#include <tenon/plugin.h>

#include <tenon/plugin/guard.hpp>
#include <tenon/plugin/view.hpp>

namespace {

using namespace tenon::plugin;

void copy(const tenon_call& call) {
  const View<const double> x(call.inputs[0]);
  const View<double> y(call.outputs[0]);
  for (std::int64_t i = 0; i < y.numel(); ++i) {
    y[i] = x[i];
  }
}

/// With dense inputs, stacking is concatenating.
void join(const tenon_call& call) {
  const std::int64_t rows = extent(*call.outputs[0], leading_axes(call.params.axis->axis));
  double* y = View<double>(call.outputs[0]).data();
  for (std::int64_t row = 0; row < rows; ++row) {
    for (int k = 0; k < call.input_count; ++k) {
      const View<const double> x(call.inputs[k]);
      const std::int64_t width = x.numel() / rows;
      for (std::int64_t i = 0; i < width; ++i) {
        *y++ = x.data()[(row * width) + i];
      }
    }
  }
}

void sum_or_mean(const tenon_call& call) {
  if (call.params.reduce->reduction != TENON_REDUCE_SUM) {
    decline("only sums");
  }
  const tenon_view& x = *call.inputs[0];
  const View<double> y(call.outputs[0]);
  const std::uint32_t axes = call.params.reduce->axes;
  const std::int64_t count = extent(x, axes);
  for (std::int64_t i = 0; i < y.numel(); ++i) {
    const double* first = View<const double>(&x).data() + offset_of(x, i, ~axes);
    long double total = 0;  // A running sum in double would drift.
    for (std::int64_t j = 0; j < count; ++j) {
      total += first[offset_of(x, j, axes)];
    }
    y[i] = static_cast<double>(call.slot == TENON_SLOT_MEAN ? total / count : total);
  }
}

void fftfreq(const tenon_call& call) {
  const View<double> y(call.outputs[0]);
  const std::int64_t n = y.numel();
  for (std::int64_t k = 0; k < n; ++k) {
    y[k] = static_cast<double>(2 * k < n ? k : k - n) / static_cast<double>(n) /
           call.params.fftfreq->spacing;
  }
}

}  // namespace

const tenon_plugin* tenon_plugin_init(uint32_t /*host_abi_version*/) {
  static const tenon_plugin table{
      .struct_size = sizeof table,
      .abi_version = TENON_ABI_VERSION,
      .backend_name = "protocol",
      .copy = stateless_kernel<copy>,
      .concatenate = stateless_kernel<join>,
      .stack = stateless_kernel<join>,
      .mean = stateless_kernel<sum_or_mean>,
      .fftfreq = stateless_kernel<fftfreq>,
      .reduce = stateless_kernel<sum_or_mean>,
  };
  return &table;
}
