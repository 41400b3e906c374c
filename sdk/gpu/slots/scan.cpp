// Running sums and products. Where a line is cut into chunks, their totals are found and scanned
// first.
#include "gpu/cost.hpp"
#include "gpu/slots/axes.hpp"
#include "gpu/slots/slots.hpp"
#include "gpu/slots/teams.hpp"

namespace tenon::gpu {
namespace {

/// The neighbouring elements that a thread takes in one step.
constexpr int run_length = 4;

/// `y` may be `x`.
void scan_axis(Device& device, const tenon_view& x, const tenon_view& y, int axis, bool is_sum) {
  const DType dtype = computed(plugin::dtype(x));
  const std::uint32_t along = plugin::only_axis(axis);
  const Teams teams(device.limits(), plugin::extent(x, ~along),
                    divide_up(x.shape[axis], run_length), runs_along(x, along), 2, 256);
  const Scratch totals(device, dtype, {teams.chunks, teams.chunks > 1 ? teams.lines : 1});
  const auto pass = [&](bool finds_totals) {
    Launch launch(device, {"teams.glsl", "scan.glsl"}, dtype);
    launch.constant("IS_SUM", is_sum).constant("RUN", run_length);
    launch.shared("partials", element(dtype), device.limits().group_size);
    launch.reads("x", x).writes("y", y).updates("totals", totals);
    launch.axes("locate_line", axes_of(plugin::shape(x), {x.strides, y.strides}, ~along));
    launch.index("x_step", x.strides[axis]).index("y_step", y.strides[axis]);
    launch.index("line_length", x.shape[axis]).word("finds_totals", finds_totals);
    teams.add_to(launch);
    launch.run(teams.groups(), 4 * cost::access(dtype) * static_cast<double>(tenon_view_numel(&x)));
  };
  if (teams.chunks > 1) {
    pass(true);
    scan_axis(device, totals, totals, 0, is_sum);
  }
  pass(false);
}

}  // namespace

void scan(Device& device, const tenon_call& call) {
  const tenon_axis_params& params = *call.params.axis;
  scan_axis(device, *call.inputs[0], *call.outputs[0], params.axis,
            params.reduction == TENON_REDUCE_SUM);
}

}  // namespace tenon::gpu
