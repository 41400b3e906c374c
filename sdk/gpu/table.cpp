#include "gpu/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <tenon/op_table.hpp>

#include "gpu/compile/linker.hpp"
#include "gpu/slots/slots.hpp"

namespace tenon::gpu {
namespace {

constexpr int most_inputs = 12;

/// For the slots that cannot report a failure.
template <class Body>
void quietly(void* handle, const Body& body) {
  tenon_error ignored{sizeof ignored};
  in_session(handle, &ignored, body);
}

void add_memory_slots(tenon_plugin& table) {
  table.empty = [](void* handle, std::uint64_t bytes, void** buffer, tenon_error* error) {
    return in_session(handle, error, [&](Device& device) { *buffer = device.allocate(bytes); });
  };
  table.array = [](void* handle, void* buffer, std::uint64_t offset, const void* source,
                   std::uint64_t bytes, tenon_error* error) {
    return in_session(handle, error,
                      [&](Device& device) { device.upload(buffer, offset, source, bytes); });
  };
  table.to_host = [](void* handle, void* target, void* buffer, std::uint64_t offset,
                     std::uint64_t bytes, tenon_error* error) {
    return in_session(handle, error,
                      [&](Device& device) { device.download(target, buffer, offset, bytes); });
  };
  table.release = [](void* handle, void* buffer, std::uint64_t /*bytes*/) {
    quietly(handle, [&](Device& device) { device.release(buffer); });
  };
  table.empty_cache = [](void* handle) {
    quietly(handle, [](Device& device) {
      device.forget_tables();
      device.empty_pools();
    });
  };
  table.usage = [](void* handle, tenon_usage* usage) {
    quietly(handle, [&](Device& device) {
      device.report_memory(*usage);
      usage->system_allocations = device.counts.system_allocations;
      usage->dispatches = device.counts.dispatches;
      usage->submissions = device.counts.submissions;
      usage->compilations = device.counts.compilations;
    });
  };
}

void add_kernels(tenon_plugin& table) {
  table.supports = plugin::stateless_kernel<supports>;
  table.map = slot<map>;
  table.reduce = slot<reduce>;
  table.scan = slot<scan>;
  table.matmul = slot<matmul>;
  table.einsum = slot<einsum>;
  table.gather = slot<gather>;
  table.scatter = slot<scatter>;
  table.sort = slot<sort>;
  table.random = slot<draw>;
  table.randn = slot<draw>;
  table.fft = slot<fft>;
  table.cholesky = slot<cholesky>;
  table.solve = slot<solve>;
  table.det = slot<det>;
  table.lu = slot<lu>;
}

void append_item(std::string& list, std::string_view name) {
  list.append(list.empty() ? "" : ", ").append(json_string(name));
}

}  // namespace

tenon_plugin common_table() {
  tenon_plugin table{};
  table.struct_size = sizeof table;
  table.abi_version = TENON_ABI_VERSION;
  table.device_kind = TENON_DEVICE_GPU;
  table.memory = TENON_MEMORY_OWN;
  table.close = [](void* handle) {
    if (auto* device = static_cast<Device*>(handle); device->can_close()) {
      delete device;
    }
  };
  table.capabilities = [](void* handle) {
    return static_cast<Device*>(handle)->capabilities().c_str();
  };
  table.synchronize = [](void* handle, tenon_error* error) {
    return in_session(handle, error, [](Device& device) { device.synchronize(); });
  };
  add_memory_slots(table);
  add_kernels(table);
  return table;
}

std::string describe(const Limits& limits, std::string_view more, bool negotiates_all) {
  std::string dtypes;
  for (const DType dtype : all_dtypes) {
    const bool is_long = itemsize(part_dtype(dtype)) == 8;
    if (!is_long || (is_inexact(dtype) ? limits.has_float64 : limits.has_int64)) {
      append_item(dtypes, name(dtype));
    }
  }
  std::string ops = R"("index", "cast", "where")";
  for (const OpInfo& op : elementwise_ops) {
    if (has_definitions(op)) {
      append_item(ops, op.name);
    }
  }
  // Finding a position takes a second output, and `reduce` serves where there is no room for it.
  const bool has_room = limits.operands >= most_inputs + 2;
  const std::string largest = limits.buffer_bytes == Limits::none
                                  ? ""
                                  : fmt::format(R"("max_buffer_bytes": {}, )", limits.buffer_bytes);
  return fmt::format(
      R"({{{}, "strided": true, {}{}"dtypes": [{}],
          "map": {{"max_instructions": 64, "max_inputs": {}, "max_outputs": 1, "ops": [{}],
                   "reductions": ["sum", "prod", "min", "max"{}]}}}})",
      more, negotiates_all ? "" : R"("negotiated": ["einsum"], )", largest, dtypes,
      std::min(most_inputs, limits.operands - 1), ops, has_room ? R"(, "argmin", "argmax")" : "");
}

std::string json_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    const bool is_plain = letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
    quoted += is_plain ? letter : '?';
  }
  return quoted + '"';
}

bool read_switch(const tenon_open_args& args, const char* name) {
  const char* given = args.param(args.host, name);
  std::string text = given != nullptr ? given : "false";
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
  if (text == "true" || text == "yes" || text == "on" || text == "1") {
    return true;
  }
  if (text == "false" || text == "no" || text == "off" || text == "0") {
    return false;
  }
  throw plugin::Failure(TENON_BAD_PARAM,
                        fmt::format("{}: expected true or false, got '{}'", name, given));
}

}  // namespace tenon::gpu
