// Convolution as a contraction with a view of the signal's windows.
#include <algorithm>
#include <numeric>
#include <string>
#include <tenon/creation.hpp>
#include <tenon/elementwise.hpp>
#include <tenon/linalg.hpp>
#include <tenon/views.hpp>

#include "ops/checks.hpp"
#include "ops/convolve/convolution.hpp"
#include "ops/views.hpp"

namespace tenon::core {
namespace {

/// A backend may copy the windows out, so it is shown about this many bytes of them at a time.
constexpr std::int64_t window_bytes = std::int64_t{64} << 20;

Tensor narrow(const Tensor& x, std::size_t axis, std::int64_t start, std::int64_t length) {
  return view_of(x, narrowed(data(x), static_cast<int>(axis), start, length));
}

Shape spatial(const Shape& shape) { return part_of(shape, 2, shape.size()); }

/// Some of the batch, and some positions along the response's first spatial axis.
struct Piece {
  std::int64_t sample;
  std::int64_t samples;
  std::int64_t row;
  std::int64_t rows;
};

class Lowering {
 public:
  Lowering(Convolution geometry, DType dtype) : geometry_(std::move(geometry)), dtype_(dtype) {
    const std::string taps = std::string("ijk").substr(0, rank());
    const std::string places = std::string("xyz").substr(0, rank());
    window_labels_ = "ngc" + taps + places;
    filter_labels_ = "gfc" + taps;
    response_labels_ = "ngf" + places;
  }

  [[nodiscard]] Tensor response(const Tensor& x, const Tensor& w) const {
    const Tensor all = windows(padded(x));
    const std::string subscripts = filter_labels_ + ',' + window_labels_ + "->" + response_labels_;
    const std::vector<Piece> parts = pieces();
    if (parts.size() == 1) {
      return reshape(einsum(subscripts, grouped(w, 0), all), geometry_.response);
    }
    Tensor y = empty(geometry_.response, dtype_);
    for (const Piece& piece : parts) {
      cut(grouped(y, 1), piece).assign(einsum(subscripts, grouped(w, 0), cut(all, piece)));
    }
    return y;
  }

  [[nodiscard]] Tensor filters(const Tensor& x, const Tensor& y) const {
    const Tensor all = windows(padded(x));
    const std::string subscripts = response_labels_ + ',' + window_labels_ + "->" + filter_labels_;
    Tensor total;
    for (const Piece& piece : pieces()) {
      Tensor part = einsum(subscripts, cut(grouped(y, 1), piece), cut(all, piece));
      total = total.defined() ? std::move(total) + std::move(part) : part;
    }
    return reshape(total, geometry_.filters);
  }

  [[nodiscard]] Tensor signal(const Tensor& y, const Tensor& w) const {
    if (count(geometry_.strides) == 1) {
      return mirrored(y, w);
    }
    Shape shape = geometry_.signal;
    for (std::size_t axis = 0; axis < rank(); ++axis) {
      shape[axis + 2] = std::max(reach(axis), geometry_.paddings[axis] + shape[axis + 2]);
    }
    Tensor x = zeros(shape, dtype_);
    const std::string subscripts = filter_labels_ + ',' + response_labels_ + "->" + window_labels_;
    for (const Piece& piece : pieces()) {
      add_to_windows(cut(windows(x), piece),
                     einsum(subscripts, grouped(w, 0), cut(grouped(y, 1), piece)), 0);
    }
    for (std::size_t axis = 0; axis < rank(); ++axis) {
      x = narrow(x, axis + 2, geometry_.paddings[axis], geometry_.signal[axis + 2]);
    }
    return x;
  }

 private:
  [[nodiscard]] std::size_t rank() const { return geometry_.rank(); }

  /// How much of the padded signal the filters cover.
  [[nodiscard]] std::int64_t reach(std::size_t axis) const {
    return ((geometry_.response[axis + 2] - 1) * geometry_.strides[axis]) +
           ((geometry_.filters[axis + 2] - 1) * geometry_.dilations[axis]) + 1;
  }

  /// With the groups split off an axis. That always gives a view.
  [[nodiscard]] Tensor grouped(const Tensor& x, std::size_t axis) const {
    Shape shape = x.shape();
    shape[axis] /= geometry_.groups;
    shape.insert(axis, geometry_.groups);
    return reshape(x, shape);
  }

