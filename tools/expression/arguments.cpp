#include "arguments.hpp"

#include <algorithm>

#include "failure.hpp"

namespace tenon::expression {
namespace {

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    parts.push_back(text.substr(0, text.find(separator)));
    text.remove_prefix(std::min(parts.back().size() + 1, text.size()));
  }
  return parts;
}

}  // namespace

Arguments::Arguments(std::string_view function, std::string_view signature,
                     std::vector<Argument> given)
    : function_(function) {
  auto next = given.begin();
  const auto by_position = [&] { return next != given.end() && next->keyword.empty(); };
  bool keywords_only = false;
  for (const std::string_view word : split(signature, ' ')) {
    if (word == "*") {
      keywords_only = true;
    } else if (word.starts_with('*')) {
      Sequence rest;
      for (; by_position(); ++next) {
        rest.push_back(std::move(next->value));
      }
      parameters_.push_back({{word}, Value{std::move(rest)}});
    } else {
      parameters_.push_back({split(word, '|'), std::nullopt});
      if (!keywords_only && by_position()) {
        parameters_.back().value = std::move((next++)->value);
      }
    }
  }
  if (by_position()) {
    fail("too many arguments by position: it takes " + std::to_string(next - given.begin()));
  }
  for (; next != given.end(); ++next) {
    bind_keyword(std::move(*next));
  }
}

void Arguments::bind_keyword(Argument argument) {
  if (argument.keyword.empty()) {
    fail("an argument without a keyword follows one with a keyword");
  }
  Parameter* parameter = find(argument.keyword);
  if (parameter == nullptr) {
    std::vector<std::string_view> known;
    std::string listed;
    for (const Parameter& other : parameters_) {
      known.insert(known.end(), other.spellings.begin(), other.spellings.end());
      listed += (listed.empty() ? "; it takes " : ", ") + std::string(other.spellings.front());
    }
    const std::string nearest = suggestion(argument.keyword, known);
    fail("unknown keyword " + quoted(argument.keyword) + (nearest.empty() ? listed : nearest));
  }
  if (parameter->value) {
    fail("got " + quoted(argument.keyword) + " twice");
  }
  parameter->value = std::move(argument.value);
}

Value& Arguments::value(std::string_view name) {
  Parameter* parameter = find(name);
  if (!parameter->value) {
    fail("missing the argument " + quoted(name));
  }
  return *parameter->value;
}

Arguments::Parameter* Arguments::find(std::string_view name) {
  for (Parameter& parameter : parameters_) {
    if (std::ranges::count(parameter.spellings, name) > 0) {
      return &parameter;
    }
  }
  return nullptr;
}

bool Arguments::is_none(std::string_view name) {
  return find(name)->value && value(name).get<None>() != nullptr;
}

bool Arguments::has(std::string_view name) { return find(name)->value && !is_none(name); }

void Arguments::fail(const std::string& message) const {
  throw ValueError(std::string(function_) + ": " + message);
}

}  // namespace tenon::expression
