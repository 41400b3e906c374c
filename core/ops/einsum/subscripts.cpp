#include "ops/einsum/subscripts.hpp"

#include <algorithm>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace tenon::core {
namespace {

constexpr std::string_view dots = "...";

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

/// The labels of the last `count` axes under an ellipsis, which line up from the right.
std::string ellipsis_labels(std::size_t count) {
  std::string labels;
  for (std::size_t from_end = count; from_end > 0; --from_end) {
    labels.push_back(static_cast<char>('A' - from_end));
  }
  return labels;
}

/// One operand's subscripts, or the output's.
struct Group {
  std::string letters;
  std::size_t ellipsis = std::string::npos;  ///< Its place among the letters.

  [[nodiscard]] bool has_ellipsis() const { return ellipsis != std::string::npos; }
  [[nodiscard]] std::string expanded(std::size_t covered) const {
    return has_ellipsis() ? std::string(letters).insert(ellipsis, ellipsis_labels(covered))
                          : letters;
  }
};

Group parse_group(std::string_view text, std::string_view whole) {
  Group group;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (is_letter(text[at])) {
      group.letters.push_back(text[at]);
    } else if (text.substr(at).starts_with(dots) && !group.has_ellipsis()) {
      group.ellipsis = group.letters.size();
      at += dots.size() - 1;
    } else if (text[at] != ' ') {
      fail<ValueError>("einsum: expected letters and at most one '...' in each term, got {} in {}",
                       in_quotes(text), in_quotes(whole));
    }
  }
  return group;
}

std::vector<Group> parse_inputs(std::string_view text, std::string_view whole) {
  std::vector<Group> groups;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    groups.push_back(parse_group(text.substr(start, end - start), whole));
    start = end + 1;
  }
  return groups;
}

std::string describe(char label) {
  return is_letter(label) ? fmt::format("'{}'", label) : "an axis under '...'";
}

void add_operand(Subscripts& result, std::string labels, const Shape& shape) {
  for (std::size_t axis = 0; axis < labels.size(); ++axis) {
    std::int64_t& length = result.lengths[static_cast<unsigned char>(labels[axis])];
    const std::int64_t within = shape[labels.find(labels[axis])];
    const bool clashes = length != 1 && shape[axis] != 1 && length != shape[axis];
    if (clashes || within != shape[axis]) {
      fail<ShapeError>("einsum: expected one length for {}, got {} and {} (operand {} is {})",
                       describe(labels[axis]), clashes ? length : within, shape[axis],
                       result.inputs.size(), shape);
    }
    length = length == 1 ? shape[axis] : length;
  }
  result.inputs.push_back(std::move(labels));
}

/// The letters that occur once, capitals first.
std::string implicit_output(const std::string& letters) {
  std::string output;
  std::ranges::copy_if(letters, std::back_inserter(output),
                       [&](char label) { return std::ranges::count(letters, label) == 1; });
  std::ranges::sort(output);
  return output;
}

void check_output(const Group& output, const std::string& letters, std::size_t covered,
                  std::string_view whole) {
  for (const char label : output.letters) {
    if (std::ranges::count(output.letters, label) > 1) {
      fail<ValueError>("einsum: the output repeats '{}' in {}", label, in_quotes(whole));
    }
    if (letters.find(label) == std::string::npos) {
      fail<ValueError>("einsum: the output's '{}' is in no operand in {}", label, in_quotes(whole));
    }
  }
  if (covered != 0 && !output.has_ellipsis()) {
    fail<ValueError>("einsum: the output needs '...' for the axes that it covers in {}",
                     in_quotes(whole));
  }
}

}  // namespace

LabelSet label_set(std::string_view labels) {
  LabelSet set;
  for (const char label : labels) {
    set.set(static_cast<unsigned char>(label));
  }
  return set;
}

Shape Subscripts::shape(std::string_view labels) const {
  Shape result;
  for (const char label : labels) {
    result.push_back(length(label));
  }
  return result;
}

Subscripts parse_subscripts(std::string_view text, std::span<const Tensor> operands) {
  const std::size_t arrow = text.find("->");
  const std::vector<Group> groups = parse_inputs(text.substr(0, arrow), text);
  if (groups.size() != operands.size()) {
    fail<ValueError>("einsum: {} names {} operands, got {}", in_quotes(text), groups.size(),
                     operands.size());
  }
  Subscripts result;
  result.lengths.fill(1);
  std::string letters;
  std::size_t covered = 0;
  for (std::size_t k = 0; k < groups.size(); ++k) {
    const Shape& shape = operands[k].shape();
    const std::size_t named = groups[k].letters.size();
    if (groups[k].has_ellipsis() ? named > shape.size() : named != shape.size()) {
      fail<ShapeError>("einsum: {} names {} axes of operand {}, got shape {}", in_quotes(text),
                       named, k, shape);
    }
    covered = std::max(covered, shape.size() - named);
    letters += groups[k].letters;
    add_operand(result, groups[k].expanded(shape.size() - named), shape);
  }
  const Group output = arrow == std::string_view::npos ? Group{implicit_output(letters), 0}
                                                       : parse_group(text.substr(arrow + 2), text);
  check_output(output, letters, covered, text);
  result.output = output.expanded(covered);
  return result;
}

}  // namespace tenon::core
