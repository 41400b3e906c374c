// Capabilities are refused with a PluginError, or the JSON that the host shows declares the same.
#include "plugins/capabilities.hpp"

#include <bit>
#include <tenon/error.hpp>
#include <tuple>

#include "checks.hpp"
#include "targets.hpp"

namespace tenon::fuzz {
namespace {

auto declared_in(const core::Declaration& d) {
  return std::tie(d.summary.json, d.summary.dtypes, d.slot_dtypes, d.negotiated, d.strided,
                  d.alignment, d.max_buffer_bytes, d.op_dtypes, d.reductions, d.max_instructions,
                  d.max_inputs, d.takes_any_step);
}

tenon_plugin table_with_kernels() {
  tenon_plugin table{};
  table.supports = table.map = table.matmul =
      table.fft = [](auto...) -> tenon_status { return TENON_DECLINED; };
  return table;
}

}  // namespace

void capabilities(std::string_view input) {
  const auto read = [](const std::string& json) {
    return core::read_declaration(json.c_str(), table_with_kernels(), "cpu");
  };
  const auto first = unless_refused<PluginError>([&] { return read(std::string(input)); });
  if (!first) {
    return;
  }
  require(std::has_single_bit(static_cast<std::uint64_t>(first->alignment)) &&
              first->max_buffer_bytes > 0 && first->max_instructions > 0 && first->max_inputs > 0,
          "limits are positive");
  for (const core::DTypeSet& dtypes : first->op_dtypes) {
    require((dtypes & ~first->slot_dtypes[TENON_SLOT_MAP]).none(), "an op takes what `map` takes");
  }
  require(declared_in(read(first->summary.json)) == declared_in(*first),
          "what is shown declares the same", first->summary.json);
}

}  // namespace tenon::fuzz
