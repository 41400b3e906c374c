// The subcommands. Each prints its result on standard output, or throws.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <tenon/config.hpp>
#include <vector>

#include "run/request.hpp"

namespace tenon::command {

/// A mistake in the command line, which ends in exit status 2.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// What every subcommand takes.
struct Options {
  std::optional<std::string> config_file;
  std::optional<std::string> backend;
  bool json = false;
};

struct CheckOptions {
  check::Request request;
  bool is_worker = false;
};

struct EvalOptions {
  std::string expression;
  std::vector<std::string> inputs;  ///< Each is NAME=FILE.
  std::optional<std::string> output;
  bool compress = false;
  bool explain = false;
  std::optional<std::string> trace;
};

struct BenchOptions {
  std::vector<std::string> workloads;  ///< Empty: all.
  double seconds = 0.5;                ///< How long to repeat each.
};

struct NewPluginOptions {
  std::string name;
  std::optional<std::string> folder;  ///< By default, the name.
};

/// The file and the environment, with the flags on top.
Config load_config(const Options& options);

void run_info(const Options& options);
void run_config(const Options& options);
/// Returns whether the plugin passed.
bool run_check(const Options& options, const CheckOptions& check, const std::string& invoked_as);
void run_eval(const Options& options, const EvalOptions& eval);
/// Returns whether every workload ran without an error.
bool run_bench(const Options& options, const BenchOptions& bench);
/// `invoked_as` is argv[0].
void run_demo(const Options& options, const std::string& invoked_as);
void run_new_plugin(const Options& options, const NewPluginOptions& plugin,
                    const std::string& invoked_as);
void run_tune(const Options& options, std::int64_t most_elements);
void run_ops(const Options& options);

}  // namespace tenon::command
