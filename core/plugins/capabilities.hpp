// What a device has declared, read from its JSON into a form that is quick to ask.
#pragma once

#include <tenon/plugin.h>

#include <array>
#include <bitset>
#include <cstdint>
#include <limits>
#include <string>
#include <tenon/op_table.hpp>
#include <tenon/report.hpp>

namespace tenon::core {

using DTypeSet = std::bitset<all_dtypes.size()>;
using SlotSet = std::bitset<kernel_slots.size()>;

/// Three operands, their casts, the op and the result's cast.
inline constexpr int most_instructions_in_step = 8;

struct Declaration {
  Capabilities summary;
  std::array<DTypeSet, kernel_slots.size()> slot_dtypes;  ///< Empty for a slot that is null.
  SlotSet negotiated;
  bool strided = false;
  std::int64_t alignment = 1;
  std::int64_t max_buffer_bytes = std::numeric_limits<std::int64_t>::max();

  std::array<DTypeSet, op_limit> op_dtypes;
  std::bitset<reduction_names.size()> reductions;
  std::int64_t max_instructions = 64;
  std::int64_t max_inputs = 8;
  /// Any one op with its casts, in any layout, needs only `maps` and `takes` to be checked.
  bool takes_any_step = false;

  [[nodiscard]] bool takes(tenon_slot slot, DType dtype) const {
    return slot_dtypes[slot][static_cast<std::size_t>(dtype)];
  }
  [[nodiscard]] bool maps(tenon_op op, DType dtype) const {
    return op_dtypes[op][static_cast<std::size_t>(dtype)];
  }
};

/// Applies the defaults of plugin.h to `json`, which may be null. Throws PluginError.
Declaration read_declaration(const char* json, const tenon_plugin& table,
                             const std::string& device_name);

}  // namespace tenon::core
