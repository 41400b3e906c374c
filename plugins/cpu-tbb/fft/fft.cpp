#include "fft/fft.hpp"

#include <memory>
#include <tenon/plugin/view.hpp>

#include "fft/line_plan.hpp"
#include "fft/tile_plan.hpp"

namespace tenon::cpu {
namespace fourier {
namespace {

/// Whether lines go side by side in tiles, rather than one at a time, which is slower for strided
/// lines. The thread count has no say, since the two ways round differently.
template <class T>
bool prefers_tiles(std::int64_t length, std::int64_t line_count, bool strided, int lanes) {
  const bool is_short = length < 256 && 2 * line_count > lanes;
  if (!strided && !is_short && Strands<T>::suit(length, lanes)) {
    return false;
  }
  if (length <= 128) {
    return true;
  }
  if (length <= (strided ? 16384 : 4096)) {
    return 2 * line_count > lanes;
  }
  if (strided) {
    return length <= 131072 && line_count >= 2 * lanes;
  }
  return length <= 16384 && line_count >= 4 * lanes;
}

template <class ChosenPlan, class T>
void run_cached(Device& device, const PlanKey& key, Extents extents, const Batch<T>& batch) {
  std::shared_ptr<const Plan> plan = device.fft_plans.find(key);
  if (!plan) {
    plan = std::make_shared<const ChosenPlan>(device, extents);
    device.fft_plans.keep(key, plan);
  }
  static_cast<const ChosenPlan&>(*plan).run(device, batch);
}

template <class T>
void run(Device& device, const tenon_fft_params& params, const tenon_view& x, const tenon_view& y) {
  const std::int64_t x_parts = params.kind == TENON_FFT_REAL_FORWARD ? 1 : 2;
  const std::int64_t y_parts = params.kind == TENON_FFT_REAL_INVERSE ? 1 : 2;
  const Walk<2> lines = walk_lines(x, y, params.axis, {x_parts, y_parts});
  const Batch<T> batch{
      .input = static_cast<const T*>(tenon_view_data(&x)),
      .input_stride = x.strides[params.axis] * x_parts,
      .output = static_cast<T*>(tenon_view_data(&y)),
      .output_stride = y.strides[params.axis] * y_parts,
      .lines = lines,
      .inverse = params.kind == TENON_FFT_INVERSE || params.kind == TENON_FFT_REAL_INVERSE,
      .scale = static_cast<T>(params.scale),
  };
  const Extents extents(params.length, x_parts != y_parts);
  const int lanes = kernels_for<T>(device.isa).lanes;
  const bool strided = plugin::extent(y, ~plugin::leading_axes(params.axis + 1)) > 1;
  const PlanKey key{params.length, batch.inverse ? y.dtype : x.dtype,
                    prefers_tiles<T>(extents.core_length(), lines.size(), strided, lanes)};
  if (key.tiled) {
    run_cached<TilePlan<T>>(device, key, extents, batch);
  } else {
    run_cached<LinePlan<T>>(device, key, extents, batch);
  }
}

}  // namespace
}  // namespace fourier

void fft(Device& device, const tenon_call& call) {
  const tenon_view& x = *call.inputs[0];
  if (x.dtype == TENON_FLOAT32 || x.dtype == TENON_COMPLEX64) {
    fourier::run<float>(device, *call.params.fft, x, *call.outputs[0]);
  } else {
    fourier::run<double>(device, *call.params.fft, x, *call.outputs[0]);
  }
}

}  // namespace tenon::cpu
