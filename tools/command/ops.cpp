// `tenon ops`: the op table, as docs/ops.md has it, or what one backend takes of it.
#include <fmt/core.h>

#include <iostream>
#include <nlohmann/json.hpp>
#include <tenon/op_table.hpp>

#include "commands.hpp"
#include "coverage.hpp"
#include "output.hpp"

namespace tenon::command {
namespace {

std::vector<std::string> kind_names(int kinds) {
  std::vector<std::string> names;
  for (const auto& [kind, name] : {std::pair{TENON_KIND_BOOL, "bool"},
                                   {TENON_KIND_INT, "integer"},
                                   {TENON_KIND_FLOAT, "float"},
                                   {TENON_KIND_COMPLEX, "complex"}}) {
    if ((kinds & kind) != 0) {
      names.emplace_back(name);
    }
  }
  return names;
}

const char* result_text(ResultRule rule) {
  switch (rule) {
    case ResultRule::is_BOOL:
      return "bool";
    case ResultRule::is_PART:
      return "real";
    case ResultRule::is_PAIR:
      return "complex";
    case ResultRule::is_SAME:
      break;
  }
  return "same";
}

const char* lower_kinds_text(const OpInfo& op) {
  if ((op.kinds & TENON_KIND_BOOL) != 0) {
    return "";
  }
  switch (op.rule) {
    case TypeRule::to_FLOAT64:
      return "as float64";
    case TypeRule::to_REFUSE:
      return "refused";
    case TypeRule::to_KEEP:
      return "unchanged";
    case TypeRule::to_FALSE:
      return "give 0";
    case TypeRule::to_TRUE:
      return "give 1";
    case TypeRule::to_WIDEN:
    case TypeRule::to_COMPARE:
      break;
  }
  return "widened";
}

}  // namespace

void run_ops(const Options& options) {
  if (options.backend) {
    print_coverage(Runtime(load_config(options)).backend(*options.backend), options.json);
    return;
  }
  if (options.json) {
    Json ops = Json::array();
    for (const OpInfo& op : elementwise_ops) {
      ops.push_back({{"name", op.name},
                     {"number", op.op},
                     {"arity", op.arity},
                     {"kinds", kind_names(op.kinds)},
                     {"lower_kinds", lower_kinds_text(op)},
                     {"result", result_text(op.result)},
                     {"meaning", op.meaning}});
    }
    print_json({{"ops", ops}});
    return;
  }
  std::cout << "| function | kinds | lower kinds | result | meaning |\n|---|---|---|---|---|\n";
  for (const OpInfo& op : elementwise_ops) {
    std::cout << fmt::format("| `{}({})` | {} | {} | {} | {} |\n", op.name,
                             op.arity == 1 ? "x" : "x, y", join(kind_names(op.kinds)),
                             lower_kinds_text(op), result_text(op.result), op.meaning);
  }
}

}  // namespace tenon::command
