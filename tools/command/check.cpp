// `tenon check`: the conformance suite's command line and report. tools/check does the work.
#include <fmt/core.h>

#include <algorithm>
#include <iostream>
#include <nlohmann/json.hpp>

#include "cases/batches.hpp"
#include "commands.hpp"
#include "failure.hpp"
#include "output.hpp"
#include "paths.hpp"
#include "run/report.hpp"
#include "run/system.hpp"
#include "run/worker.hpp"

namespace tenon::command {
namespace {

using check::Report;
using check::Tally;
using Words = std::vector<std::string>;

constexpr std::size_t most_listed = 8;

void expect_known(const Words& given, const Words& known, std::string_view what) {
  for (const std::string& word : given) {
    // Only the worker loads the plugin, and so knows its own ops.
    const bool may_be_own = what != "dtype" && word.starts_with(check::named_prefix);
    if (std::ranges::count(known, word) == 0 && !may_be_own) {
      throw UsageError(fmt::format("check: unknown {} '{}'{}", what, word,
                                   expression::suggestion(word, {known.begin(), known.end()})));
    }
  }
}

void validate(const check::Request& request) {
  Words ops{std::string(check::all_named)};
  Words dtypes;
  Words batches{""};
  for (const check::Batch& batch : check::batches(request.seed)) {
    ops.insert(ops.end(), batch.ops.begin(), batch.ops.end());
    dtypes.emplace_back(name(batch.dtype));
    batches.push_back(batch.name);
  }
  expect_known(request.ops, ops, "op");
  expect_known(request.dtypes, dtypes, "dtype");
  expect_known({request.only_batch()}, batches, "case");
  for (const std::string& param : request.params) {
    if (param.find('=') == std::string::npos) {
      throw UsageError("check: expected --param KEY=VALUE, got '" + param + "'");
    }
  }
  if (!check::parse_shard(request.shard)) {
    throw UsageError("check: expected --shard I/N with I from 1 to N, got '" + request.shard + "'");
  }
  if (request.timeout < 1) {
    throw UsageError(
        fmt::format("check: expected a timeout of 1 or more, got {}", request.timeout));
  }
}

/// The command line that makes a request.
Words words_for(const std::string& program, const Options& options, const check::Request& request) {
  Words words{program, "check"};
  const auto add = [&](const char* flag, const std::string& value) {
    if (!value.empty()) {
      words.insert(words.end(), {flag, value});
    }
  };
  if (!request.target.empty()) {
    // It must not look like a flag.
    words.push_back((request.target.starts_with('-') ? "./" : "") + request.target);
  }
  add("--config", options.config_file.value_or(""));
  add("--backend", options.backend.value_or(""));
  for (const auto& [flag, values] :
       {std::pair{"--param", request.params}, {"--op", request.ops}, {"--dtype", request.dtypes}}) {
    for (const std::string& value : values) {
      add(flag, value);
    }
  }
  add("--timeout",
      request.timeout == check::Request().timeout ? "" : std::to_string(request.timeout));
  add("--seed", std::to_string(request.seed));
  add("--shard", request.shard);
  add("--case", request.only_case);
  return words;
}

std::string cell_text(const Tally& tally) {
  return tally.failed > 0 ? "FAIL"
                          : std::to_string(tally.passed) + (tally.fell_back > 0 ? "*" : "");
}

std::string ops_by_dtypes(const Report& report) {
  std::vector<Row> rows{{"op"}};
  for (const std::string& op : report.ops) {
    rows.push_back({op});
  }
  for (const DType dtype : all_dtypes) {
    const auto cell = [&](const std::string& op) {
      const auto found = report.cells.find({op, std::string(name(dtype))});
      return found == report.cells.end() ? "." : cell_text(found->second);
    };
    if (std::ranges::any_of(report.ops, [&](const std::string& op) { return cell(op) != "."; })) {
      for (Row& row : rows) {
        row.push_back(&row == rows.data() ? short_name(dtype) : cell(row[0]));
      }
    }
  }
  return table(rows) + "\nCases passed. `*`: others fell back. `.`: not claimed, or not run.\n";
}

std::string notes(const Report& report) {
  Words kernels;
  for (const auto& [kernel, cases] : report.kernels) {
    kernels.push_back(fmt::format("{} {}", kernel, cases));
  }
  std::string text =
      "Passed, by kernel: " + (kernels.empty() ? "it has none" : join(kernels)) + "\n";
  std::multimap<int, std::string, std::greater<>> reasons;
  for (const auto& [reason, cases] : report.fallbacks) {
    reasons.emplace(cases, reason);
  }
  std::size_t listed = 0;
  for (auto reason = reasons.begin(); reason != reasons.end() && listed++ < most_listed; ++reason) {
    text += fmt::format("{} fell back: {}\n", reason->first, reason->second);
  }
  for (const std::string& what : report.unchecked) {
    text += "Not checked: " + what + "\n";
  }
  return text;
}

std::string conclusion(const Report& report) {
  const Tally& total = report.total;
  std::string text = fmt::format("{}: {} passed, {} failed, {} fell back, {} needed no kernel.",
                                 report.is_success() ? "PASSED" : "FAILED", total.passed,
                                 total.failed, total.fell_back, total.needed_no_kernel);
  if (!report.is_complete) {
    text += " The run was cut short.";
  } else if (total.passed == 0 && total.failed == 0) {
    text += " No case ran on the plugin.";
  }
  return text + "\n";
}

void print_text(const Report& report, const Words& commands) {
  if (!report.backend.empty()) {
    std::cout << fmt::format("{} on {}, from {}\n\n", report.backend, report.device, report.path)
              << (report.ops.empty() ? "" : ops_by_dtypes(report)) << notes(report);
  }
  for (std::size_t i = 0; i < std::min(commands.size(), most_listed); ++i) {
    const check::Failure& failure = report.failures[i];
    std::cout << fmt::format("\nFAIL {}\n  {}\n  repeat: {}\n", failure.step.description,
                             failure.reason, commands[i]);
  }
  if (commands.size() > most_listed) {
    std::cout << fmt::format("\n--json lists {} more.\n", commands.size() - most_listed);
  }
  std::cout << '\n' << conclusion(report);
}

Json to_json(const Tally& tally) {
  return {{"passed", tally.passed},
          {"failed", tally.failed},
          {"fell_back", tally.fell_back},
          {"needed_no_kernel", tally.needed_no_kernel}};
}

Json to_json(const Report& report, const Words& commands) {
  Json ops = Json::object();
  for (const auto& [key, tally] : report.cells) {
    ops[key.first][key.second] = to_json(tally);
  }
  Json failures = Json::array();
  for (std::size_t i = 0; i < commands.size(); ++i) {
    const check::Failure& failure = report.failures[i];
    failures.push_back({{"op", failure.step.op},
                        {"dtype", failure.step.dtype},
                        {"case", failure.step.description},
                        {"reason", failure.reason},
                        {"command", commands[i]}});
  }
  return {{"backend", report.backend},
          {"device", report.device},
          {"path", report.path},
          {"success", report.is_success()},
          {"complete", report.is_complete},
          {"total", to_json(report.total)},
          {"ops", ops},
          {"kernels", report.kernels},
          {"fallbacks", report.fallbacks},
          {"unchecked", report.unchecked},
          {"failures", failures}};
}

}  // namespace

bool run_check(const Options& options, const CheckOptions& check, const std::string& invoked_as) {
  validate(check.request);
  const Config config = load_config(options);
  if (check.is_worker) {
    check::work(check.request, config);
    return true;
  }
  Words worker = words_for(program_path(invoked_as).string(), options, check.request);
  worker.emplace_back("--worker");
  const Report report = check::supervise(worker);

  Words commands;
  for (const check::Failure& failure : report.failures) {
    check::Request again = check.request;
    if (!failure.step.id.empty()) {
      again.only_case = failure.step.id;
      again.shard.clear();
    }
    commands.push_back(check::command_line(words_for(invoked_as, options, again)));
  }
  if (options.json) {
    print_json(to_json(report, commands));
  } else {
    print_text(report, commands);
  }
  return report.is_success();
}

}  // namespace tenon::command
