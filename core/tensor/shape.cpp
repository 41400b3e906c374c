#include <fmt/format.h>

#include <algorithm>
#include <bit>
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

void Shape::spill(const std::int64_t* values, std::size_t needed) {
  if (many_ == nullptr || needed > std::bit_ceil(size_)) {
    auto* larger = new std::int64_t[std::bit_ceil(needed)];
    std::copy_n(values, size_, larger);
    delete[] std::exchange(many_, larger);
  }
}

void Shape::insert(std::size_t position, std::int64_t value) {
  push_back(value);
  std::rotate(begin() + position, end() - 1, end());
}

void Shape::erase(std::size_t position) {
  std::copy(begin() + position + 1, end(), begin() + position);
  --size_;
}

std::string to_string(const Shape& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

std::ostream& operator<<(std::ostream& out, const Shape& shape) { return out << to_string(shape); }

}  // namespace tenon
