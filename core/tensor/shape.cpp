#include <fmt/format.h>

#include <algorithm>
#include <ostream>
#include <tenon/shape.hpp>

namespace tenon {

Shape Shape::filled(std::size_t count, std::int64_t value) {
  Shape shape;
  for (std::size_t i = 0; i < count; ++i) {
    shape.push_back(value);
  }
  return shape;
}

void Shape::insert(std::size_t position, std::int64_t value) {
  if (!spilled() && count_ < few_.size()) {
    few_[count_++] = value;
  } else {
    if (!spilled()) {
      many_.assign(few_.begin(), few_.end());
      count_ = 0;
    }
    many_.push_back(value);
  }
  std::rotate(begin() + position, end() - 1, end());
}

void Shape::erase(std::size_t position) {
  std::copy(begin() + position + 1, end(), begin() + position);
  if (spilled()) {
    many_.pop_back();
  } else {
    --count_;
  }
}

std::string to_string(const Shape& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

std::ostream& operator<<(std::ostream& out, const Shape& shape) { return out << to_string(shape); }

}  // namespace tenon
