// Reading a Function's declaration.
#include <charconv>
#include <stdexcept>

#include "functions/function.hpp"

namespace tenon::functions {
namespace {

/// Without spaces around the parts, and only at separators outside parentheses.
std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  int depth = 0;
  for (std::size_t start = 0, end = 0; end <= text.size(); ++end) {
    if (end < text.size() && (text[end] != separator || depth != 0)) {
      depth += static_cast<int>(text[end] == '(') - static_cast<int>(text[end] == ')');
      continue;
    }
    start = text.find_first_not_of(' ', start);
    if (start < end) {
      parts.push_back(text.substr(start, end - start));
    }
    start = end + 1;
  }
  return parts;
}

std::vector<std::string_view> in_parentheses(std::string_view text) {
  const std::size_t first = text.find('(') + 1;
  return split(text.substr(first, text.rfind(')') - first), ',');
}

Value literal(std::string_view text) {
  if (text.empty() || text == "None") {
    return {};
  }
  if (text == "True" || text == "False") {
    return value_of(text == "True");
  }
  if (text.front() == '\'') {
    return {text.substr(1, text.size() - 2)};
  }
  if (text.front() == '(') {
    Sequence items;
    for (const std::string_view item : in_parentheses(text)) {
      items.push_back(literal(item));
    }
    return {std::move(items)};
  }
  if (const std::optional<DType> dtype = dtype_named(text)) {
    return {*dtype};
  }
  double number = 0;
  if (std::from_chars(text.begin(), text.end(), number).ptr != text.end()) {
    throw std::logic_error("not a default: " + std::string(text));
  }
  const bool is_whole = text.find_first_not_of("-0123456789") == std::string_view::npos;
  return is_whole ? value_of(static_cast<std::int64_t>(number)) : Value{Number::of_real(number)};
}

}  // namespace

void Function::declare(std::string_view declaration,
                       std::initializer_list<Annotation> annotations) {
  constexpr std::string_view arrow = " -> ";
  const std::string_view head = declaration.substr(0, declaration.find(arrow));
  if (head.size() < declaration.size()) {
    const std::string_view tail = declaration.substr(head.size() + arrow.size());
    result_ = tail.substr(0, tail.find('('));
    if (result_.size() < tail.size()) {
      fields_ = in_parentheses(tail);
    }
  }
  names_ = split(head.substr(0, head.find('(')), '|');

  bool is_keyword_only = false;
  for (std::string_view text : in_parentheses(head)) {
    const bool is_starred = text.front() == '*';
    text.remove_prefix(is_starred ? 1 : 0);
    if (!text.empty()) {
      const std::size_t equals = std::min(text.find('='), text.size());
      formals_.push_back({.spellings = split(text.substr(0, equals), '|'),
                          .default_text = text.substr(std::min(equals + 1, text.size())),
                          .is_keyword_only = is_keyword_only,
                          .is_variadic = is_starred});
      defaults_.push_back(literal(formals_.back().default_text));
    }
    is_keyword_only = is_keyword_only || is_starred;
  }

  takes_device_ = formals_.size() > annotations.size() && formals_.back().spellings[0] == "device";
  if (formals_.size() != annotations.size() + (takes_device_ ? 1 : 0) ||
      formals_.size() > Slots().size()) {
    throw std::logic_error("the body has other parameters than " + std::string(declaration));
  }
  for (std::size_t place = 0; place < formals_.size(); ++place) {
    formals_[place].annotation =
        place < annotations.size() ? annotations.begin()[place]() : "str | None";
  }
}

}  // namespace tenon::functions