  /// What the filters cover. Here a padding may be negative, and then cuts.
  [[nodiscard]] Tensor padded(Tensor x) const {
    Shape shape = x.shape();
    Shape starts;
    for (std::size_t axis = 0; axis < rank(); ++axis) {
      const std::int64_t padding = geometry_.paddings[axis];
      const std::int64_t length = shape[axis + 2];
      const std::int64_t first = std::clamp<std::int64_t>(-padding, 0, length);
      x = narrow(x, axis + 2, first, std::clamp(reach(axis) - padding, first, length) - first);
      shape[axis + 2] = reach(axis);
      starts.push_back(first + padding);
    }
    if (shape == x.shape()) {
      return x;
    }
    Tensor whole = zeros(shape, dtype_);
    if (x.numel() != 0) {
      Tensor inside = whole;
      for (std::size_t axis = 0; axis < rank(); ++axis) {
        inside = narrow(inside, axis + 2, starts[axis], x.shape()[axis + 2]);
      }
      inside.assign(x);
    }
    return whole;
  }

  /// A padded signal as (n, groups, c / groups, taps..., places...).
  [[nodiscard]] Tensor windows(const Tensor& x) const {
    View view = data(grouped(x, 1));
    view.shape = joined(joined(part_of(view.shape, 0, 3), spatial(geometry_.filters)),
                        spatial(geometry_.response));
    for (std::size_t axis = 0; axis < rank(); ++axis) {
      const std::int64_t step = view.strides[axis + 3];
      view.strides[axis + 3] = step * geometry_.dilations[axis];
      view.strides.push_back(step * geometry_.strides[axis]);
    }
    return view_of(x, std::move(view));
  }

  [[nodiscard]] std::vector<Piece> pieces() const {
    const Shape& y = geometry_.response;
    const std::int64_t row_bytes = geometry_.signal[1] * count(spatial(geometry_.filters)) *
                                   count(part_of(y, 3, y.size())) * itemsize(dtype_);
    const std::int64_t rows = std::max<std::int64_t>(window_bytes / row_bytes, 1);
    const std::int64_t samples = std::max<std::int64_t>(rows / y[2], 1);
    std::vector<Piece> all;
    for (std::int64_t sample = 0; sample < y[0]; sample += samples) {
      for (std::int64_t row = 0; row < y[2]; row += rows) {
        all.push_back({sample, std::min(samples, y[0] - sample), row, std::min(rows, y[2] - row)});
      }
    }
    return all;
  }

  /// Of the windows or of the response.
  [[nodiscard]] Tensor cut(const Tensor& x, const Piece& piece) const {
    return narrow(narrow(x, 0, piece.sample, piece.samples), x.rank() - rank(), piece.row,
                  piece.rows);
  }

  /// Without strides, the transpose is a convolution too, with the filters turned round.
  [[nodiscard]] Tensor mirrored(const Tensor& y, const Tensor& w) const {
    Convolution other = geometry_;
    std::swap(other.signal, other.response);
    other.filters[0] = geometry_.signal[1];
    other.filters[1] = geometry_.filters[0] / geometry_.groups;
    Shape taps;
    for (std::size_t axis = 0; axis < rank(); ++axis) {
      other.paddings[axis] =
          ((other.filters[axis + 2] - 1) * other.dilations[axis]) - other.paddings[axis];
      taps.push_back(static_cast<std::int64_t>(axis) + 3);
    }
    const Tensor turned = reshape(flip(swapaxes(grouped(w, 0), 1, 2), taps), other.filters);
    return Lowering(other, dtype_).response(y, turned);
  }

  /// Windows overlap, so each launch takes only a run of taps that never meet.
  void add_to_windows(const Tensor& target, const Tensor& terms, std::size_t axis) const {
    if (axis == rank()) {
      add(target, terms, target);
      return;
    }
    const std::int64_t stride = geometry_.strides[axis];
    const std::int64_t run = stride / std::gcd(stride, geometry_.dilations[axis]);
    const std::int64_t taps = geometry_.filters[axis + 2];
    for (std::int64_t tap = 0; tap < taps; tap += run) {
      const std::int64_t length = std::min(run, taps - tap);
      add_to_windows(narrow(target, axis + 3, tap, length), narrow(terms, axis + 3, tap, length),
                     axis + 1);
    }
  }

  Convolution geometry_;
  DType dtype_;
  std::string window_labels_;
  std::string filter_labels_;
  std::string response_labels_;
};

}  // namespace

Tensor lowered_convolution(const Convolution& geometry, tenon_convolve_kind kind, const Tensor& a,
                           const Tensor& b) {
  const Lowering lowering(geometry, a.dtype());
  Tensor result;
  if (kind == TENON_CONVOLVE_RESPONSE) {
    result = lowering.response(a, b);
  } else {
    result = kind == TENON_CONVOLVE_SIGNAL ? lowering.signal(a, b) : lowering.filters(a, b);
  }
  return result.is_contiguous() ? result : copy(result);
}

}  // namespace tenon::core
