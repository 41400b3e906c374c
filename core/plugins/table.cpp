#include "plugins/table.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <string>
#include <string_view>
#include <tenon/error.hpp>

#include "platform/library.hpp"

namespace tenon::core {
namespace {

constexpr std::size_t shortest_table = offsetof(tenon_plugin, description);
constexpr std::size_t longest_table = 65536;
constexpr std::size_t longest_name = 64;
constexpr std::size_t most_params = 1024;

void require(bool holds, const std::string& otherwise) {
  if (!holds) {
    throw PluginError("its table is invalid: " + otherwise);
  }
}

const tenon_plugin* call_entry(const std::filesystem::path& file) {
  const auto entry = reinterpret_cast<decltype(&tenon_plugin_init)>(
      platform::load_function(file, "tenon_plugin_init"));
  if (entry == nullptr) {
    throw PluginError("it does not export tenon_plugin_init");
  }
  try {
    return entry(TENON_ABI_VERSION);
  } catch (...) {
    throw PluginError("tenon_plugin_init threw an exception");
  }
}

std::string version_text(std::uint32_t version) {
  return std::to_string(version >> 16U) + "." + std::to_string(version & 0xffffU);
}

tenon_plugin copy_table(const tenon_plugin* given) {
  if (given == nullptr) {
    throw PluginError("it refused this host, whose ABI is " + version_text(TENON_ABI_VERSION));
  }
  require(platform::is_mapped(given), "tenon_plugin_init returned a wild pointer");
  tenon_plugin table{};
  std::memcpy(&table, given, offsetof(tenon_plugin, backend_name));
  if (table.abi_version >> 16U != TENON_ABI_MAJOR) {
    throw PluginError("it is for another major version: expected ABI " +
                      std::to_string(TENON_ABI_MAJOR) + ".x, got " +
                      version_text(table.abi_version));
  }
  const std::size_t size = table.struct_size;
  const std::string got = ", got " + std::to_string(size);
  require(size >= shortest_table, "too short to hold a name: expected a struct_size of " +
                                      std::to_string(shortest_table) + " or more" + got);
  require(size <= longest_table && size % alignof(tenon_plugin) == 0,
          "expected struct_size to be sizeof(tenon_plugin)" + got);
  std::memcpy(&table, given, std::min(size, sizeof table));
  table.struct_size = sizeof table;
  return table;
}

bool is_name(const char* text) {
  constexpr std::string_view allowed =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_";
  if (text == nullptr || !platform::is_mapped(text)) {
    return false;
  }
  const std::string_view name = text;
  return !name.empty() && name.size() <= longest_name &&
         name.find_first_not_of(allowed) == std::string_view::npos;
}

bool is_string_list(const char* const* list) {
  for (std::size_t n = 0; n < most_params; ++n) {
    if (!platform::is_mapped(static_cast<const void*>(list + n))) {
      return false;
    }
    if (list[n] == nullptr || !platform::is_mapped(list[n])) {
      return list[n] == nullptr;
    }
  }
  return false;
}

void check_identity(const tenon_plugin& table) {
  const std::string name_rule =
      " to be 1 to " + std::to_string(longest_name) + " letters, digits, '-' or '_'";
  require(is_name(table.backend_name), "expected backend_name" + name_rule);
  require(table.device_prefix == nullptr || is_name(table.device_prefix),
          "expected device_prefix" + name_rule);
  require(table.description == nullptr || platform::is_mapped(table.description),
          "description is a wild pointer");
  require(table.param_names == nullptr || is_string_list(table.param_names),
          "expected param_names to be strings that end with NULL");
  require(table.device_kind >= TENON_DEVICE_CPU && table.device_kind <= TENON_DEVICE_ACCELERATOR,
          "unknown device_kind " + std::to_string(table.device_kind));
  require(table.memory == TENON_MEMORY_HOST || table.memory == TENON_MEMORY_OWN,
          "unknown kind of memory " + std::to_string(table.memory));
}

void check_named_ops(const tenon_plugin& table) {
  const std::string rule =
      "expected named_ops to be ops with a name and an input, and to end with NULL";
  for (const auto* entry = table.named_ops; entry != nullptr; ++entry) {
    require(platform::is_mapped(static_cast<const void*>(entry)), rule);
    const tenon_named_op* op = *entry;
    if (op == nullptr) {
      return;
    }
    require(platform::is_mapped(op) && op->struct_size >= sizeof *op && is_name(op->name) &&
                op->input_count >= 1,
            rule);
    const auto* shape_rule = reinterpret_cast<const void*>(op->shape_rule);
    require(shape_rule == nullptr || platform::is_mapped(shape_rule),
            "a shape rule is a wild pointer");
    require(table.named != nullptr, "it has named_ops but no named kernel");
  }
}

void check_slots(const tenon_plugin& table) {
  constexpr std::size_t first = offsetof(tenon_plugin, device_count);
  std::array<const void*, (sizeof table - first) / sizeof(void*)> slots{};
  std::memcpy(&slots, reinterpret_cast<const char*>(&table) + first, sizeof slots);
  for (const void* slot : slots) {
    require(slot == nullptr || platform::is_mapped(slot), "a slot is a wild pointer");
  }
  if (table.memory == TENON_MEMORY_OWN) {
    const std::string needs = "a device with its own memory needs the slot ";
    require(table.empty != nullptr, needs + "empty");
    require(table.release != nullptr, needs + "release");
    require(table.array != nullptr, needs + "array");
    require(table.to_host != nullptr, needs + "to_host");
  }
  require(table.empty == nullptr || table.release != nullptr, "it has empty but no release");
}

}  // namespace

tenon_plugin load_table(const std::filesystem::path& file) {
  return checked_table(call_entry(file));
}

tenon_plugin checked_table(const tenon_plugin* given) {
  tenon_plugin table = copy_table(given);
  if (table.abi_version > TENON_ABI_VERSION) {
    // A newer plugin may be of a kind that this host has not heard of.
    table.device_kind = std::min<std::int32_t>(table.device_kind, TENON_DEVICE_ACCELERATOR);
  }
  check_identity(table);
  check_slots(table);
  check_named_ops(table);
  return table;
}

}  // namespace tenon::core
