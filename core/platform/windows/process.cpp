#include "platform/process.hpp"

#include <fcntl.h>
#include <io.h>

#include <algorithm>

#include "platform/windows/child.hpp"

// The C library's own splitting of the command line, which no header declares.
extern "C" int __wgetmainargs(int* count, wchar_t*** words, wchar_t*** variables,
                              int expand_wildcards, int* new_mode);

namespace tenon::platform {
namespace {

constexpr std::size_t longest_report = 8192;

/// In the helper, the pipe that was its standard output.
int report_descriptor = -1;

}  // namespace

HelperResult run_helper(const std::filesystem::path& program, const std::filesystem::path& argument,
                        std::chrono::seconds limit) {
  try {
    const Child child({program.string(), argument.string()}, Child::Errors::discarded);
    // The pipe holds a whole report, so it can wait until the end.
    const bool ended = child.ends_within(limit);
    if (!ended) {
      child.kill();
    }
    HelperResult result{.ending = ended ? ending_of(child.status())
                                        : "hung for " + std::to_string(limit.count()) + " seconds"};
    while (result.report.size() < longest_report && child.has_output()) {
      result.report += child.read();
    }
    return result;
  } catch (const std::system_error& error) {
    return {"", "could not be started (" + error.code().message() + ")"};
  }
}

void become_helper() {
  SetErrorMode(no_dialogs);
  // What a plugin prints must not pass for the report.
  report_descriptor = _dup(_fileno(stdout));
  _setmode(report_descriptor, _O_BINARY);
  _dup2(_fileno(stderr), _fileno(stdout));
}

void report_to_parent(std::string_view text) {
  _write(report_descriptor, text.data(), std::min(text.size(), longest_report));
}

// What `main` gets is in the user's code page, which has lost most characters.
std::vector<std::string> arguments(int count, char** narrow) {
  wchar_t** words = nullptr;
  wchar_t** variables = nullptr;
  int wide_count = 0;
  int new_mode = 0;
  if (__wgetmainargs(&wide_count, &words, &variables, 0, &new_mode) != 0) {
    return {narrow, narrow + count};
  }
  std::vector<std::string> result(wide_count);
  std::transform(words, words + wide_count, result.begin(), to_utf8);
  return result;
}

}  // namespace tenon::platform
