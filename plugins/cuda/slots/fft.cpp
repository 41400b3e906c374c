// Transforms by cuFFT. A side whose lines it cannot step through goes by way of a packed copy.
#include <cstring>

#include "gpu/slots/axes.hpp"
#include "gpu/slots/program.hpp"
#include "gpu/slots/slots.hpp"
#include "slots/slots.hpp"

namespace tenon::cuda {
namespace {

using Side = Transforms::Side;

Side packed(const tenon_view& view, int axis) {
  return {plugin::dtype(view), view.shape[axis], 1, view.shape[axis]};
}

/// Empty unless the lines run forwards, and are evenly spaced.
std::optional<Side> side_of(const tenon_view& view, int axis) {
  gpu::Axes lines = gpu::axes_of(plugin::shape(view), {view.strides}, ~plugin::only_axis(axis));
  lines.coalesce();
  Side side = packed(view, axis);
  side.stride = view.strides[axis];
  side.distance = lines.rank() == 0 ? side.length * side.stride : lines[0].strides[0];
  if (lines.rank() > 1 || side.stride <= 0 || side.distance <= 0) {
    return std::nullopt;
  }
  return side;
}

/// Room for a view's elements, in which the lines along `axis` are packed.
struct Packed : gpu::Scratch {
  Packed(Device& device, const tenon_view& view, int axis)
      : Scratch(device, plugin::dtype(view), {view.shape, view.shape + view.rank}) {
    gpu::Sizes others = shape;
    others[axis] = 1;
    strides = gpu::dense_strides(others);
    for (std::int64_t& stride : strides) {
      stride *= shape[axis];
    }
    strides[axis] = 1;
  }
};

/// y = x times a real number. `y` may be `x`.
void copy_scaled(Device& device, const tenon_view& x, const tenon_view& y, double scale) {
  gpu::Program program(x);
  if (scale != 1) {
    const DType dtype = program.dtype();
    const DType part = part_dtype(dtype);
    const auto narrow = static_cast<float>(scale);
    tenon_scalar value{};
    std::memcpy(&value, part == float64 ? static_cast<const void*>(&scale) : &narrow,
                itemsize(part));
    const int factor = program.scalar(part, value);
    const auto scaled = [&](tenon_op take) {
      return program.apply(TENON_OP_MULTIPLY, part,
                           is_complex(dtype) ? program.apply(take, part, 0) : 0, factor);
    };
    const int real = scaled(TENON_OP_REAL_PART);
    if (is_complex(dtype)) {
      program.apply(TENON_OP_MAKE_COMPLEX, dtype, real, scaled(TENON_OP_IMAG_PART));
    }
  }
  gpu::run_map(device, program, y);
}

/// cuFFT counts on the first bin being real, and for an even length the last.
void clear_imaginary_ends(Device& device, const Packed& spectra, const Transforms& transforms) {
  const std::int64_t bins = transforms.input.length;
  gpu::Strided ends = spectra;
  ends.dtype = part_dtype(spectra.dtype);
  ends.byte_offset = itemsize(ends.dtype);
  ends.shape = {transforms.count, transforms.length % 2 == 0 ? 2 : 1};
  ends.strides = {2 * bins, 2 * (bins - 1)};
  gpu::Program zero(ends.shape);
  zero.scalar(ends.dtype, {});
  gpu::run_map(device, zero, ends);
}

/// False if cuFFT has no such transform.
bool transform(Device& device, const tenon_view& x, const tenon_view& y,
               const tenon_fft_params& params) {
  const auto direct = [&](const tenon_view& view) {
    const bool is_aligned =
        device.misalignment(view, 2 * itemsize(part_dtype(plugin::dtype(x)))) == 0;
    return is_aligned ? side_of(view, params.axis) : std::nullopt;
  };
  // This kind overwrites its input, so it always gets a copy, which is scaled on the way.
  const bool gives_reals = params.kind == TENON_FFT_REAL_INVERSE;
  const std::optional<Side> input = gives_reals ? std::nullopt : direct(x);
  const std::optional<Side> output = direct(y);
  const Transforms transforms{params.length, plugin::extent(x, ~plugin::only_axis(params.axis)),
                              input.value_or(packed(x, params.axis)),
                              output.value_or(packed(y, params.axis))};
  const auto plan = device.with_room([&] { return device.fourier()->plan(transforms); });
  if (plan == nullptr) {
    return false;
  }
  std::optional<Packed> before;
  std::optional<Packed> after;
  if (!input) {
    copy_scaled(device, x, before.emplace(device, x, params.axis), output ? params.scale : 1);
  }
  if (gives_reals) {
    clear_imaginary_ends(device, *before, transforms);
  }
  const tenon_view result = output ? y : after.emplace(device, y, params.axis);
  const gpu::Scratch work(device, uint8, {std::max<std::int64_t>(plan->work_bytes(), 1)});
  plan->run(pointer_to(before ? *before : x), pointer_to(result), pointer_to(work),
            gives_reals || params.kind == TENON_FFT_INVERSE);
  ++device.counts.dispatches;
  if (!output || (input && params.scale != 1)) {
    copy_scaled(device, result, y, params.scale);
  }
  return true;
}

}  // namespace

bool is_plain_transform(const tenon_call& call) {
  const tenon_fft_params& params = *call.params.fft;
  return params.length > 1 && params.scale == 1 && params.kind != TENON_FFT_REAL_INVERSE &&
         side_of(*call.inputs[0], params.axis) && side_of(*call.outputs[0], params.axis);
}

void fft(Device& device, const tenon_call& call) {
  const tenon_fft_params& params = *call.params.fft;
  if (params.length == 1 || device.fourier() == nullptr ||
      !transform(device, *call.inputs[0], *call.outputs[0], params)) {
    gpu::fft(device, call);
  }
}

}  // namespace tenon::cuda
