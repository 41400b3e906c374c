#include "convolve/convolve.hpp"

#include <algorithm>
#include <numeric>
#include <tenon/plugin/view.hpp>

#include "convolve/problem.hpp"
#include "linalg/matrix.hpp"

namespace tenon::cpu {
namespace convolution {
namespace {

Axis axis_of(const tenon_convolve_params& params, const tenon_view& x, const tenon_view& w,
             const tenon_view& y, int axis) {
  const int at = axis + 2;
  return {.length = x.shape[at],
          .taps = w.shape[at],
          .places = y.shape[at],
          .stride = params.strides[axis],
          .dilation = params.dilations[axis],
          .padding = params.paddings[axis],
          .step = {x.strides[at], w.strides[at], y.strides[at]}};
}

Problem problem_of(const tenon_convolve_params& params, const tenon_view& x, const tenon_view& w,
                   const tenon_view& y) {
  Problem problem;
  problem.samples = x.shape[0];
  problem.groups = params.groups;
  problem.channels = w.shape[1];
  problem.filters = w.shape[0] / params.groups;
  problem.sample_step = {x.strides[0], 0, y.strides[0]};
  problem.channel_step = {x.strides[1], w.strides[1], 0};
  problem.filter_step = {0, w.strides[0], y.strides[1]};
  problem.group_step = {problem.channels * x.strides[1], problem.filters * w.strides[0],
                        problem.filters * y.strides[1]};
  // A lone axis goes first, where taps share one copy of the signal. If it is short it goes last,
  // where several samples can fill a vector.
  const int last_place = params.rank == 1 && std::max(y.shape[2], w.shape[2]) >= 128 ? 0 : 2;
  for (int axis = 0; axis < params.rank; ++axis) {
    problem.axes[axis + 1 == params.rank ? last_place : axis] = axis_of(params, x, w, y, axis);
  }
  return problem;
}

Steps swapped(const Steps& steps) { return {steps.y, steps.w, steps.x}; }

/// The signal's positions that are `phase` modulo the stride meet only some evenly spaced taps.
/// With those reversed, they are the response of y to a convolution without a stride.
struct Phase {
  Phase(const Axis& whole, int64_t phase) : x_offset(phase * whole.step.x) {
    const int64_t common = std::gcd(whole.stride, whole.dilation);
    const int64_t period = whole.stride / common;
    const int64_t position = phase + whole.padding;
    int64_t last = whole.taps - 1;
    while (last >= 0 && (position - (last * whole.dilation)) % whole.stride != 0) {
      --last;
    }
    w_offset = last * whole.step.w;
    axis = {.length = whole.places,
            .taps = divide_up(last + 1, period),
            .places = divide_up(whole.length - phase, whole.stride),
            .stride = 1,
            .dilation = whole.dilation / common,
            .padding = ((last * whole.dilation) - position) / whole.stride,
            .step = {whole.step.y, -period * whole.step.w, whole.stride * whole.step.x}};
  }

  Axis axis;
  int64_t x_offset;
  int64_t w_offset;
};

/// Every phase that some tap reaches, of the axes from `axis` on.
template <class T>
void respond_by_phase(Device& device, Problem problem, std::size_t axis, const T* y, const T* w,
                      T* x) {
  if (axis == problem.axes.size()) {
    respond(device, problem, y, w, x);
    return;
  }
  const Axis whole = problem.axes[axis];
  for (int64_t start = 0; start < std::min(whole.stride, whole.length); ++start) {
    const Phase phase(whole, start);
    if (phase.axis.taps != 0) {
      problem.axes[axis] = phase.axis;
      respond_by_phase(device, problem, axis + 1, y, w + phase.w_offset, x + phase.x_offset);
    }
  }
}

template <class T>
void transpose(Device& device, const Problem& problem, const T* y, const T* w, T* x) {
  if (std::ranges::any_of(problem.axes, [](const Axis& axis) {
        return axis.taps < axis.stride || std::gcd(axis.stride, axis.dilation) != 1;
      })) {
    const auto& [first, second, third] = problem.axes;
    const int64_t lines = problem.samples * problem.groups * problem.channels;
    std::fill_n(x, lines * first.length * second.length * third.length, T{});
  }
  Problem turned = problem;
  std::swap(turned.channels, turned.filters);
  turned.sample_step = swapped(problem.sample_step);
  turned.group_step = swapped(problem.group_step);
  turned.channel_step = swapped(problem.filter_step);
  turned.filter_step = swapped(problem.channel_step);
  respond_by_phase(device, turned, 0, y, w, x);
}

/// The window of a filter with a wider dilation would be mostly gaps.
bool is_lone_line(const tenon_convolve_params& params, const tenon_view& x, const tenon_view& y) {
  return params.kind == TENON_CONVOLVE_RESPONSE && params.rank == 1 && params.strides[0] == 1 &&
         params.dilations[0] <= 2 && x.shape[0] * x.shape[1] * y.shape[1] == 1;
}

template <class T>
void convolve_as(Device& device, const tenon_call& call) {
  const tenon_convolve_params& params = *call.params.convolve;
  const tenon_view& a = *call.inputs[0];
  const tenon_view& b = *call.inputs[1];
  const tenon_view& c = *call.outputs[0];
  const auto elements = [](const tenon_view& view) { return plugin::View<T>(&view).data(); };
  if (is_lone_line(params, a, c)) {
    respond_along<T>(device, axis_of(params, a, b, c, 0), elements(a), elements(b), elements(c));
  } else if (params.kind == TENON_CONVOLVE_RESPONSE) {
    respond<T>(device, problem_of(params, a, b, c), elements(a), elements(b), elements(c));
  } else if (params.kind == TENON_CONVOLVE_SIGNAL) {
    transpose<T>(device, problem_of(params, c, b, a), elements(a), elements(b), elements(c));
  } else {
    fit_filters<T>(device, problem_of(params, a, c, b), elements(a), elements(b), elements(c));
  }
}

}  // namespace
}  // namespace convolution

void convolve(Device& device, const tenon_call& call) {
  if (plugin::dtype(*call.outputs[0]) == float32) {
    convolution::convolve_as<float>(device, call);
  } else {
    convolution::convolve_as<double>(device, call);
  }
}

}  // namespace tenon::cpu
