// The command line. CLI11 is slow to compile, so only this file includes it.
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <iostream>
#include <tenon/error.hpp>
#include <tenon/tune.hpp>

#include "commands.hpp"
#include "failure.hpp"
#include "output.hpp"
#include "run/system.hpp"

namespace tenon::command {
namespace {

enum ExitStatus { success, failure, wrong_usage };

constexpr const char* main_examples = R"(Examples:
  tenon demo
  tenon eval 'argmax(abs(rfft(x - mean(x))))' x=sunspots.npy --explain
  tenon bench axpy fft --backend cpu-tbb
  tenon info --json

`tenon SUBCOMMAND --help` says more. The exit status is 0 for success, 1 for
failure and 2 for wrong usage.)";

constexpr const char* eval_examples = R"(Examples:
  tenon eval 'abs(fft(x - mean(x)))**2' x=in.npy -o power.npy
  tenon eval 'solve(a, b)[::2]' a=a.npy b=b.npy --explain
  tenon eval 'x @ w.T' x=data.npz:x w=model.safetensors:fc.weight -o out.npz:y
  tenon eval 'randn(rng(1), (3, 4), float32).sum(axis=0)'

The syntax is Python's. Functions go by their bare names and take NumPy's
keywords. `tenon ops` lists the elementwise ones.)";

constexpr const char* bench_examples = R"(Examples:
  tenon bench
  tenon bench axpy fft 'tnm,tm->tn' --backend cpu-tbb --json)";

constexpr const char* check_examples = R"(Examples:
  tenon check ./mine.so
  tenon check cpu-tbb --param isa=sse4 --op fft --dtype complex64)";

struct Request {
  Options options;
  NewPluginOptions plugin;
  EvalOptions eval;
  BenchOptions bench;
  CheckOptions check;
  std::int64_t most_elements = TuneOptions{}.most_elements;
};

void add_common_options(CLI::App& app, Options& options) {
  app.add_option("--config", options.config_file, "Read this file instead of global.yaml")
      ->type_name("FILE");
  app.add_option("--backend", options.backend, "Run on this backend, such as cpu-tbb or reference")
      ->type_name("NAME");
  app.add_flag("--json", options.json, "Print JSON");
}

void declare_check(CLI::App& command, CheckOptions& options) {
  check::Request& request = options.request;
  const auto add_list = [&](const char* flag, auto& list, const char* type, const char* summary) {
    command.add_option(flag, list, summary)->type_name(type)->allow_extra_args(false);
  };
  command.add_option("plugin", request.target, "By default the configured backend")
      ->type_name("NAME or FILE");
  add_list("--param", request.params, "KEY=VALUE", "Set one of the plugin's params");
  add_list("--op", request.ops, "NAME", "Only this op; may be repeated");
  add_list("--dtype", request.dtypes, "NAME", "Only this dtype; may be repeated");
  command.add_option("--case", request.only_case, "Only this case, as a failure names it");
  command.add_option("--shard", request.shard, "Only the Ith of N parts of the work")
      ->type_name("I/N");
  command.add_option("--seed", request.seed, "Draw other cases")->capture_default_str();
  command.add_option("--timeout", request.timeout, "Seconds after which a case has hung")
      ->capture_default_str();
  command.add_flag("--worker", options.is_worker, "Run in this process, for a debugger");
}

void declare(CLI::App& app, Request& request) {
  app.require_subcommand(0, 1)->footer(main_examples);
  app.set_version_flag("--version", std::string("tenon ") + tenon::version(),
                       "Print the version and exit");
  add_common_options(app, request.options);
  const auto add = [&](const char* name, const char* summary, const char* examples) {
    CLI::App* command = app.add_subcommand(name, summary)->footer(examples);
    add_common_options(*command, request.options);
    return command;
  };
  add("demo", "Find the solar cycle in sunspot counts",
      "Example:\n  tenon demo --backend reference");
  add("info", "List the plugins, their devices and why any is unusable",
      "Example:\n  tenon info --json");
  add("config", "Show each setting in force and where it came from",
      "Example:\n  tenon config --config experiment.yaml");

  CLI::App* eval =
      add("eval", "Evaluate an expression over .npy, .npz and .safetensors files", eval_examples);
  eval->add_option("expression", request.eval.expression, "In quotes")->required()->type_name("");
  eval->add_option("inputs", request.eval.inputs,
                   "The tensors it names; FILE:KEY picks one of several")
      ->type_name("NAME=FILE");
  eval->add_option("-o,--output", request.eval.output,
                   "Save the result instead of printing; FILE:KEY keeps a file's other tensors")
      ->type_name("FILE");
  eval->add_flag("--compress", request.eval.compress, "Deflate an .npz output");
  eval->add_flag("--explain", request.eval.explain, "Say where each op ran and why");
  eval->add_option("--trace", request.eval.trace, "Write a timeline that Perfetto opens")
      ->type_name("FILE");

  declare_check(*add("check", "Test a plugin against the reference and the ABI", check_examples),
                request.check);

  CLI::App* bench = add("bench", "Time workloads on each usable backend", bench_examples);
  bench->add_option("workloads", request.bench.workloads, "By default all")->type_name("NAME");
  bench->add_option("--seconds", request.bench.seconds, "How long to repeat each")
      ->capture_default_str();

  add("tune", "Measure this machine, so that auto chooses by cost", "Example:\n  tenon tune")
      ->add_option("--elements", request.most_elements, "The largest size to measure")
      ->check(CLI::Range(std::int64_t{16}, std::int64_t{1} << 32))
      ->capture_default_str();

  add("ops", "List the elementwise ops, or those of one backend, as a Markdown table",
      "Examples:\n  tenon ops | grep log\n  tenon ops --backend vulkan");

  CLI::App* plugin = add("new-plugin", "Write a working backend to start from",
                         "Example:\n  tenon new-plugin mine");
  plugin->add_option("name", request.plugin.name, "The backend's name")->required()->type_name("");
  plugin->add_option("folder", request.plugin.folder, "The folder to make; by default the name")
      ->type_name("");
}

