#include <tenon/convolution.hpp>
#include <tenon/signal.hpp>

#include "functions/rows/rows.hpp"

namespace tenon::functions {
namespace {

template <auto Convolve>
Tensor in_mode(const Tensor& a, const Tensor& v, std::string_view mode) {
  return Convolve(a, v, choice<ConvolveMode>("mode", mode, {"full", "same", "valid"}));
}

/// One result for one axis, and otherwise a tuple.
Value gradients(const Tensor& y, Value& given, const Axes& axes, Int edge_order) {
  Shape listed = axes.list().value_or(Shape{});
  for (int axis = 0; !axes.list() && axis < y.rank(); ++axis) {
    listed.push_back(axis);
  }
  Sequence& spacings = items_of(given);
  const bool is_shared = spacings.size() == 1 && (to<Operand>(spacings[0]).tensor() == nullptr ||
                                                  spacings[0].get<Tensor>()->rank() == 0);
  if (!spacings.empty() && !is_shared && spacings.size() != listed.size()) {
    throw ArgumentError("gradient: expected one distance, or a spacing for each of the axes " +
                        to_string(listed));
  }
  std::vector<Tensor> results;
  for (std::size_t k = 0; k < listed.size(); ++k) {
    const Operand spacing = spacings.empty() ? 1.0 : to<Operand>(spacings[is_shared ? 0 : k]);
    results.push_back(gradient(y, spacing, listed[k], edge_order));
  }
  return results.size() == 1 ? results[0] : value_of(std::move(results));
}

void add_network_convolutions(Table& table) {
  table.add("conv(x, filters, *, stride=1, padding=0, dilation=1, groups=1)",
            "A network's convolution of (n, c, ...) with (f, c / groups, ...), to (n, f, ...).",
            [](const Tensor& x, const Tensor& filters, const Shape& stride, const Shape& padding,
               const Shape& dilation,
               Int groups) { return conv(x, filters, {stride, padding, dilation, groups}); });
  table.add(
      "conv_transpose(y, filters, *, stride=1, padding=0, output_padding=0, dilation=1, groups=1)",
      "The transpose of conv in its signal.",
      [](const Tensor& y, const Tensor& filters, const Shape& stride, const Shape& padding,
         const Shape& output_padding, const Shape& dilation, Int groups) {
        return conv_transpose(y, filters, {stride, padding, dilation, groups}, output_padding);
      });
  table.add("conv_transpose_filters(x, y, window, *, stride=1, padding=0, dilation=1, groups=1)",
            "The transpose of conv in its filters, whose spatial shape is window.",
            [](const Tensor& x, const Tensor& y, const Shape& window, const Shape& stride,
               const Shape& padding, const Shape& dilation, Int groups) {
              return conv_transpose_filters(x, y, window, {stride, padding, dilation, groups});
            });
}

}  // namespace

void add_signal(Table& table) {
  add_network_convolutions(table);
  table.add("convolve(a, v, mode='full')", "The convolution of two vectors.", in_mode<convolve>);
  table.add("correlate(a, v, mode='valid')", "The sums of a[n + k] * conj(v[n]).",
            in_mode<correlate>);
  table.add("hanning(M, *, device=None)", "The Hann window.", hanning);
  table.add("hamming(M, *, device=None)", "The Hamming window.", hamming);
  table.add("blackman(M, *, device=None)", "The Blackman window.", blackman);
  table.add("bartlett(M, *, device=None)", "The triangular window.", bartlett);
  table.add("kaiser(M, beta, *, device=None)", "The Kaiser window.", kaiser);
  table.add("interp(x, xp, fp, left=None, right=None, period=None)",
            "At each x, the value of the straight lines through the points (xp, fp).",
            [](const Tensor& x, const Tensor& xp, const Tensor& fp, std::optional<Scalar> left,
               std::optional<Scalar> right,
               std::optional<double> period) { return interp(x, xp, fp, {left, right, period}); });
  table.add("diff(x|a, n=1, axis=-1, prepend=None, append=None)",
            "The differences between neighbours, n times over.", diff);
  table.add("gradient(f, *varargs, axis=None, edge_order=1)",
            "The derivative along each axis, from samples at the given distances or coordinates.",
            gradients);
  table.add("trapezoid(y, x=None, dx=1.0, axis=-1)", "The integral, by the trapezoidal rule.",
            trapezoid);
  table.add("unwrap(p, discont=None, axis=-1, *, period=6.283185307179586)",
            "With whole periods added, so that no jump exceeds half a period.",
            [](const Tensor& phase, std::optional<double> discont, Int axis, Scalar period) {
              return unwrap(phase, {discont, axis, period});
            });
  table.add("polyval(p, x)", "The polynomial with coefficients p, the highest first, at x.",
            polyval);
}

}  // namespace tenon::functions
