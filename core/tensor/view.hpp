// A storage seen through a dtype, a shape and strides.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <tenon/dtype.hpp>
#include <tenon/shape.hpp>
#include <utility>

#include "tensor/storage.hpp"

namespace tenon::core {

/// The product of a shape that has been checked.
inline std::int64_t count(const Shape& shape) {
  std::int64_t product = 1;
  for (const std::int64_t length : shape) {
    product *= length;
  }
  return product;
}

struct View {
  View() = default;
  View(std::shared_ptr<Storage> bytes, DType type, const Shape& lengths, const Shape& steps,
       std::int64_t start = 0)
      : storage(std::move(bytes)), dtype(type), shape(lengths), strides(steps), offset(start) {}

  std::shared_ptr<Storage> storage;
  DType dtype = float64;
  Shape shape;
  Shape strides;            ///< In elements.
  std::int64_t offset = 0;  ///< In bytes.

  [[nodiscard]] int rank() const { return static_cast<int>(shape.size()); }
  [[nodiscard]] std::int64_t numel() const { return count(shape); }
  [[nodiscard]] bool is_dense() const;
  /// The first byte that it touches and the one after the last, from the start of the storage.
  [[nodiscard]] ByteRange byte_range() const;

  friend bool operator==(const View&, const View&) = default;
};

/// The bytes in a dense tensor. Throws ShapeError, in `op`'s name, for a shape that cannot be.
std::int64_t checked_bytes(std::string_view op, const Shape& shape, DType dtype);

Shape dense_strides(const Shape& shape);

/// A dense view of a new storage, which has no memory yet.
View new_view(std::string_view op, HostReference host, const Shape& shape, DType dtype);

/// With zero strides where it repeats. It must broadcast to `shape`.
View broadcast(const View& view, const Shape& shape);
void write_broadcast_strides(const View& view, const Shape& shape, std::int64_t* strides);

/// False only if the two are sure to share no byte.
bool may_overlap(const View& a, const View& b);

/// Whether they are the same elements in the same order.
bool same_elements(const View& a, const View& b);

/// How the inputs of a write meet its output.
struct Aliasing {
  bool is_exact = false;    ///< One is the output itself: the write reads what it replaces.
  bool is_partial = false;  ///< One may share some bytes with it, which no kernel takes.

  void add(const View& input, const View& output) {
    if (same_elements(input, output)) {
      is_exact = true;
    } else if (may_overlap(input, output)) {
      is_partial = true;
    }
  }
};

}  // namespace tenon::core
