// Fourier transforms.
#include <tenon/tenon.hpp>

#include "cases/case.hpp"
#include "cases/values.hpp"

namespace tenon::check {
namespace {

using Transform = Tensor (*)(const Tensor&, const FftOptions&);

/// The four transforms of signals that lie along `axis` of `shape`.
void transform_cases(Random& random, const Sink& sink, DType dtype, const Shape& shape, int axis) {
  const FftOptions options{shape[axis], axis,
                           random.pick({FftNorm::backward, FftNorm::ortho, FftNorm::forward})};
  const auto add = [&](const std::string& name, const Input& input, const auto& run) {
    sink({name + " of length " + std::to_string(shape[axis]) + " along " + std::to_string(axis),
          {input},
          run,
          tolerance_of("fft", dtype),
          [=](const Tensors&, const Tensor& result) { return max(abs(result), axis, true); }});
  };
  const auto plain = [&](Transform transform) {
    return [=](const Tensors& x) { return transform(x[0], options); };
  };
  Shape bins = shape;
  bins[axis] = (shape[axis] / 2) + 1;
  add("fft", draw_input(random, dtype, shape, Values::ordinary), plain(fft));
  add("rfft", draw_input(random, part_dtype(dtype), shape, Values::ordinary), plain(rfft));
  add("irfft", draw_input(random, dtype, bins, Values::ordinary), plain(irfft));
  const bool in_place = random.one_in(2);
  const Input spectrum =
      draw_input(random, dtype, shape, Values::ordinary, writable_layout(random));
  add(in_place ? "ifft in place" : "ifft", spectrum, [=](const Tensors& x) {
    if (!in_place) {
      return ifft(x[0], options);
    }
    ifft(x[0], options, x[0]);
    return x[0];
  });
}

}  // namespace

void fft_cases(Random& random, const Sink& sink, DType dtype) {
  const auto batched = [&](std::int64_t n) {
    Shape shape = random.pick<Shape>({{}, {1}, {3}, {8}, {17}, {2, 5}});
    const auto axis = static_cast<int>(random.below(shape.size() + 1));
    shape.insert(axis, n);
    transform_cases(random, sink, dtype, shape, axis);
  };
  for (std::int64_t n = 1; n <= 40; ++n) {
    batched(n);
  }
  for (const std::int64_t n :
       {49, 64, 97, 121, 128, 210, 243, 256, 289, 309, 625, 1000, 1021, 1024, 2 * 1021, 2048}) {
    batched(n);
  }
  for (const std::int64_t n : {4096, 10'007, 30'030, 131'072}) {
    transform_cases(random, sink, dtype, {n}, 0);
  }
  transform_cases(random, sink, dtype, {515, 256}, 1);
  transform_cases(random, sink, dtype, {60, 1031}, 0);
}

}  // namespace tenon::check
