#include "parser.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "failure.hpp"
#include "lexer.hpp"

namespace tenon::expression {
namespace {

using Kind = Node::Kind;

/// Parsing, evaluating and freeing a tree all recurse.
constexpr int depth_limit = 500;

/// How tightly an operator binds.
enum Level { none, comparison, bit_or, bit_xor, bit_and, shift, sum, product, prefix, power };

Level binary_level(const Token& token) {
  static constexpr auto levels =
      std::to_array<std::pair<std::string_view, Level>>({{"==", comparison},
                                                         {"!=", comparison},
                                                         {"<", comparison},
                                                         {"<=", comparison},
                                                         {">", comparison},
                                                         {">=", comparison},
                                                         {"|", bit_or},
                                                         {"^", bit_xor},
                                                         {"&", bit_and},
                                                         {"<<", shift},
                                                         {">>", shift},
                                                         {"+", sum},
                                                         {"-", sum},
                                                         {"*", product},
                                                         {"/", product},
                                                         {"//", product},
                                                         {"%", product},
                                                         {"@", product},
                                                         {"**", power}});
  for (const auto& [symbol, level] : levels) {
    if (token.text == symbol) {
      return level;
    }
  }
  return none;
}

/// What to write instead of a Python keyword that asks for a single truth value.
std::string advice_for(std::string_view word) {
  if (word == "and" || word == "or" || word == "not") {
    return "; write &, | and ~ for 'and', 'or' and 'not'";
  }
  return word == "if" ? "; write where(condition, a, b)" : "";
}

void check_depth(int depth, std::size_t offset) {
  if (depth > depth_limit) {
    throw Failure{offset, "the expression is more than " + std::to_string(depth_limit) + " deep"};
  }
}

void add_child(Node& parent, Node child) {
  parent.height = std::max(parent.height, child.height + 1);
  check_depth(parent.height, parent.offset);
  parent.children.push_back(std::move(child));
}

Node leaf(Kind kind, const Token& token) { return {kind, token.text, token.offset}; }

Node branch(Kind kind, const Token& token, Node child) {
  Node parent = leaf(kind, token);
  add_child(parent, std::move(child));
  return parent;
}

class Parser {
 public:
  explicit Parser(std::string_view text) : tokens_(tokenize(text)) {}

  Node whole() {
    Node tree = expression();
    if (peek().kind != Token::Kind::end) {
      fail("an operator or the end");
    }
    return tree;
  }

 private:
  /// An expression whose operators all bind tighter than `floor`.
  Node expression(Level floor = none) {
    check_depth(++depth_, peek().offset);
    Node left = operand();
    for (Level level = binary_level(peek()); level > floor; level = binary_level(peek())) {
      left = branch(Kind::binary, next(), std::move(left));
      add_child(left, expression(level == power ? prefix : level));
      if (level == comparison && binary_level(peek()) == comparison) {
        throw Failure{peek().offset, "comparisons cannot be chained; write (a < b) & (b < c)"};
      }
    }
    --depth_;
    return left;
  }

  Node operand() {
    if (at("-") || at("+") || at("~")) {
      const Token& symbol = next();
      return branch(Kind::unary, symbol, expression(prefix));
    }
    Node node = atom();
    while (at(".") || at("[")) {
      if (accept(".")) {
        node = member(std::move(node));
      } else {
        node = branch(Kind::subscript, next(), std::move(node));
        add_child(node, index());
        more_items(node, "]", &Parser::index);
      }
    }
    return node;
  }

  Node atom() {
    if (peek().kind == Token::Kind::number || peek().kind == Token::Kind::string) {
      const Token& token = next();
      return leaf(token.kind == Token::Kind::number ? Kind::number : Kind::string, token);
    }
    if (at("...") || (peek().kind == Token::Kind::name && advice_for(peek().text).empty())) {
      Node node = leaf(Kind::name, next());
      arguments_if_any(node, Kind::call);
      return node;
    }
    if (!at("(") && !at("[")) {
      fail("a value");
    }
    const bool is_list = at("[");
    Node node = leaf(is_list ? Kind::list : Kind::tuple, next());
    const std::string_view close = is_list ? "]" : ")";
    if (!accept(close)) {
      Node first = expression();
      if (!is_list && accept(close)) {
        return first;
      }
      add_child(node, std::move(first));
      more_items(node, close, &Parser::item);
    }
    return node;
  }

  Node member(Node object) {
    if (peek().kind != Token::Kind::name) {
      fail("a name");
    }
    Node node = branch(Kind::attribute, next(), std::move(object));
    arguments_if_any(node, Kind::method);
    return node;
  }

  void arguments_if_any(Node& node, Kind kind) {
    if (accept("(")) {
      node.kind = kind;
      if (!accept(")")) {
        add_child(node, argument());
        more_items(node, ")", &Parser::argument);
      }
    }
  }

  /// The items after the first, and the closing bracket, which a comma may precede.
  void more_items(Node& parent, std::string_view close, Node (Parser::*read)()) {
    while (accept(",") && !at(close)) {
      add_child(parent, (this->*read)());
    }
    if (!accept(close)) {
      fail("',' or " + quoted(close));
    }
  }

  Node item() { return expression(); }

  Node argument() {
    if (peek().kind != Token::Kind::name || tokens_[position_ + 1].text != "=") {
      return expression();
    }
    const Token& name = next();
    next();
    return branch(Kind::keyword, name, expression());
  }

  Node index() {
    const Node absent{Kind::name, "None", peek().offset};
    Node start = at(":") ? absent : expression();
    if (!at(":")) {
      return start;
    }
    Node node = branch(Kind::slice, peek(), std::move(start));
    while (node.children.size() < 3) {
      const bool given = accept(":") && !at(":") && !at(",") && !at("]");
      add_child(node, given ? expression() : absent);
    }
    return node;
  }

  [[nodiscard]] const Token& peek() const { return tokens_[position_]; }
  [[nodiscard]] bool at(std::string_view symbol) const { return peek().text == symbol; }
  const Token& next() { return tokens_[position_++]; }

  bool accept(std::string_view symbol) {
    const bool found = at(symbol);
    position_ += found ? 1 : 0;
    return found;
  }

  [[noreturn]] void fail(const std::string& expected) const {
    const std::string got = peek().kind == Token::Kind::end ? "the end" : quoted(peek().text);
    throw Failure{peek().offset, "expected " + expected + ", got " + got + advice_for(peek().text)};
  }

  std::vector<Token> tokens_;
  std::size_t position_ = 0;
  int depth_ = 0;
};

}  // namespace

Node parse(std::string_view text) { return Parser(text).whole(); }

}  // namespace tenon::expression
