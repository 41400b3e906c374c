// Gather and scatter. Scatter sorts its positions instead of using atomics, so that its result is
// the same on every run, and for every dtype on every device.
#include <tenon/plugin/guard.hpp>

#include "gpu/cost.hpp"
#include "gpu/slots/axes.hpp"
#include "gpu/slots/slots.hpp"
#include "gpu/slots/sort.hpp"

namespace tenon::gpu {
namespace {

/// The values for one position that a thread adds up in one pass.
constexpr std::int64_t block = 128;
constexpr double cost_of_element = 8 * cost::access(uint64);

/// The view with each line that is broadcast kept once.
Strided distinct_lines(const tenon_view& view, int axis) {
  Strided distinct = view;
  for (int other = 0; other < view.rank; ++other) {
    distinct.shape[other] = other != axis && view.strides[other] == 0 ? 1 : view.shape[other];
  }
  return distinct;
}

class Scatter {
 public:
  Scatter(Device& device, const tenon_call& call)
      : device_(device),
        values_(*call.inputs[0]),
        y_(*call.outputs[0]),
        axis_(call.params.axis->axis),
        positions_(distinct_lines(*call.inputs[1], axis_)),
        sorted_(sort_lines(device, positions_, axis_, SortKey::position)) {}

  void assign() const {
    const Element& bits = raw(itemsize(plugin::dtype(y_)));
    Launch launch = start("scatter_assign.glsl", uint32);
    launch.reads("order", *sorted_.order)
        .reads("values", values_, {&bits})
        .writes("y", y_, {&bits});
    finish(launch);
  }

  void accumulate() const {
    const DType dtype = plugin::dtype(y_);
    const Scratch sums(device_, computed(dtype), Strided(values_).shape);
    for (std::int64_t spacing = 1; spacing == 1 || spacing < values_.shape[axis_];
         spacing *= block) {
      Launch launch = start("scatter_sum.glsl", dtype);
      launch.constant("IS_FIRST", spacing == 1).updates("sums", sums);
      launch.index("spacing", spacing).index("sums_step", sums.strides[axis_]);
      launch.index("reach", spacing * block);
      if (spacing == 1) {
        launch.reads("order", *sorted_.order).reads("values", values_);
      }
      finish(launch);
    }
    Launch launch = start("scatter_add.glsl", dtype);
    finish(launch.reads("sums", sums).updates("y", y_));
  }

 private:
  [[nodiscard]] Launch start(const char* file, DType dtype) const {
    Launch launch(device_, {"scatter.glsl", file}, dtype);
    launch.axes("locate",
                axes_of(plugin::shape(values_),
                        {counting_strides(values_, axis_).data(),
                         sorted_line_strides(positions_, axis_).data(),
                         line_strides(values_, axis_).data(), line_strides(y_, axis_).data()}));
    launch.index("line_length", values_.shape[axis_]).reads("keys", *sorted_.keys);
    launch.index("values_step", values_.strides[axis_]).index("y_step", y_.strides[axis_]);
    return launch;
  }

  void finish(Launch& launch) const {
    launch.run_threads(tenon_view_numel(&values_), cost_of_element);
  }

  Device& device_;
  const tenon_view& values_;
  const tenon_view& y_;
  int axis_;
  Strided positions_;
  Sorted sorted_;
};

}  // namespace

void gather(Device& device, const tenon_call& call) {
  const tenon_view& x = *call.inputs[0];
  const tenon_view& positions = *call.inputs[1];
  const tenon_view& y = *call.outputs[0];
  const int axis = call.params.axis->axis;
  const Element& bits = raw(itemsize(plugin::dtype(x)));
  Launch(device, {"gather.glsl"})
      .reads("x", x, {&bits})
      .reads("positions", positions, {&raw(8)})
      .writes("y", y, {&bits})
      .index("x_step", x.strides[axis])
      .axes("locate",
            axes_of(plugin::shape(y), {y.strides, positions.strides, line_strides(x, axis).data()}))
      .run_threads(tenon_view_numel(&y), cost_of_element);
}

void scatter(Device& device, const tenon_call& call) {
  if (call.outputs[0]->shape[call.params.axis->axis] > std::numeric_limits<std::uint32_t>::max()) {
    plugin::decline("it scatters into no line of 2^32 elements or more");
  }
  const Scatter plan(device, call);
  if (call.params.axis->reduction == TENON_REDUCE_SUM) {
    plan.accumulate();
  } else {
    plan.assign();
  }
}

}  // namespace tenon::gpu
