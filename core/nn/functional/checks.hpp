// Checks of options that functions, layers and optimisers share. Each throws ValueError.
#pragma once

#include <string_view>

#include "support/errors.hpp"

namespace tenon::nn {

using core::fail;

void check_not_negative(std::string_view op, std::string_view what, double value);
void check_probability(std::string_view op, std::string_view what, double p);
void check_padding_idx(std::string_view op, std::optional<std::int64_t> row, std::int64_t rows);
void check_head_count(std::string_view op, std::int64_t width, std::int64_t heads);

/// A length for each of `count` axes, from that many or one, and none below `least`.
Shape for_each_axis(std::string_view op, std::string_view what, const Shape& given,
                    std::size_t count, std::int64_t least);

}  // namespace tenon::nn
