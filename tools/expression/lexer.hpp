// Splits an expression into Python's tokens.
#pragma once

#include <string_view>
#include <vector>

namespace tenon::expression {

struct Token {
  enum class Kind { number, string, name, symbol, end };

  Kind kind = Kind::end;
  std::string_view text;  ///< A string's includes its quotes.
  std::size_t offset = 0;
};

bool is_name(std::string_view text);

/// The last token is always an `end`. Throws Failure.
std::vector<Token> tokenize(std::string_view text);

}  // namespace tenon::expression
