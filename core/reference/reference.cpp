#include "reference/reference.hpp"

#include <cstdint>
#include <string>
#include <tenon/op_table.hpp>
#include <tenon/plugin/guard.hpp>

#include "reference/slots.hpp"

namespace tenon::reference {
namespace {

using plugin::stateless_kernel;

std::string describe() {
  std::string json = R"({"device": "cpu", "strided": true, "dtypes": [)";
  for (const DType dtype : all_dtypes) {
    json.append(dtype == all_dtypes.front() ? "\"" : ", \"").append(name(dtype)).append("\"");
  }
  json += R"(], "map": {"max_instructions": 128, "max_inputs": 16, "max_outputs": 1, )";
  json += R"("ops": ["index", "cast", "where")";
  for (const OpInfo& row : elementwise_ops) {
    json.append(", \"").append(row.name).append("\"");
  }
  return json + "]}}";
}

const char* capabilities(void* /*device*/) {
  // Never destroyed: a thread may open a device while the program exits.
  static const auto* const json = new std::string(describe());
  return json->c_str();
}

constexpr tenon_plugin make_table() {
  tenon_plugin slots{};
  slots.struct_size = sizeof slots;
  slots.abi_version = TENON_ABI_VERSION;
  slots.backend_name = "reference";
  slots.description = "Built-in plain loops on one thread: slow, accurate and always there";
  slots.priority = INT32_MIN;
  slots.capabilities = capabilities;

  slots.map = stateless_kernel<map>;
  slots.reduce = stateless_kernel<reduce>;
  slots.scan = stateless_kernel<scan>;
  slots.matmul = stateless_kernel<matmul>;
  slots.einsum = stateless_kernel<einsum>;
  slots.convolve = stateless_kernel<convolve>;
  slots.gather = stateless_kernel<gather>;
  slots.scatter = stateless_kernel<scatter>;
  slots.sort = stateless_kernel<sort>;
  slots.search = stateless_kernel<search>;
  slots.repeat = stateless_kernel<repeat>;
  slots.interp = stateless_kernel<interp>;
  slots.randn = stateless_kernel<randn>;
  slots.random = stateless_kernel<random>;
  slots.fft = stateless_kernel<fft>;
  slots.cholesky = stateless_kernel<cholesky>;
  slots.solve = stateless_kernel<solve>;
  slots.det = stateless_kernel<det>;
  slots.lu = stateless_kernel<lu>;
  slots.qr = stateless_kernel<qr>;
  slots.eigh = stateless_kernel<eigh>;
  slots.eig = stateless_kernel<eig>;
  slots.svd = stateless_kernel<svd>;
  return slots;
}

}  // namespace

const tenon_plugin& table() {
  static constexpr tenon_plugin slots = make_table();
  return slots;
}

}  // namespace tenon::reference
