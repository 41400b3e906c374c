// `tenon demo`: finds the solar cycle in three centuries of sunspot counts.
#include <fmt/core.h>

#include <filesystem>
#include <iostream>
#include <nlohmann/json.hpp>
#include <tenon/io.hpp>

#include "commands.hpp"
#include "evaluate.hpp"
#include "explain.hpp"
#include "paths.hpp"

namespace tenon::command {
namespace {

namespace fs = std::filesystem;

constexpr int first_year = 1700;
constexpr std::string_view strongest_bin = "argmax(abs(rfft(x - mean(x))))";

/// A bar for each of the last years, under a scale of decades.
std::string chart(const std::vector<double>& counts) {
  constexpr std::size_t years = 69;
  constexpr int rows = 7;
  constexpr int per_row = 25;
  const std::size_t start = counts.size() - std::min(years, counts.size());
  std::string text;
  for (int level = rows * per_row; level > 0; level -= per_row) {
    text += fmt::format("{:5} |", level);
    for (std::size_t i = start; i < counts.size(); ++i) {
      text += counts[i] >= level - (per_row / 2.0) ? '#' : ' ';
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  text += " ";
  for (std::size_t i = start; i < counts.size(); i += 10) {
    text += fmt::format("{:10}", first_year + i);
  }
  return text + '\n';
}

std::string next_steps(const fs::path& program, const fs::path& data) {
  const std::string tenon = as_typed(program);
  return table({{tenon + " info", "# the plugins, and what each can do"},
                {tenon + " bench axpy fft", "# their speed on this machine"},
                {tenon + " --help", "# everything else"},
                {tenon + " eval '1700 + argmax(x)' x=" + as_typed(data) + " --explain"}},
               "  ");
}

}  // namespace

void run_demo(const Options& options, const std::string& invoked_as) {
  const fs::path program = program_path(invoked_as);
  const fs::path data = prefix_of(program) / "share" / "tenon" / "sunspots.npy";
  const Runtime runtime(load_config(options));
  const Use scope = use(runtime);
  const Tensor x = load(data.string());
  std::int64_t cycles = 0;
  const std::vector<CallRecord> calls = record_calls(runtime, [&] {
    cycles = expression::evaluate(strongest_bin, {{"x", x}}).item<std::int64_t>();
  });
  const std::int64_t years = x.numel();
  const double period = static_cast<double>(years) / static_cast<double>(cycles);
  if (options.json) {
    print_json({{"data", data.string()},
                {"expression", strongest_bin},
                {"years", years},
                {"cycles", cycles},
                {"period", period},
                {"calls", calls_as_json(calls)}});
    return;
  }
  std::cout << fmt::format(
      "Yearly sunspot counts, {} to {}, from NOAA's National Geophysical Data Center.\n"
      "The latest of them:\n\n{}\n"
      "Which frequency is the strongest?\n\n  {} = {}\n\n"
      "That is {} cycles in {} years: the Sun has a cycle of {:.1f} years.\n\n"
      "What ran where:\n\n{}\nTry next:\n\n{}",
      first_year, first_year + years - 1, chart(x.to_vec<double>()), strongest_bin, cycles, cycles,
      years, period, calls_as_text(calls, "  "), next_steps(program, data));
}

}  // namespace tenon::command