/// CLI11 would take an expression such as "-x" for an option. This puts a space before it, and
/// returns whether it did.
bool shield_leading_minus(std::vector<std::string>& arguments) {
  auto argument = std::ranges::find(arguments, "eval");
  while (argument != arguments.end() && ++argument != arguments.end()) {
    const std::string& before = argument[-1];
    const bool is_value = before == "-o" || before == "--output" || before == "--config" ||
                          before == "--backend" || before == "--trace";
    if (is_value || argument->starts_with("--") || *argument == "-o" || *argument == "-h") {
      continue;
    }
    const bool shielded = argument->starts_with('-');
    argument->insert(0, shielded ? " " : "");
    return shielded;
  }
  return false;
}

/// Returns the subcommand's name.
std::string parse(CLI::App& app, std::vector<std::string> arguments, Request& request) {
  const bool shielded = shield_leading_minus(arguments);
  std::ranges::reverse(arguments);
  try {
    app.parse(arguments);
  } catch (const CLI::ExtrasError& error) {
    std::vector<std::string_view> names;
    for (const CLI::App* command : app.get_subcommands({})) {
      names.emplace_back(command->get_name());
    }
    const std::vector<std::string> extras = app.remaining();
    throw UsageError(error.what() +
                     (extras.empty() ? "" : expression::suggestion(extras[0], names)));
  }
  if (app.get_subcommands().empty()) {
    std::cerr << app.help();
    throw UsageError("expected a subcommand");
  }
  request.eval.expression.erase(0, shielded ? 1 : 0);
  return app.get_subcommands().front()->get_name();
}

ExitStatus dispatch(const std::string& command, const Request& request, const char* invoked_as) {
  if (command == "bench") {
    return run_bench(request.options, request.bench) ? success : failure;
  }
  if (command == "check") {
    return run_check(request.options, request.check, invoked_as) ? success : failure;
  }
  if (command == "demo") {
    run_demo(request.options, invoked_as);
  } else if (command == "info") {
    run_info(request.options);
  } else if (command == "config") {
    run_config(request.options);
  } else if (command == "eval") {
    run_eval(request.options, request.eval);
  } else if (command == "tune") {
    run_tune(request.options, request.most_elements);
  } else if (command == "new-plugin") {
    run_new_plugin(request.options, request.plugin, invoked_as);
  } else {
    run_ops(request.options);
  }
  return success;
}

std::string_view kind_name(ErrorKind kind) {
  constexpr std::array names{"shape",  "dtype",         "index",       "value", "linalg",  "config",
                             "plugin", "out_of_memory", "device_lost", "io",    "gradient"};
  static_assert(names.size() == static_cast<std::size_t>(ErrorKind::gradient) + 1);
  return names[static_cast<std::size_t>(kind)];
}

ExitStatus run(const char* invoked_as, const std::vector<std::string>& arguments) {
  // Known before parsing, so that wrong usage is reported as JSON too.
  const bool json = std::ranges::count(arguments, "--json") > 0;
  const auto misused = [&](const std::string& message) {
    print_error("usage", message, json);
    std::cerr << "Run `tenon --help` for examples.\n";
    return wrong_usage;
  };
  Request request;
  CLI::App app("A tensor runtime whose backends are plugins.", "tenon");
  declare(app, request);
  try {
    return dispatch(parse(app, arguments, request), request, invoked_as);
  } catch (const CLI::Success& help) {
    app.exit(help);
    return success;
  } catch (const CLI::ParseError& error) {
    return misused(error.what());
  } catch (const UsageError& error) {
    return misused(error.what());
  } catch (const Error& error) {
    print_error(kind_name(error.kind()), error.what(), json);
  } catch (const std::bad_alloc&) {
    print_error(kind_name(ErrorKind::out_of_memory), "out of memory", json);
  } catch (const std::exception& error) {
    print_error("other", error.what(), json);
  }
  return failure;
}

}  // namespace
}  // namespace tenon::command

int main(int argc, char** argv) {
  const std::vector<std::string> words = tenon::check::start_command(argc, argv);
  const int status = tenon::command::run(words[0].c_str(), {words.begin() + 1, words.end()});
  if (!std::cout.flush()) {
    tenon::command::print_error("io", "cannot write to standard output", false);
    return tenon::command::failure;
  }
  return status;
}
