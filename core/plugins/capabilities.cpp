#include "plugins/capabilities.hpp"

#include <bit>
#include <nlohmann/json.hpp>

#include "support/errors.hpp"
#include "support/json_depth.hpp"
#include "support/text.hpp"

// Names that this host does not know are passed over: they may come from a newer plugin.

namespace tenon::core {
namespace {

using Json = nlohmann::json;

void expect(bool holds, std::string_view key, std::string_view what) {
  if (!holds) {
    fail<PluginError>("invalid capabilities: expected \"{}\" to be {}", key, what);
  }
}

/// The value under `key`, which is first set to `otherwise` if it is missing or null.
Json& entry(Json& object, const char* key, Json otherwise) {
  Json& value = object[key];
  if (value.is_null()) {
    value = std::move(otherwise);
  }
  return value;
}

bool flag(Json& object, const char* key, bool otherwise) {
  expect(entry(object, key, otherwise).is_boolean(), key, "true or false");
  return object[key].get<bool>();
}

std::int64_t positive(const Json& object, const char* key, std::int64_t otherwise) {
  const auto found = object.find(key);
  if (found == object.end()) {
    return otherwise;
  }
  expect(found->is_number_unsigned() && found->get<std::uint64_t>() > 0, key, "a positive integer");
  constexpr std::uint64_t most = std::numeric_limits<std::int64_t>::max();
  return static_cast<std::int64_t>(std::min(found->get<std::uint64_t>(), most));
}

bool lists(const Json& list, std::string_view key, std::string_view wanted) {
  expect(list.is_array(), key, "a list of names");
  bool found = false;
  for (const Json& item : list) {
    expect(item.is_string(), key, "a list of names");
    found = found || item.get_ref<const std::string&>() == wanted;
  }
  return found;
}

DTypeSet dtype_set(const Json& list, std::string_view key) {
  DTypeSet set;
  for (const DType dtype : all_dtypes) {
    set[static_cast<std::size_t>(dtype)] = lists(list, key, name(dtype));
  }
  return set;
}

void read_slots(Json& root, const tenon_plugin& table, Declaration& result) {
  const DTypeSet dtypes = dtype_set(entry(root, "dtypes", Json::array({"float64"})), "dtypes");
  for (const DType dtype : all_dtypes) {
    if (dtypes[static_cast<std::size_t>(dtype)]) {
      result.summary.dtypes.push_back(dtype);
    }
  }
  const Json slots = root.value("slots", Json::object());
  expect(slots.is_object(), "slots", "an object");
  Json& kernels = root["kernels"] = Json::array();
  for (std::size_t slot = 0; slot < kernel_slots.size(); ++slot) {
    const std::string key(kernel_slots[slot].name);
    if (table.*kernel_slots[slot].kernel == nullptr) {
      continue;
    }
    kernels.push_back(key);
    result.slot_dtypes[slot] = slots.contains(key) ? dtype_set(slots[key], key) : dtypes;
    result.negotiated[slot] =
        table.supports != nullptr &&
        (!root.contains("negotiated") || lists(root["negotiated"], "negotiated", key));
  }
}

void read_map(const Json& map, Declaration& result) {
  expect(map.is_object(), "map", "an object");
  const DTypeSet dtypes = result.slot_dtypes[TENON_SLOT_MAP];
  const Json ops = map.value("ops", Json::array());
  for (tenon_op op = 0; op < op_limit; ++op) {
    const std::string key(op_name(op));
    if (key.empty()) {
      continue;
    }
    if (op <= TENON_OP_SCALAR || (!ops.is_object() && lists(ops, "ops", key))) {
      result.op_dtypes[op] = dtypes;
    } else if (ops.is_object() && ops.contains(key)) {
      result.op_dtypes[op] = dtype_set(ops[key], key) & dtypes;
    }
  }
  const Json reductions = map.value("reductions", Json::array());
  for (std::size_t kind = 0; kind < reduction_names.size(); ++kind) {
    result.reductions[kind] =
        kind == TENON_REDUCE_NONE || lists(reductions, "reductions", reduction_names[kind]);
  }
  result.max_instructions = positive(map, "max_instructions", result.max_instructions);
  result.max_inputs = positive(map, "max_inputs", result.max_inputs);
}

Json parse(std::string_view json) {
  constexpr std::size_t most_mebibytes = 1;
  expect(json.size() <= most_mebibytes << 20U, "capabilities",
         fmt::format("at most {} MiB", most_mebibytes));
  expect(is_shallow_json(json), "capabilities",
         fmt::format("nested at most {} deep", deepest_json));
  try {
    return Json::parse(json);
  } catch (const Json::exception& error) {
    fail<PluginError>("invalid capabilities: not JSON: {}", printable(error.what(), 400));
  }
}

}  // namespace

Declaration read_declaration(const char* json, const tenon_plugin& table,
                             const std::string& device_name) {
  Json root = parse(json != nullptr ? json : "{}");
  expect(root.is_object(), "capabilities", "an object");

  Declaration result;
  Capabilities& summary = result.summary;
  expect(entry(root, "device", device_name).is_string(), "device", "a string");
  summary.device = root["device"].get<std::string>();
  summary.optimized_contractions = flag(root, "optimized_contractions", table.einsum != nullptr);
  summary.supports_complex_view = flag(root, "supports_complex_view", true);
  summary.real_imag_split = flag(root, "real_imag_split", true);
  summary.stack = flag(root, "stack", true);
  summary.to_device = flag(root, "to_device", true);
  summary.software = flag(root, "software", false);

  result.strided = flag(root, "strided", false);
  result.alignment = positive(root, "alignment", 1);
  expect(std::has_single_bit(static_cast<std::uint64_t>(result.alignment)), "alignment",
         "a power of two");
  result.max_buffer_bytes = positive(root, "max_buffer_bytes", result.max_buffer_bytes);
  read_slots(root, table, result);
  read_map(root.value("map", Json::object()), result);
  result.takes_any_step =
      result.strided && result.alignment == 1 && !root.contains("max_buffer_bytes") &&
      !result.negotiated[TENON_SLOT_MAP] && result.max_instructions >= most_instructions_in_step &&
      result.max_inputs >= 3;

  summary.json = root.dump(-1, ' ', false, Json::error_handler_t::replace);
  return result;
}

}  // namespace tenon::core
