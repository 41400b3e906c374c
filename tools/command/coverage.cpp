#include "coverage.hpp"

#include <algorithm>
#include <iostream>
#include <nlohmann/json.hpp>
#include <tenon/op_table.hpp>

#include "output.hpp"

namespace tenon::command {
namespace {

bool lists(const Json& list, std::string_view word) {
  return std::ranges::any_of(list, [&](const Json& item) { return item == word; });
}

/// Whether plugin.h lets the host send a dtype to a kernel at all.
bool can_meet(std::string_view kernel, DType dtype) {
  const bool is_wide_float = dtype == float32 || dtype == float64;
  if (lists({"cholesky", "solve", "inv", "det", "lu", "qr", "eigh", "eig", "svd", "fft"}, kernel)) {
    return is_wide_float || is_complex(dtype);
  }
  if (lists({"random", "randn", "fftfreq"}, kernel)) {
    return dtype == float64 || (dtype == float32 && kernel != "fftfreq") ||
           (dtype == uint64 && kernel == "random");
  }
  if (kernel == "interp" || kernel == "search") {
    return kernel == "interp" ? dtype == float64 : !is_complex(dtype);
  }
  if (lists({"mean", "convolve"}, kernel)) {
    return is_inexact(dtype);
  }
  return dtype != boolean || !lists({"scan", "matmul", "einsum", "abs"}, kernel);
}

/// An object from each op to its dtypes.
Json coverage_of(const Json& capabilities) {
  const auto dtypes_of = [&](const std::string& kernel) {
    return capabilities.value("slots", Json::object()).value(kernel, capabilities.at("dtypes"));
  };
  Json ops = Json::object();
  const auto add = [&](std::string_view op, DType dtype) {
    ops[std::string(op)].push_back(name(dtype));
  };
  const Json mapped = capabilities.value("map", Json::object()).value("ops", Json::array());
  const auto maps = [&](std::string_view op, DType dtype) {
    return lists(mapped.is_array() ? mapped : mapped.value(std::string(op), Json::array()),
                 mapped.is_array() ? op : name(dtype));
  };
  for (const std::string kernel : capabilities.at("kernels")) {
    for (const DType dtype : all_dtypes) {
      if (!lists(dtypes_of(kernel), name(dtype)) || !can_meet(kernel, dtype)) {
        continue;
      }
      if (kernel != "map") {
        add(kernel, dtype);
        continue;
      }
      for (const std::string_view op : {"cast", "where"}) {
        if (maps(op, dtype)) {
          add(op, dtype);
        }
      }
      for (const OpInfo& op : elementwise_ops) {
        if (op.takes(dtype) && maps(op.name, dtype)) {
          add(op.name, dtype);
        }
      }
    }
  }
  return ops;
}

}  // namespace

void print_coverage(const Backend& backend, bool json) {
  const Json ops = coverage_of(parse_json(backend.capabilities().json));
  if (json) {
    print_json({{"backend", backend.backend_name()}, {"dtypes", ops}});
    return;
  }
  Json rows = Json::object();
  for (const auto& op : ops.items()) {
    std::string marks;
    for (const DType dtype : all_dtypes) {
      marks += lists(op.value(), name(dtype)) ? " ✓ |" : " |";
    }
    rows[marks].push_back(op.key());
  }
  std::string rule = "|---|";
  std::cout << "| ops |";
  for (const DType dtype : all_dtypes) {
    std::cout << ' ' << short_name(dtype) << " |";
    rule += "---|";
  }
  std::cout << '\n' << rule << '\n';
  for (const auto& row : rows.items()) {
    std::cout << "| " << join(row.value(), " ") << " |" << row.key() << '\n';
  }
}

}  // namespace tenon::command
