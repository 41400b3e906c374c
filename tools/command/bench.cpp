// `tenon bench`: the workloads on each backend.
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>
#include <tenon/error.hpp>

#include "commands.hpp"
#include "measure.hpp"
#include "output.hpp"

namespace tenon::command {
namespace {

std::vector<Workload> choose_workloads(const std::vector<std::string>& names) {
  const std::vector<Workload> all = all_workloads();
  std::vector<Workload> chosen;
  for (const std::string& name : names) {
    const auto found = std::ranges::find(all, name, &Workload::name);
    if (found == all.end()) {
      std::vector<std::string> known;
      std::ranges::transform(all, std::back_inserter(known), &Workload::name);
      throw UsageError("unknown workload '" + name + "'; there are: " + join(known, "  "));
    }
    chosen.push_back(*found);
  }
  return names.empty() ? all : chosen;
}

/// A test double says that its times would mean nothing.
bool may_be_timed(const Backend& backend) {
  return parse_json(backend.capabilities().json).value("timed", Json(true)) != false;
}

std::vector<Backend> choose_backends(const Runtime& runtime, const Options& options) {
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  if (options.backend && !std::ranges::equal(*options.backend, std::string("auto"), {}, lower)) {
    const Backend named = runtime.backend(*options.backend);
    if (!may_be_timed(named)) {
      throw PluginError("bench: " + named.device() +
                        " only imitates a device, and gives no timing");
    }
    return {named};
  }
  std::vector<Backend> backends;
  for (const PluginInfo& plugin : runtime.plugins()) {
    if (plugin.status == PluginStatus::ready && may_be_timed(runtime.backend(plugin.name))) {
      backends.push_back(runtime.backend(plugin.name));
    }
  }
  return backends;
}

/// Whichever backend is fastest makes the inputs, once for all.
Operands prepare(const Workload& workload, const Runtime& runtime) {
  const Use scope = use(runtime.backend("auto"));
  return make_operands(workload);
}

std::string cell(const Measurement& measurement) {
  if (!measurement.milliseconds) {
    return measurement.error.empty() ? "fell back " : "failed ";
  }
  const double time = *measurement.milliseconds;
  return fmt::format("{:.{}f}{}", time, time < 0.1 ? 4 : (time < 100 ? 2 : 0),
                     measurement.warmed_up ? ' ' : '*');
}

std::string describe(const Workload& workload) {
  if (workload.inputs.empty()) {
    return workload.formula;
  }
  const InputSpec& input = workload.inputs.front();
  return fmt::format("{}; {} {}", workload.formula, name(input.dtype), to_string(input.shape));
}

Json to_json(const Workload& workload, const Backend& backend, const Measurement& measurement) {
  const auto text_or_null = [](const std::string& text) {
    return text.empty() ? Json() : Json(text);
  };
  Json inputs = Json::array();
  for (const InputSpec& input : workload.inputs) {
    inputs.push_back({{"dtype", name(input.dtype)}, {"shape", input.shape}});
  }
  return {{"workload", workload.name},
          {"inputs", inputs},
          {"backend", backend.backend_name()},
          {"milliseconds", measurement.milliseconds ? Json(*measurement.milliseconds) : Json()},
          {"first_milliseconds",
           measurement.milliseconds ? Json(measurement.first_milliseconds) : Json()},
          {"runs", measurement.runs},
          {"warmed_up", measurement.warmed_up},
          {"fallback", text_or_null(measurement.fallback)},
          {"error", text_or_null(measurement.error)}};
}

Json to_json(const std::optional<Overheads>& overheads) {
  if (!overheads) {
    return {};
  }
  return {{"start_milliseconds", overheads->start_milliseconds},
          {"upload_bytes_per_second", overheads->upload_rate},
          {"download_bytes_per_second", overheads->download_rate}};
}

/// A backend, and what is said of it below the table.
struct Column {
  Backend backend;
  std::optional<Overheads> overheads;
  double warm_up_milliseconds = 0;

