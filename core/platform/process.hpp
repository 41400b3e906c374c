// Runs a helper program and hears its report. Safe among threads, and in a program that reaps its
// own children or ignores their signals.
#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace tenon::platform {

struct HelperResult {
  std::string report;  ///< All that the helper passed to `report_to_parent`.
  std::string ending;  ///< Such as "exited with status 3" or "crashed (Aborted)".
};

/// The helper has no standard streams, and is killed at the time limit. If it cannot be started,
/// the report is empty.
HelperResult run_helper(const std::filesystem::path& program, const std::filesystem::path& argument,
                        std::chrono::seconds limit);

/// For the helper: a crash will leave no dump, and a hang will not outlive the parent for long.
void become_helper();
void report_to_parent(std::string_view text);

/// The arguments of `main`, in UTF-8.
std::vector<std::string> arguments(int count, char** narrow);

}  // namespace tenon::platform
