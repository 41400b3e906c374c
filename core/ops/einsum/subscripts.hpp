// Reads einsum's subscripts against its operands' shapes.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <tenon/tensor.hpp>
#include <vector>

namespace tenon::core {

/// A label is a letter, or a character before 'A' for an axis under an ellipsis.
using LabelSet = std::bitset<128>;

LabelSet label_set(std::string_view labels);

struct Subscripts {
  std::vector<std::string> inputs;  ///< A label for each axis.
  std::string output;
  std::array<std::int64_t, 128> lengths{};  ///< By label, after broadcasting.

  [[nodiscard]] std::int64_t length(char label) const {
    return lengths[static_cast<unsigned char>(label)];
  }
  [[nodiscard]] Shape shape(std::string_view labels) const;
};

Subscripts parse_subscripts(std::string_view text, std::span<const Tensor> operands);

}  // namespace tenon::core
