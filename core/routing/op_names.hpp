#pragma once

#include <string_view>
#include <tenon/op_table.hpp>
#include <vector>

namespace tenon::core {

/// The keys of `routing.operations`: a function, or a kernel slot for all that it serves.
inline std::vector<std::string_view> routable_names() {
  std::vector<std::string_view> names{
      "all",    "any",     "arange",      "argmax",        "argmin",      "argsort",
      "assign", "astype",  "clip",        "cumprod",       "cumsum",      "eye",
      "fftn",   "full",    "greater",     "greater_equal", "ifft",        "ifftn",
      "irfft",  "irfftn",  "linspace",    "logical_and",   "logical_not", "logical_or",
      "max",    "min",     "logical_xor", "positive",      "prod",        "put",
      "rand",   "randint", "reciprocal",  "rfft",          "rfftfreq",    "rfftn",
      "square", "std",     "sum",         "take",          "var",         "take_along_axis",
      "where",  "zeros",   "ones"};
  for (const OpInfo& op : elementwise_ops) {
    names.push_back(op.name);
  }
  for (const SlotInfo& slot : kernel_slots) {
    names.push_back(slot.name);
  }
  return names;
}

}  // namespace tenon::core
