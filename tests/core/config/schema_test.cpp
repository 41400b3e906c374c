#include <fstream>
#include <nlohmann/json.hpp>

#include "support/support.hpp"

using namespace tenon;
using Json = nlohmann::json;
using Rules = std::map<std::string, Json>;

namespace {

const Json& schema() {
  static const Json parsed =
      Json::parse(std::ifstream(TENON_SOURCE_DIR "/config/global.schema.json"));
  return parsed;
}

void add_rules(Rules& rules, const std::string& prefix, const Json& object) {
  for (const auto& [name, rule] : object.at("properties").items()) {
    rules[prefix + name] = rule;
  }
}

/// The rule for each key that holds a value.
Rules key_rules() {
  Rules rules;
  add_rules(rules, "plugins.", schema().at("properties").at("plugins"));
  add_rules(rules, "plugins.backend.", schema().at("$defs").at("backend").at("anyOf").at(0));
  add_rules(rules, "routing.", schema().at("properties").at("routing"));
  rules.erase("plugins.backend");
  return rules;
}

bool accepts(const std::string& key, const Json& value) {
  return attempt([&] { Config{}.set(key, value.dump()); }).ok();
}

void check_bounds(const std::string& key, const Json& rule) {
  CAPTURE(key);
  for (const auto& [bound, outwards] : {std::pair{"minimum", -1}, std::pair{"maximum", 1}}) {
    if (rule.contains(bound)) {
      CHECK(accepts(key, rule[bound]));
      CHECK_FALSE(accepts(key, rule[bound].get<int>() + outwards));
    }
  }
  for (const Json& choice : rule.value("enum", Json::array())) {
    CHECK(accepts(key, choice));
  }
  for (const Json& alternative : rule.value("anyOf", Json::array())) {
    check_bounds(key, alternative);
  }
}

}  // namespace

TEST_CASE("the schema has the code's keys and defaults, and no others") {
  Json from_code;
  for (const Setting& setting : Config{}.settings()) {
    if (setting.key.find('.') != std::string::npos) {
      from_code[setting.key] = Json::parse(setting.value);
    }
  }
  Json from_schema;
  for (const auto& [key, rule] : key_rules()) {
    from_schema[key] = rule.at("default");
  }
  CHECK(from_schema.dump(1) == from_code.dump(1));
}

TEST_CASE("the code takes the schema's choices and bounds, and nothing past those bounds") {
  Rules rules = key_rules();
  add_rules(rules, "plugins.backend.params.", schema().at("$defs").at("params"));
  for (const auto& [key, rule] : rules) {
    check_bounds(key, rule);
  }
}
