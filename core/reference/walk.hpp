// Reading and writing a strided view in order, so that a kernel sees neither layouts nor dtypes.
#pragma once

#include <tenon/plugin.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <tenon/dtype.hpp>
#include <vector>

namespace tenon::reference {

/// Elements move this many at a time, which spreads the cost of dispatching on their dtype.
inline constexpr std::int64_t block_size = 128;

/// Room for that many elements of any dtype.
class Block {
 public:
  Block() {}  // NOLINT(modernize-use-equals-default): leaves the bytes uninitialised

  template <class T = void>
  [[nodiscard]] T* data() {
    return reinterpret_cast<T*>(bytes_.data());
  }

 private:
  alignas(16) std::array<std::byte, block_size * 16> bytes_;
};

/// Converts `count` dense elements, as TENON_OP_CAST says.
void cast(DType from, const void* source, DType to, void* target, std::int64_t count);

/// All of a view's axes, from the slowest to the fastest.
using AxisOrder = std::vector<int>;

/// Row-major order, but with the set of axes `inner` moved to the end.
AxisOrder inner_last(const tenon_view& view, std::uint32_t inner);

/// A position in a view, which advances as an odometer does.
class Walk {
 public:
  Walk(const tenon_view& view, const AxisOrder& order);

  [[nodiscard]] DType dtype() const { return dtype_; }
  [[nodiscard]] std::int64_t remaining() const { return remaining_; }

  /// Copies the next `count` elements to or from dense memory of the view's dtype.
  void load(void* target, std::int64_t count);
  void store(const void* source, std::int64_t count);

 private:
  struct Wheel {
    std::int64_t size;
    std::int64_t stride;
    std::int64_t index;
  };

  /// The present offset, in elements; then moves on.
  std::int64_t step();

  void* data_;
  DType dtype_;
  std::int64_t remaining_;
  std::int64_t offset_ = 0;
  std::vector<Wheel> wheels_;  // The fastest first.
};

/// Gives a view's elements one by one, converted to T.
template <class T>
class Reader {
 public:
  Reader(const tenon_view& view, const AxisOrder& order) : walk_(view, order) {}
  explicit Reader(const tenon_view& view, std::uint32_t inner = 0)
      : Reader(view, inner_last(view, inner)) {}

  T next() {
    if (used_ == block_size) {
      const std::int64_t count = std::min(block_size, walk_.remaining());
      walk_.load(raw_.data(), count);
      cast(walk_.dtype(), raw_.data(), dtype_of<T>, converted_.data(), count);
      used_ = 0;
    }
    return converted_.data<T>()[used_++];
  }

  template <class Range>
  void fill(Range&& range) {
    for (T& element : range) {
      element = next();
    }
  }

 private:
  Walk walk_;
  Block raw_;
  Block converted_;
  std::int64_t used_ = block_size;
};

/// Takes a view's elements one by one, and rounds them to its dtype. It must be given them all.
template <class T>
class Writer {
 public:
  Writer(const tenon_view& view, const AxisOrder& order) : walk_(view, order) {}
  explicit Writer(const tenon_view& view, std::uint32_t inner = 0)
      : Writer(view, inner_last(view, inner)) {}

  void put(T value) {
    pending_.data<T>()[count_++] = value;
    if (count_ == block_size || count_ == walk_.remaining()) {
      cast(dtype_of<T>, pending_.data(), walk_.dtype(), raw_.data(), count_);
      walk_.store(raw_.data(), count_);
      count_ = 0;
    }
  }

  template <class Range>
  void put_all(const Range& range) {
    for (const T& element : range) {
      put(element);
    }
  }

 private:
  Walk walk_;
  Block pending_;
  Block raw_;
  std::int64_t count_ = 0;
};

}  // namespace tenon::reference
