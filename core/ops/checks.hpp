// Checks of arguments that many functions share. `op` is the name in the error message.
#pragma once

#include <cstdint>
#include <string_view>
#include <tenon/shape.hpp>
#include <tenon/tensor.hpp>

namespace tenon::core {

/// From [-rank, rank) to [0, rank).
int checked_axis(std::string_view op, std::int64_t axis, std::size_t rank);
/// The same for each, in the given order, with none twice. By default all.
Shape checked_axes(std::string_view op, const Axes& axes, std::size_t rank);
/// As bits.
std::uint32_t axis_set(const Shape& axes);

inline bool contains(std::uint32_t set, std::size_t axis) { return ((set >> axis) & 1U) != 0; }

/// Widens `shape` to what it and `other` broadcast to.
void broadcast_with(std::string_view op, Shape& shape, const Shape& other);
void check_broadcasts(std::string_view op, const Shape& from, const Shape& to);

/// Fills in the -1 that `shape` may have, so that it holds `elements`.
Shape inferred_shape(std::string_view op, Shape shape, std::int64_t elements);

void check_writable(std::string_view op, const Tensor& out);
/// Refuses to write complex values to a real tensor.
void check_keeps_imaginary(std::string_view op, DType source, DType target);
/// For a result that is written to `out`: it is writable, and its dtype is not of a lower kind.
void check_output(std::string_view op, const Tensor& out, DType dtype);

/// `shape[first:last]`.
inline Shape part_of(const Shape& shape, std::size_t first, std::size_t last) {
  return Shape(std::span(shape.begin() + first, shape.begin() + last));
}

inline Shape joined(Shape first, const Shape& second) {
  for (const std::int64_t length : second) {
    first.push_back(length);
  }
  return first;
}

}  // namespace tenon::core
