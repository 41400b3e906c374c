// Lists of lengths, strides and axes.
#pragma once

#include <tenon/export.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tenon {

/// A list of 64-bit integers that needs no heap for the ranks in common use.
class TENON_API Shape {
 public:
  using value_type = std::int64_t;

  Shape() = default;
  Shape(std::initializer_list<std::int64_t> values)
      : Shape(std::span(values.begin(), values.end())) {}
  Shape(const std::vector<std::int64_t>& values) : Shape(std::span(values)) {}
  explicit Shape(std::span<const std::int64_t> values) {
    for (const std::int64_t value : values) {
      push_back(value);
    }
  }

  /// `count` times `value`.
  static Shape filled(std::size_t count, std::int64_t value);

  [[nodiscard]] std::size_t size() const { return spilled() ? many_.size() : count_; }
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] const std::int64_t* data() const { return spilled() ? many_.data() : few_.data(); }
  [[nodiscard]] std::int64_t* data() { return spilled() ? many_.data() : few_.data(); }
  [[nodiscard]] const std::int64_t* begin() const { return data(); }
  [[nodiscard]] const std::int64_t* end() const { return data() + size(); }
  [[nodiscard]] std::int64_t* begin() { return data(); }
  [[nodiscard]] std::int64_t* end() { return data() + size(); }
  std::int64_t operator[](std::size_t i) const { return data()[i]; }
  std::int64_t& operator[](std::size_t i) { return data()[i]; }
  [[nodiscard]] std::int64_t back() const { return data()[size() - 1]; }

  void push_back(std::int64_t value) {
    if (!spilled() && count_ < few_.size()) {
      few_[count_++] = value;
    } else {
      insert(size(), value);
    }
  }
  void insert(std::size_t position, std::int64_t value);
  void erase(std::size_t position);

  friend bool operator==(const Shape& a, const Shape& b) {
    bool same = a.size() == b.size();
    for (std::size_t i = 0; same && i < a.size(); ++i) {
      same = a[i] == b[i];
    }
    return same;
  }

 private:
  [[nodiscard]] bool spilled() const { return !many_.empty(); }

  std::array<std::int64_t, 6> few_{};
  std::size_t count_ = 0;
  std::vector<std::int64_t> many_;
};

/// As Python prints a tuple: (), (3,), (3, 4).
TENON_API std::string to_string(const Shape& shape);
TENON_API std::ostream& operator<<(std::ostream& out, const Shape& shape);

/// One axis (`0`), several (`{0, -1}`), or the function's default, usually all (`{}`).
/// `Axes(Shape{})` is none at all.
class Axes {
 public:
  Axes() = default;
  Axes(std::int64_t axis) : list_(Shape{axis}) {}
  Axes(std::initializer_list<std::int64_t> axes) : list_(Shape(axes)) {}
  Axes(const Shape& axes) : list_(axes) {}

  /// Empty for the default.
  [[nodiscard]] const std::optional<Shape>& list() const { return list_; }

 private:
  std::optional<Shape> list_;
};

}  // namespace tenon
