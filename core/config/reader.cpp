#include "config/reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <map>

#include "config/json.hpp"
#include "config/params.hpp"
#include "config/sections.hpp"
#include "config/settings.hpp"
#include "config/spelling.hpp"
#include "config/values.hpp"
#include "platform/environment.hpp"

namespace tenon::core {
namespace {

using Kind = YamlNode::Kind;
using Keys = std::span<const std::string_view>;

constexpr std::size_t most_entries = 1000;

std::string describe(const YamlNode& node) {
  switch (node.kind) {
    case Kind::scalar:
      return in_quotes(node.text);
    case Kind::list:
      return "a list";
    case Kind::mapping:
      return "a mapping";
    case Kind::null:
      break;
  }
  return "nothing";
}

std::string text_of(const YamlNode& node) {
  if (!node.is(Kind::scalar) || trim(node.text).empty()) {
    throw ConfigError("expected one value, got " + describe(node));
  }
  return std::string(trim(node.text));
}

/// A single value is a list of one.
std::vector<std::string> texts_of(const YamlNode& node) {
  if (node.is(Kind::mapping)) {
    throw ConfigError("expected a list, got a mapping");
  }
  if (!node.is(Kind::list)) {
    return {text_of(node)};
  }
  if (node.children.size() > most_entries) {
    throw ConfigError(fmt::format("expected at most {} items", most_entries));
  }
  std::vector<std::string> texts(node.children.size());
  std::ranges::transform(node.children, texts.begin(), text_of);
  return texts;
}

FallbackPolicy policy_of(const YamlNode& node) {
  const std::string text = text_of(node);
  const auto* found = std::ranges::find(policy_names, lower_case(text));
  if (found == policy_names.end()) {
    throw ConfigError(expected_one_of(policy_names, text));
  }
  return static_cast<FallbackPolicy>(found - policy_names.begin());
}

bool has_effect(const YamlNode& param) {
  return !param.is(Kind::null) && std::ranges::count(qphase_params, param.key) == 0;
}

class Reader {
 public:
  Reader(const ReadOptions& options, Config& config) : options_(options), config_(config) {}

  void read_top(const YamlNode& root) {
    for (const YamlNode* entry : own_entries(root, "the top level", top_keys)) {
      if (entry->key == "plugins") {
        read_plugins(*entry);
      } else if (entry->key == "routing") {
        read_routing(*entry);
      } else {
        read_backend(*entry);
      }
    }
  }

 private:
  [[noreturn]] void fail(const YamlNode& node, std::string_view what) const {
    throw ConfigError(fmt::format("{}: {}", options_.source.at(node.line), what));
  }

  [[noreturn]] void fail_unknown(const YamlNode& entry, std::string_view section,
                                 Keys known) const {
    fail(entry, fmt::format("{}: unknown key: {}", section, expected_one_of(known, entry.key)));
  }

  void warn(const YamlNode& node, std::string_view what) {
    config_.warnings.push_back(fmt::format("{}: {}", options_.source.at(node.line), what));
  }

  void require_mapping(const YamlNode& node, std::string_view section) const {
    if (!node.is(Kind::mapping) && !node.is(Kind::null)) {
      fail(node,
           fmt::format("{}: expected lines of `key: value`, got {}", section, describe(node)));
    }
  }

  void require_first(const YamlNode& mapping, const YamlNode& entry) const {
    if (const YamlNode* first = mapping.find(entry.key); first != &entry) {
      fail(entry, fmt::format("duplicate key {}, first given on line {}", in_quotes(entry.key),
                              first->line));
    }
  }

  /// Of a mapping that is Tenon's alone.
  const std::vector<YamlNode>& entries(const YamlNode& node, std::string_view section) const {
    require_mapping(node, section);
    if (node.children.size() > most_entries) {
      fail(node, fmt::format("{}: expected at most {} keys", section, most_entries));
    }
    for (const YamlNode& entry : node.children) {
      require_first(node, entry);
      if (printable(entry.key) != entry.key) {
        fail(entry, fmt::format("{}: expected a key of plain text, got {}", section,
                                in_quotes(entry.key)));
      }
    }
    return node.children;
  }

  /// Of a mapping that other programs share.
  std::vector<const YamlNode*> own_entries(const YamlNode& node, std::string_view section,
                                           Keys known) const {
    require_mapping(node, section);
    std::vector<const YamlNode*> own;
    for (const YamlNode& entry : node.children) {
      if (std::ranges::count(known, entry.key) != 0) {
        require_first(node, entry);
        own.push_back(&entry);
      } else if (!options_.is_document) {
        fail_unknown(entry, section, known);
      } else if (const auto slip = find_slip(entry, known)) {
        fail(entry, *slip);
      }
    }
    return own;
  }

  /// Runs `store` and notes the origin, unless a document leaves the value empty.
  void assign(const YamlNode& node, const std::string& key, const std::function<void()>& store) {
    if (!node.is(Kind::null) || !options_.is_document) {
      const std::string origin = options_.source.at(node.line);
      located(origin, key, store);
      record_origin(config_, key, origin);
    }
  }

  void read_plugins(const YamlNode& plugins) {
    for (const YamlNode* entry : own_entries(plugins, "plugins", plugins_keys)) {
      if (entry->key == "paths") {
        read_paths(*entry);
      } else if (entry->key == "probe") {
        assign(*entry, "plugins.probe", [&] { config_.probe = read_bool(text_of(*entry)); });
      } else {
        read_backend(*entry);
      }
    }
  }

