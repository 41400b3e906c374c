#include "device/capabilities.hpp"

#include <tenon/op_table.hpp>

#include "map/map.hpp"

namespace tenon::cpu {
namespace {

/// The items' names, quoted and separated by commas.
template <class Items, class Name>
std::string quoted(const Items& items, Name name_of) {
  std::string text;
  for (const auto& item : items) {
    text.append(text.empty() ? "\"" : ", \"").append(name_of(item)).append("\"");
  }
  return text;
}

}  // namespace

std::string describe(const Device& device) {
  const auto row_name = [](const auto& row) { return row.name; };
  std::vector<OpInfo> ops(elementwise_ops.begin(), elementwise_ops.end());
  std::erase_if(ops, [&](const OpInfo& row) { return !device.map_kernels.has(row.op); });
  return R"({"device": "cpu", "optimized_contractions": true, "supports_complex_view": true,
    "real_imag_split": true, "stack": true, "to_device": true, "strided": true,
    "slots": {"convolve": ["float32", "float64"]},
    "negotiated": ["einsum"], "threads": )" +
         std::to_string(device.threads.count()) + R"(, "isa": ")" + std::string(device.isa.name) +
         R"(", "isas": [)" + quoted(usable_isas(), row_name) + R"(], "dtypes": [)" +
         quoted(all_dtypes, [](DType dtype) { return name(dtype); }) +
         R"(], "map": {"max_instructions": )" + std::to_string(map::max_instructions) +
         R"(, "max_inputs": )" + std::to_string(map::max_inputs) + R"(, "max_outputs": 1,
    "reductions": ["sum", "prod", "min", "max", "argmin", "argmax"],
    "ops": ["index", "cast", "where", )" +
         quoted(ops, row_name) + "]}}";
}

}  // namespace tenon::cpu
