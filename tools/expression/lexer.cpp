#include "lexer.hpp"

#include <algorithm>

#include "failure.hpp"

namespace tenon::expression {
namespace {

constexpr std::string_view spaces = " \t\r\n";

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_in_name(char c) {
  return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/// Letters are taken too, so that "2x" is reported as one bad number.
std::size_t number_length(std::string_view rest) {
  const bool hexadecimal = rest.starts_with("0x") || rest.starts_with("0X");
  std::size_t length = 1;
  for (; length < rest.size(); ++length) {
    const char c = rest[length];
    const bool after_e = !hexadecimal && (rest[length - 1] == 'e' || rest[length - 1] == 'E');
    const bool exponent_sign = after_e && (c == '+' || c == '-');
    if (!is_in_name(c) && c != '.' && !exponent_sign) {
      break;
    }
  }
  return length;
}

Token token_at(std::string_view text, std::size_t offset) {
  const std::string_view rest = text.substr(offset);
  const auto token = [&](Token::Kind kind, std::size_t length) {
    return Token{kind, rest.substr(0, length), offset};
  };
  const char first = rest.front();
  if (is_digit(first) || (first == '.' && rest.size() > 1 && is_digit(rest[1]))) {
    return token(Token::Kind::number, number_length(rest));
  }
  if (is_in_name(first)) {
    return token(Token::Kind::name, std::ranges::find_if_not(rest, is_in_name) - rest.begin());
  }
  if (first == '\'' || first == '"') {
    const std::size_t close = rest.find(first, 1);
    if (close == std::string_view::npos) {
      throw Failure{offset, "this string is never closed"};
    }
    return token(Token::Kind::string, close + 1);
  }
  for (const std::string_view symbol : {"...", "**", "//", "<<", ">>", "<=", ">=", "==", "!="}) {
    if (rest.starts_with(symbol)) {
      return token(Token::Kind::symbol, symbol.size());
    }
  }
  if (rest.find_first_of("+-*/%@&|^~<>()[],:.=") != 0) {
    throw Failure{offset, "this character has no meaning in an expression"};
  }
  return token(Token::Kind::symbol, 1);
}

}  // namespace

bool is_name(std::string_view text) {
  return !text.empty() && !is_digit(text.front()) && std::ranges::all_of(text, is_in_name);
}

std::vector<Token> tokenize(std::string_view text) {
  std::vector<Token> tokens;
  std::size_t offset = text.find_first_not_of(spaces);
  while (offset != std::string_view::npos) {
    tokens.push_back(token_at(text, offset));
    offset = text.find_first_not_of(spaces, offset + tokens.back().text.size());
  }
  tokens.push_back({Token::Kind::end, {}, text.size()});
  return tokens;
}

}  // namespace tenon::expression
