// A case's operand: values that belong to no runtime, and the layout to give them.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <tenon/tensor.hpp>
#include <vector>

#include "cases/random.hpp"

namespace tenon::check {

enum class Layout {
  dense,
  transposed,
  reversed,        ///< Every stride is negative.
  offset,          ///< Dense, but one element past the storage's alignment.
  padded,          ///< With gaps between the rows.
  stepped,         ///< Every second element of each row.
  repeated_first,  ///< Stride 0 on the first axis.
  repeated_last,   ///< Stride 0 on the last axis.
};

inline constexpr int layout_count = 8;

Layout any_layout(Random& random);
/// One in which no element repeats.
Layout writable_layout(Random& random);

class Input {
 public:
  /// `value` is asked for each row-major position in turn.
  Input(DType dtype, const Shape& shape, Layout layout,
        const std::function<Scalar(std::int64_t position)>& value);

  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] Layout layout() const { return layout_; }

  /// With only `count` of the positions along an axis.
  [[nodiscard]] Input cut(std::size_t axis, std::int64_t first, std::int64_t count) const;
  [[nodiscard]] Input made_dense() const;
  /// Makes each denormal zero. A float16 is computed in float32, where it is not one.
  void flush_denormals();

  /// A new tensor in the current runtime. No kernel takes part in making it.
  [[nodiscard]] Tensor make() const;
  /// Such as "float32 (3, 5) transposed".
  [[nodiscard]] std::string describe() const;

 private:
  DType dtype_;
  Shape shape_;
  Layout layout_;
  std::vector<std::byte> elements_;
};

std::int64_t count_of(const Shape& shape);

/// 0-d, empty, prime, and on either side of the vector and block lengths.
Shape edge_shape(Random& random);
/// Those that every op meets, whatever the seed.
std::vector<Shape> degenerate_shapes();
/// Enough elements for work on them to be deferred and threaded.
Shape large_shape(Random& random);

}  // namespace tenon::check
