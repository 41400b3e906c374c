#include "config/yaml.hpp"

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>
#include <tenon/error.hpp>
#include <utility>

#include "config/spelling.hpp"

namespace tenon::core {
namespace {

using Kind = YamlNode::Kind;

constexpr std::size_t deepest = 64;
constexpr std::size_t most_nodes = 200'000;
constexpr std::size_t most_text = 4 * largest_yaml;
constexpr int most_documents = 8;

/// Entries that the mapping lacks are taken from the mappings under its `<<` keys.
void apply_merge_keys(YamlNode& mapping) {
  std::vector<YamlNode> own;
  std::vector<YamlNode> bases;
  std::set<std::string> keys;
  for (YamlNode& entry : mapping.children) {
    if (entry.key == "<<" && entry.is(Kind::mapping)) {
      bases.push_back(std::move(entry));
    } else if (entry.key == "<<" && entry.is(Kind::list)) {
      std::ranges::move(entry.children, std::back_inserter(bases));
    } else {
      keys.insert(entry.key);
      own.push_back(std::move(entry));
    }
  }
  for (YamlNode& base : bases) {
    for (YamlNode& entry : base.children) {
      if (keys.insert(entry.key).second) {
        own.push_back(std::move(entry));
      }
    }
  }
  mapping.children = std::move(own);
}

/// A mapping's children arrive as key, value, key, value.
void pair_up(YamlNode& mapping) {
  std::vector<YamlNode> entries;
  for (std::size_t n = 0; n + 1 < mapping.children.size(); n += 2) {
    YamlNode& entry = entries.emplace_back(std::move(mapping.children[n + 1]));
    entry.key = std::move(mapping.children[n].text);
    entry.line = mapping.children[n].line;
  }
  mapping.children = std::move(entries);
}

/// Builds from events, so that the limits hold before anything large exists.
class TreeBuilder : public YAML::EventHandler {
 public:
  YamlNode root;

  /// Fails at the latest node.
  [[noreturn]] void refuse(const std::string& why) const { throw YAML::Exception(mark_, why); }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override { anchors_.clear(); }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    open({.kind = Kind::null}, mark, anchor);
    close();
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    open({.kind = Kind::scalar, .text = value, .quoted = tag == "!"}, mark, anchor);
    close();
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) {
      throw YAML::Exception(mark, "an alias refers to a value that contains it");
    }
    open(found->second, mark, YAML::NullAnchor);
    close();
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open({.kind = Kind::list}, mark, anchor);
  }
  void OnSequenceEnd() override { close(); }

  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open({.kind = Kind::mapping}, mark, anchor);
  }
  void OnMapEnd() override {
    pair_up(open_.back().first);
    apply_merge_keys(open_.back().first);
    close();
  }

 private:
  /// Counts a copy of `node` towards the limits.
  void charge(const YamlNode& node, std::size_t depth) {
    text_ += node.text.size() + node.key.size();
    if (++nodes_ > most_nodes || text_ > most_text) {
      refuse(fmt::format("more than {} values or {} MiB, aliases expanded", most_nodes,
                         most_text >> 20U));
    }
    if (depth >= deepest) {
      refuse(fmt::format("nested more than {} deep", deepest));
    }
    for (const YamlNode& child : node.children) {
      charge(child, depth + 1);
    }
  }

  void open(const YamlNode& node, const YAML::Mark& mark, YAML::anchor_t anchor) {
    mark_ = mark;
    charge(node, open_.size());
    open_.emplace_back(node, anchor).first.line = mark.line + 1;
  }

  void close() {
    auto [node, anchor] = std::move(open_.back());
    open_.pop_back();
    if (anchor != YAML::NullAnchor) {
      charge(node, 0);
      anchors_[anchor] = node;
    }
    if (!open_.empty()) {
      open_.back().first.children.push_back(std::move(node));
    } else if (root.is(Kind::null)) {
      root = std::move(node);
    } else if (!node.is(Kind::null)) {
      refuse("expected one document, got a second");
    }
  }

  std::vector<std::pair<YamlNode, YAML::anchor_t>> open_;
  std::map<YAML::anchor_t, YamlNode> anchors_;
  YAML::Mark mark_;
  std::size_t nodes_ = 0;
  std::size_t text_ = 0;
};

/// Steps around two silent misreads in yaml-cpp. It does not end a line at a lone CR, and it lets
/// an open quote swallow the rest of a text that ends in a line break.
std::string prepare(std::string_view text) {
  std::string result(text);
  if (text.find('\n') == std::string_view::npos) {
    std::ranges::replace(result, '\r', '\n');
  }
  const bool is_utf8 = text.find('\0') == std::string_view::npos;
  if (is_utf8) {
    result.erase(result.find_last_not_of(" \t\r\n") + 1);
  }
  return result;
}

/// What the parser's own message leaves the user to guess.
std::string likely_cause(std::string_view text, const YAML::Exception& error) {
  if (error.msg == YAML::ErrorMsg::EOF_IN_SCALAR) {
    return "; a quote is never closed";
  }
  if (trim(text).starts_with("```")) {
    return "; remove the Markdown fence (```) around it";
  }
  const auto line_of = [text](std::size_t offset) {
    return std::ranges::count(text.substr(0, offset + 1), '\n') + 1;
  };
  if (const std::size_t tab = text.find("\n\t"); tab != std::string_view::npos) {
    return fmt::format("; line {} is indented with a tab, and YAML needs spaces", line_of(tab));
  }
  if (const std::size_t space = text.find("\u00a0"); space != std::string_view::npos) {
    return fmt::format("; line {} has a no-break space", line_of(space));
  }
  return {};
}

}  // namespace

const YamlNode* YamlNode::find(std::string_view child_key) const {
  const auto found = std::ranges::find(children, child_key, &YamlNode::key);
  return found != children.end() ? &*found : nullptr;
}

std::string YamlSource::at(int line) const {
  return has_lines ? fmt::format("{}:{}", name, line) : name;
}

YamlNode parse_yaml(std::string_view text, const YamlSource& source) {
  if (text.size() > largest_yaml) {
    throw ConfigError(
        fmt::format("{}: expected at most {} MiB of YAML", source.name, largest_yaml >> 20U));
  }
  std::istringstream stream(prepare(text));
  TreeBuilder builder;
  try {
    YAML::Parser parser(stream);
    // At a token that it cannot use, such as a stray comma, yaml-cpp yields empty documents for
    // ever.
    for (int count = 0; parser.HandleNextDocument(builder); ++count) {
      if (count == most_documents) {
        builder.refuse("a stray character, or too many documents");
      }
    }
  } catch (const YAML::Exception& error) {
    throw ConfigError(fmt::format("{}: invalid YAML: {}{}", source.at(error.mark.line + 1),
                                  printable(error.msg), likely_cause(text, error)));
  }
  return std::move(builder.root);
}

}  // namespace tenon::core
