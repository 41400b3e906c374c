// For plugins in C++: typed, strided access to a tenon_view on host memory.
#pragma once

#include <tenon/plugin.h>

#include <cstdint>
#include <span>
#include <tenon/dtype.hpp>

namespace tenon::plugin {

inline DType dtype(const tenon_view& view) { return static_cast<DType>(view.dtype); }

inline std::span<const std::int64_t> shape(const tenon_view& view) {
  return {view.shape, static_cast<std::size_t>(view.rank)};
}

/// Whether the elements lie side by side in row-major order.
inline bool is_dense(const tenon_view& view) {
  std::int64_t expected = 1;
  for (int axis = view.rank - 1; axis >= 0; --axis) {
    if (view.shape[axis] != 1 && view.strides[axis] != expected) {
      return false;
    }
    expected *= view.shape[axis];
  }
  return true;
}

/// A set of axes, as bits: the first `count` of them.
constexpr std::uint32_t leading_axes(int count) {
  return static_cast<std::uint32_t>((std::uint64_t{1} << static_cast<unsigned>(count)) - 1);
}

/// The set that holds `axis` alone.
constexpr std::uint32_t only_axis(int axis) { return 1U << static_cast<unsigned>(axis); }

/// The number of elements that a set of axes spans.
inline std::int64_t extent(const tenon_view& view, std::uint32_t axes) {
  std::int64_t count = 1;
  for (int axis = 0; axis < view.rank; ++axis) {
    count *= (axes & only_axis(axis)) != 0 ? view.shape[axis] : 1;
  }
  return count;
}

/// The offset, in elements, of a row-major `position` among a set of axes, with the others at 0.
inline std::int64_t offset_of(const tenon_view& view, std::int64_t position,
                              std::uint32_t axes = ~0U) {
  std::int64_t offset = 0;
  for (int axis = view.rank - 1; axis >= 0 && position != 0; --axis) {
    if ((axes & only_axis(axis)) != 0) {
      offset += position % view.shape[axis] * view.strides[axis];
      position /= view.shape[axis];
    }
  }
  return offset;
}

/// Elements at a fixed distance.
template <class T>
struct Line {
  T* data;
  std::int64_t size;
  std::int64_t stride;

  T& operator[](std::int64_t i) const { return data[i * stride]; }
};

template <class T>
struct Matrix {
  T* data;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t row_stride;
  std::int64_t column_stride;

  T& operator()(std::int64_t row, std::int64_t column) const {
    return data[(row * row_stride) + (column * column_stride)];
  }
};

/// A view whose dtype is T. Use a const T for an input.
template <class T>
class View {
 public:
  explicit View(const tenon_view* view) : view_(view) {}

  [[nodiscard]] T* data() const { return static_cast<T*>(tenon_view_data(view_)); }
  [[nodiscard]] std::int64_t numel() const { return tenon_view_numel(view_); }

  /// The element at a row-major position.
  T& operator[](std::int64_t position) const { return data()[offset_of(*view_, position)]; }

  /// The lines along `axis`, counted in row-major order of the other axes.
  [[nodiscard]] std::int64_t line_count(int axis) const { return extent(*view_, ~only_axis(axis)); }
  [[nodiscard]] Line<T> line(int axis, std::int64_t which) const {
    return {data() + offset_of(*view_, which, ~only_axis(axis)), view_->shape[axis],
            view_->strides[axis]};
  }

  /// The matrices in the last two axes, counted in row-major order of the others.
  [[nodiscard]] std::int64_t matrix_count() const {
    return extent(*view_, leading_axes(view_->rank - 2));
  }
  [[nodiscard]] Matrix<T> matrix(std::int64_t which) const {
    const int row = view_->rank - 2;
    return {data() + offset_of(*view_, which, leading_axes(row)), view_->shape[row],
            view_->shape[row + 1], view_->strides[row], view_->strides[row + 1]};
  }

 private:
  const tenon_view* view_;
};

}  // namespace tenon::plugin
