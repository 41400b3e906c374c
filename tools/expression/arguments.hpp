// Binds a call's arguments to a function's parameters, as Python does.
#pragma once

#include <optional>
#include <string_view>
#include <tenon/error.hpp>
#include <vector>

#include "value.hpp"

namespace tenon::expression {

struct Argument {
  std::string_view keyword;  ///< Empty for one that goes by position.
  Value value;
};

class Arguments {
 public:
  /// A signature is names between spaces. `a|b` has two spellings, those after a lone `*` are
  /// keywords only, and `*rest` collects the remaining positions. Throws ValueError.
  Arguments(std::string_view function, std::string_view signature, std::vector<Argument> given);

  /// A required argument, by its first spelling.
  Value& value(std::string_view name);

  /// Whether it was given as None, as opposed to left out.
  bool is_none(std::string_view name);

  template <class T>
  T get(std::string_view name) {
    Value& found = value(name);
    try {
      return to<T>(found);
    } catch (const ValueError& error) {
      fail(std::string(name) + ": " + error.what());
    }
  }

  /// Empty if it was left out or is None.
  template <class T>
  std::optional<T> optional(std::string_view name) {
    return has(name) ? std::optional<T>(get<T>(name)) : std::nullopt;
  }

  template <class T>
  T get(std::string_view name, T otherwise) {
    return has(name) ? get<T>(name) : std::move(otherwise);
  }

 private:
  struct Parameter {
    std::vector<std::string_view> spellings;
    std::optional<Value> value;
  };

  void bind_keyword(Argument argument);
  Parameter* find(std::string_view name);
  bool has(std::string_view name);
  [[noreturn]] void fail(const std::string& message) const;

  std::string_view function_;
  std::vector<Parameter> parameters_;
};

}  // namespace tenon::expression
