#include "nn/functional/checks.hpp"

#include <algorithm>

namespace tenon::nn {

void check_not_negative(std::string_view op, std::string_view what, double value) {
  if (!(value >= 0)) {
    fail<ValueError>("{}: expected {} of 0 or more, got {}", op, what, value);
  }
}

void check_probability(std::string_view op, std::string_view what, double p) {
  if (!(p >= 0 && p <= 1)) {
    fail<ValueError>("{}: expected {} from 0 to 1, got {}", op, what, p);
  }
}

void check_padding_idx(std::string_view op, std::optional<std::int64_t> row, std::int64_t rows) {
  if (row && (*row < -rows || *row >= rows)) {
    fail<ValueError>("{}: expected a padding_idx among {} rows, got {}", op, rows, *row);
  }
}

void check_head_count(std::string_view op, std::int64_t width, std::int64_t heads) {
  if (heads < 1 || width < 1 || width % heads != 0) {
    fail<ValueError>("{}: expected a number of heads that divides the width {}, got {}", op, width,
                     heads);
  }
}

Shape for_each_axis(std::string_view op, std::string_view what, const Shape& given,
                    std::size_t count, std::int64_t least) {
  constexpr std::int64_t most = std::int64_t{1} << 31;  // So that products of two do not overflow.
  if (given.size() != 1 && given.size() != count) {
    fail<ValueError>("{}: expected {} for all axes or for each of {}, got {}", op, what, count,
                     given);
  }
  if (std::ranges::min(given) < least || std::ranges::max(given) >= most) {
    fail<ValueError>("{}: expected {} from {} to 2^31 - 1, got {}", op, what, least, given);
  }
  return given.size() == count ? given : Shape::filled(count, given[0]);
}

}  // namespace tenon::nn
