// Views that a plugin makes for itself, and the temporary memory behind some of them.
#pragma once

#include <tenon/plugin.h>

#include <cstdint>
#include <span>
#include <tenon/dtype.hpp>
#include <vector>

namespace tenon::gpu {

class Device;

using Sizes = std::vector<std::int64_t>;

Sizes dense_strides(std::span<const std::int64_t> shape);

/// A tenon_view that owns its shape and strides.
struct Strided {
  Strided() = default;
  Strided(const tenon_view& view);

  /// Valid while this is, and unchanged.
  operator tenon_view() const;

  [[nodiscard]] int rank() const { return static_cast<int>(shape.size()); }
  /// `count` positions from `first` on. A negative axis counts from the end.
  [[nodiscard]] Strided slice(int axis, std::int64_t first, std::int64_t count) const;
  [[nodiscard]] Strided flipped(int axis) const;
  /// With its last two axes swapped.
  [[nodiscard]] Strided transposed() const;

  void* buffer = nullptr;
  std::int64_t byte_offset = 0;
  DType dtype = float32;
  Sizes shape;
  Sizes strides;
};

/// A dense, uninitialised tensor. It may end as soon as the work that uses it is queued.
class Scratch : public Strided {
 public:
  Scratch(Device& device, DType type, Sizes sizes);
  /// The same with the given elements.
  Scratch(Device& device, DType type, Sizes sizes, const void* elements);
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  [[nodiscard]] std::int64_t bytes() const;

 private:
  Device& device_;
};

/// A dtype of that many bytes, for scratch that kernels see as raw bits.
constexpr DType dtype_of_size(std::int64_t bytes) {
  if (bytes == 16) {
    return complex128;
  }
  return bytes == 8 ? uint64 : uint32;
}

}  // namespace tenon::gpu