  void read_paths(const YamlNode& paths) {
    if (!options_.may_add_folders && (paths.is(Kind::scalar) || !paths.children.empty())) {
      warn(paths,
           "plugins.paths is ignored: a file that was only found in the working directory may not "
           "add plugin folders. If you trust it, name it with TENON_CONFIG or --config");
      return;
    }
    assign(paths, "plugins.paths", [&] {
      config_.plugin_paths = texts_of(paths);
      for (std::string& path : config_.plugin_paths) {
        path = resolve_folder(path, options_.folder);
      }
    });
  }

  void read_backend(const YamlNode& backend) {
    if (backend_line_ != 0) {
      fail(backend, fmt::format("backend is given both at the top and under plugins (line {}); "
                                "keep one",
                                backend_line_));
    }
    backend_line_ = backend.line;
    if (!backend.is(Kind::mapping)) {
      read_name(backend);
    } else if (backend.find("name") != nullptr || backend.find("params") != nullptr) {
      read_name_and_params(backend);
    } else {
      read_keyed_by_name(backend);
    }
    if (lower_case(config_.backend) == "tenon") {
      choose_as_qphase_does();
    }
  }

  /// To QPhase all of Tenon is one backend, whose params `backend` and `device` choose ours.
  void choose_as_qphase_does() {
    const auto name = config_.params.extract("backend");
    config_.backend = name ? name.mapped() : "auto";
    const auto device = config_.params.find("device");
    if (lower_case(config_.backend) == "auto" && device != config_.params.end() &&
        !read_device(device->second).prefix.empty()) {
      config_.backend = device->second;
    }
  }

  void read_name(const YamlNode& name) {
    assign(name, "plugins.backend.name", [&] { config_.backend = text_of(name); });
  }

  /// QPhase also puts params beside the name.
  void read_name_and_params(const YamlNode& backend) {
    for (const YamlNode& entry : entries(backend, "plugins.backend")) {
      if (entry.key == "name") {
        read_name(entry);
      } else if (entry.key == "params") {
        read_params(entry);
      } else if (nearest(entry.key, backend_keys)) {
        fail_unknown(entry, "plugins.backend", backend_keys);
      } else if (const YamlNode* params = backend.find("params");
                 params && params->find(entry.key)) {
        fail(entry, fmt::format("duplicate key {}, also under params", in_quotes(entry.key)));
      } else {
        read_param(entry);
      }
    }
  }

  /// QPhase's `backend: {X: {...}}`. The file that QPhase generates lists every backend it has.
  void read_keyed_by_name(const YamlNode& backend) {
    const std::vector<YamlNode>& listed = entries(backend, "plugins.backend");
    for (const YamlNode& entry : listed) {
      if (entry.is(Kind::scalar) || entry.is(Kind::list) || nearest(entry.key, backend_keys)) {
        fail_unknown(entry, "plugins.backend", backend_keys);
      }
      if (listed.size() == 1) {
        read_name({.kind = Kind::scalar, .text = entry.key, .line = entry.line});
        read_params(entry);
      } else if (std::ranges::any_of(entry.children, has_effect)) {
        warn(entry, fmt::format("the params of {} are ignored: a file that lists several backends "
                                "chooses none",
                                in_quotes(entry.key)));
      }
    }
  }

  void read_params(const YamlNode& params) {
    for (const YamlNode& entry : entries(params, "plugins.backend.params")) {
      read_param(entry);
    }
  }

  void read_param(const YamlNode& param) {
    assign(param, "plugins.backend.params." + param.key, [&] {
      if (param.is(Kind::null)) {
        config_.params.erase(param.key);
        return;
      }
      const std::string text = param.is(Kind::scalar) ? param.text : to_json(param);
      check_common_param(param.key, text);
      config_.params[param.key] = text;
    });
  }

  void read_routing(const YamlNode& routing) {
    for (const YamlNode& entry : entries(routing, "routing")) {
      if (std::ranges::count(routing_keys, entry.key) == 0) {
        fail_unknown(entry, "routing", routing_keys);
      }
      if (entry.key == "operations") {
        read_operations(entry);
      } else {
        assign(entry, "routing." + entry.key, [&] { store_routing(entry); });
      }
    }
  }

  void store_routing(const YamlNode& entry) {
    if (entry.key == "preferred_backend") {
      config_.preferred_backend = text_of(entry);
    } else if (entry.key == "fallback_backends") {
      config_.fallback_backends = texts_of(entry);
    } else if (entry.key == "on_fallback") {
      config_.on_fallback = policy_of(entry);
    } else if (entry.key == "small_tensor_threshold") {
      config_.small_tensor_threshold = read_integer(text_of(entry), 0);
    } else if (entry.key == "large_tensor_threshold") {
      config_.large_tensor_threshold = read_integer(text_of(entry), 0);
    } else {
      config_.fusion = read_bool(text_of(entry));
    }
  }

  void read_operations(const YamlNode& operations) {
    for (const YamlNode& entry : entries(operations, "routing.operations")) {
      assign(entry, "routing.operations." + entry.key, [&] {
        if (entry.is(Kind::null)) {
          config_.operations.erase(entry.key);
        } else {
          config_.operations[entry.key] = text_of(entry);
        }
      });
    }
  }

  const ReadOptions& options_;
  Config& config_;
  int backend_line_ = 0;
};

}  // namespace

void read_config(const YamlNode& root, const ReadOptions& options, Config& config) {
  Reader(options, config).read_top(root);
}

std::string resolve_folder(const std::filesystem::path& path, const std::filesystem::path& base) {
  const std::filesystem::path home = platform::home_folder();
  const bool from_home = !home.empty() && !path.empty() && *path.begin() == "~";
  std::error_code ignored;
  const std::filesystem::path whole = from_home ? home / path.lexically_relative("~") : base / path;
  const std::filesystem::path resolved =
      std::filesystem::weakly_canonical(std::filesystem::absolute(whole, ignored), ignored);
  return (resolved.empty() ? whole : resolved).string();
}

}  // namespace tenon::core
