// Builds an expression's tree, with Python's precedence.
#pragma once

#include <string_view>
#include <vector>

namespace tenon::expression {

struct Node {
  enum class Kind {
    number,
    string,
    name,    ///< Also `...`, and the None of a part that a slice leaves out.
    unary,   ///< `text` is the operator.
    binary,  ///< Likewise.
    tuple,
    list,
    slice,      ///< Start, stop and step.
    subscript,  ///< The object, then its indices.
    attribute,  ///< `text` of the only child.
    call,       ///< `text` is the function, and the children are its arguments.
    method,     ///< The same, with the object as the first child.
    keyword,    ///< An argument that `text` names.
  };

  Kind kind = Kind::name;
  std::string_view text;
  std::size_t offset = 0;
  std::vector<Node> children;
  int height = 1;
};

/// The tree refers to `text`. Throws Failure.
Node parse(std::string_view text);

}  // namespace tenon::expression
