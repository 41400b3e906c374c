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
#include <type_traits>
#include <utility>
#include <vector>

namespace tenon {

/// An integer type other than bool, so that neither `x[1.9]` nor `sum(x, true)` compiles.
template <class T>
concept Whole = std::is_integral_v<T> && !std::is_same_v<T, bool>;

/// An item of a list in braces, of any integer type: `{values.size(), 3}`.
struct Integer {
  template <Whole T>
  constexpr Integer(T whole) : value(static_cast<std::int64_t>(whole)) {}

  std::int64_t value;
};

/// A list of 64-bit integers that needs no heap for the ranks in common use.
class TENON_API Shape {
 public:
  using value_type = std::int64_t;

  Shape() = default;
  Shape(std::initializer_list<Integer> items) {
    for (const Integer item : items) {
      push_back(item.value);
    }
  }
  Shape(const std::vector<std::int64_t>& values) : Shape(std::span(values)) {}
  explicit Shape(std::span<const std::int64_t> values) {
    for (const std::int64_t value : values) {
      push_back(value);
    }
  }

  Shape(const Shape& other) : few_(other.few_), size_(other.size_) {
    if (other.many_ != nullptr) {
      spill(other.many_, size_);
    }
  }
  Shape(Shape&& other) noexcept
      : few_(other.few_),
        size_(std::exchange(other.size_, 0)),
        many_(std::exchange(other.many_, nullptr)) {}
  Shape& operator=(Shape other) noexcept {
    few_ = other.few_;
    size_ = other.size_;
    std::swap(many_, other.many_);
    return *this;
  }
  ~Shape() { delete[] many_; }

  /// `count` times `value`.
  static Shape filled(std::size_t count, std::int64_t value);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] const std::int64_t* data() const { return many_ != nullptr ? many_ : few_.data(); }
  [[nodiscard]] std::int64_t* data() { return many_ != nullptr ? many_ : few_.data(); }
  [[nodiscard]] const std::int64_t* begin() const { return data(); }
  [[nodiscard]] const std::int64_t* end() const { return data() + size(); }
  [[nodiscard]] std::int64_t* begin() { return data(); }
  [[nodiscard]] std::int64_t* end() { return data() + size(); }
  std::int64_t operator[](std::size_t i) const { return data()[i]; }
  std::int64_t& operator[](std::size_t i) { return data()[i]; }
  [[nodiscard]] std::int64_t back() const { return data()[size() - 1]; }

  void push_back(std::int64_t value) {
    if (many_ != nullptr || size_ == few_.size()) {
      spill(data(), size_ + 1);
    }
    data()[size_++] = value;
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
  /// Makes room on the heap for `needed` values, and moves the present ones there from `values`.
  void spill(const std::int64_t* values, std::size_t needed);

  std::array<std::int64_t, 6> few_{};
  std::size_t size_ = 0;
  std::int64_t* many_ = nullptr;  ///< Holds at least `size_` values, rounded up to a power of two.
};

/// As Python prints a tuple: (), (3,), (3, 4).
TENON_API std::string to_string(const Shape& shape);
TENON_API std::ostream& operator<<(std::ostream& out, const Shape& shape);

/// One axis (`0`), several (`{0, -1}`), or the function's default, usually all (`{}`).
/// `Axes(Shape{})` is none at all.
class Axes {
 public:
  Axes() = default;
  template <Whole T>
  Axes(T axis) : list_(Shape{axis}) {}
  Axes(std::initializer_list<Integer> axes) : list_(Shape(axes)) {}
  Axes(const Shape& axes) : list_(axes) {}

  /// Empty for the default.
  [[nodiscard]] const std::optional<Shape>& list() const { return list_; }

 private:
  std::optional<Shape> list_;
};

}  // namespace tenon
