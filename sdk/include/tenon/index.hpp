// What goes between a tensor's brackets.
#pragma once

#include <tenon/export.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <tenon/shape.hpp>

namespace tenon {

class Tensor;

/// Python's `start:stop:step`, with `{}` for a part left out: `Slice{{}, {}, -1}` reverses.
struct Slice {
  std::optional<std::int64_t> start;
  std::optional<std::int64_t> stop;
  std::int64_t step = 1;
};

/// Python's `:`.
constexpr Slice slice() { return {}; }

/// `slice(2, 5)` is `2:5`, `slice(2, {})` is `2:`, and `slice({}, {}, -1)` is `::-1`.
constexpr Slice slice(std::optional<std::int64_t> start, std::optional<std::int64_t> stop,
                      std::int64_t step = 1) {
  return {start, stop, step};
}

/// An integer (negative from the end), a Slice, `newaxis`, `ellipsis`, or a tensor of integers or
/// of bools.
class TENON_API Index {
 public:
  enum class Kind { integer, slice, newaxis, ellipsis, tensor };

  template <Whole T>
  constexpr Index(T position)
      : kind_(Kind::integer), range_{static_cast<std::int64_t>(position), {}, 1} {}
  constexpr Index(Slice range) : kind_(Kind::slice), range_(range) {}
  constexpr explicit Index(Kind kind) : kind_(kind) {}
  Index(Tensor tensor);

  [[nodiscard]] constexpr Kind kind() const { return kind_; }
  [[nodiscard]] constexpr std::int64_t position() const { return range_.start.value_or(0); }
  [[nodiscard]] constexpr const Slice& range() const { return range_; }
  /// Null unless the kind is `tensor`.
  [[nodiscard]] const Tensor* tensor() const { return tensor_.get(); }

 private:
  Kind kind_;
  Slice range_;
  std::shared_ptr<const Tensor> tensor_;
};

inline constinit const Index newaxis{Index::Kind::newaxis};
inline constinit const Index ellipsis{Index::Kind::ellipsis};

}  // namespace tenon