  [[nodiscard]] std::string notes() const {
    const Capabilities capabilities = backend.capabilities();
    if (!overheads && !capabilities.software) {
      return {};
    }
    const Json name = parse_json(capabilities.json).value("name", Json(backend.backend_name()));
    std::string text = fmt::format(
        "{} is {}{}.\n", backend.device(), json_text(name),
        capabilities.software ? ", a software device: these are not a GPU's figures" : "");
    if (overheads) {
      text += fmt::format(
          "  warm-up: {:.0f} ms to the first result, and {:.0f} ms more over the workloads' first "
          "runs\n"
          "  transfers: {:.1f} GB/s to it, {:.1f} GB/s from it\n",
          overheads->start_milliseconds, warm_up_milliseconds, overheads->upload_rate / 1e9,
          overheads->download_rate / 1e9);
    }
    return text;
  }
};

/// Prints the table cell by cell, which shows the progress, and keeps the results for JSON.
class BenchReport {
 public:
  BenchReport(const std::vector<Backend>& backends, bool json)
      : json_(json), out_(json ? std::cerr : std::cout) {
    out_ << fmt::format("{:16}", "best, in ms");
    std::string labels;
    for (const Backend& backend : backends) {
      out_ << fmt::format("{:>14} ", backend.backend_name());
      labels += fmt::format("{:>14} ", backend.capabilities().software ? "(software)" : "");
      columns_.emplace(backend.backend_name(), Column{backend, measure_overheads(backend)});
      backends_.push_back({{"name", backend.backend_name()},
                           {"capabilities", parse_json(backend.capabilities().json)},
                           {"overheads", to_json(columns_.at(backend.backend_name()).overheads)}});
    }
    out_ << '\n';
    if (labels.find('(') != std::string::npos) {
      out_ << fmt::format("{:16}{}\n", "", labels);
    }
  }

  void begin_row(const Workload& workload) {
    out_ << fmt::format("{:16}", workload.name) << std::flush;
  }

  void add(const Workload& workload, const Backend& backend, const Measurement& measurement) {
    out_ << fmt::format("{:>15}", cell(measurement)) << std::flush;
    results_.push_back(to_json(workload, backend, measurement));
    any_cold_ = any_cold_ || (measurement.milliseconds && !measurement.warmed_up);
    if (measurement.milliseconds) {
      columns_.at(backend.backend_name()).warm_up_milliseconds +=
          std::max(measurement.first_milliseconds - *measurement.milliseconds, 0.0);
    } else {
      notes_ += fmt::format("{} on {}: {}{}\n", workload.name, backend.backend_name(),
                            measurement.fallback, measurement.error);
    }
  }

  void end_row(const Workload& workload) { out_ << "  " << describe(workload) << '\n'; }

  void finish() {
    out_ << (any_cold_ ? "* One run, without warming up: too slow to repeat.\n" : "") << notes_;
    for (const auto& [name, column] : columns_) {
      out_ << column.notes();
    }
    if (json_) {
      print_json({{"backends", backends_}, {"results", results_}});
    }
  }

 private:
  bool json_;
  std::ostream& out_;
  std::map<std::string, Column> columns_;
  Json backends_ = Json::array();
  Json results_ = Json::array();
  std::string notes_;
  bool any_cold_ = false;
};

}  // namespace

bool run_bench(const Options& options, const BenchOptions& bench) {
  if (std::isnan(bench.seconds) || bench.seconds <= 0 || bench.seconds > 3600) {
    throw UsageError(
        fmt::format("--seconds: expected over 0 and up to 3600, got {}", bench.seconds));
  }
  const std::vector<Workload> workloads = choose_workloads(bench.workloads);
  Config config = load_config(options);
  config.on_fallback = FallbackPolicy::allow;  // The report flags them.
  const Runtime runtime(config);
  const std::vector<Backend> backends = choose_backends(runtime, options);
  BenchReport report(backends, options.json);
  bool succeeded = true;
  for (const Workload& workload : workloads) {
    report.begin_row(workload);
    const Result<Operands> operands = attempt([&] { return prepare(workload, runtime); });
    for (const Backend& backend : backends) {
      const Measurement measurement =
          operands ? measure(workload, operands.value(), backend, bench.seconds)
                   : Measurement{.error = operands.error().what()};
      report.add(workload, backend, measurement);
      succeeded = succeeded && measurement.error.empty();
    }
    report.end_row(workload);
  }
  report.finish();
  return succeeded;
}

}  // namespace tenon::command
