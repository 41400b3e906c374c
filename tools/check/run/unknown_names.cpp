#include "run/unknown_names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <tenon/op_table.hpp>

namespace tenon::check {
namespace {

using Json = nlohmann::json;
using Names = std::vector<std::string_view>;

class Finder {
 public:
  Finder() {
    for (const DType dtype : all_dtypes) {
      dtypes_.push_back(name(dtype));
    }
    for (const SlotInfo& slot : kernel_slots) {
      kernels_.push_back(slot.name);
    }
    for (tenon_op op = 0; op < op_limit; ++op) {
      ops_.push_back(op_name(op));
    }
  }

  std::vector<std::string> find(const Json& root) {
    look(root, "dtypes", dtypes_);
    look(root, "slots", kernels_);
    look(root, "negotiated", kernels_);
    const Json map = root.value("map", Json::object());
    look(map, "ops", ops_);
    look(map, "reductions", {reduction_names.begin(), reduction_names.end()});
    return unknown_;
  }

 private:
  /// Under `key` is a list of names, or an object from names to lists of dtypes.
  void look(const Json& parent, const std::string& key, const Names& known) {
    const Json names = parent.value(key, Json::array());
    for (const auto& [label, item] : names.items()) {
      const std::string word =
          !names.is_object() && item.is_string() ? item.get<std::string>() : label;
      if (std::ranges::count(known, word) == 0) {
        unknown_.push_back(fmt::format(R"("{}" under "{}")", word, key));
      } else if (names.is_object()) {
        look(names, word, dtypes_);
      }
    }
  }

  Names dtypes_;
  Names kernels_;
  Names ops_;
  std::vector<std::string> unknown_;
};

}  // namespace

std::vector<std::string> unknown_names(const std::string& capabilities) {
  return Finder().find(Json::parse(capabilities));
}

}  // namespace tenon::check
