#include "plugins/probe.hpp"

#include <fmt/core.h>
#include <tenon/plugin.h>

#include <chrono>
#include <string>
#include <tenon/error.hpp>

#include "platform/library.hpp"
#include "platform/private_file.hpp"
#include "platform/process.hpp"
#include "plugins/verdict.hpp"

namespace tenon::core {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::seconds time_limit{10};

/// The note that a file has passed, as it is now. Only an exact match counts, so a note that is
/// damaged or not this user's own costs one more trial and nothing else.
class Note {
 public:
  Note(const fs::path& file, const fs::path& cache) {
    std::error_code ignored;
    text_ = fmt::format("{}\n{} bytes, written at {}, passed under ABI {:#x}\n", file.string(),
                        fs::file_size(file, ignored),
                        fs::last_write_time(file, ignored).time_since_epoch().count(),
                        TENON_ABI_VERSION);
    if (!cache.empty()) {
      path_ = cache / "probed" / fmt::format("{:016x}", fs::hash_value(file));
    }
  }

  [[nodiscard]] bool exists() const {
    const auto found = attempt([&] { return platform::read_private_file(path_, text_.size()); });
    return found && found.value() == text_;
  }

  void write() const {
    try {
      // A link in the folder's place could lead anywhere.
      if (!path_.empty() && !fs::is_symlink(path_.parent_path())) {
        platform::write_private_file(path_, text_);
      }
    } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): it is only a cache.
    }
  }

 private:
  fs::path path_;
  std::string text_;
};

}  // namespace

void probe(const fs::path& file, const Config& config) {
  const Note note(file, config.cache_dir);
  if (note.exists()) {
    return;
  }
  const fs::path helper = platform::probe_program();
  config.log(LogLevel::debug, fmt::format("trying {} in a child process", file.string()));
  const platform::HelperResult result = platform::run_helper(helper, file, time_limit);
  if (!result.report.starts_with(verdict::started)) {
    config.log(LogLevel::warning, fmt::format("loading {} without a trial, because {} {}",
                                              file.string(), helper.string(), result.ending));
    return;
  }
  const std::string said = result.report.substr(verdict::started.size());
  if (said.starts_with(verdict::failed)) {
    throw PluginError(said.substr(verdict::failed.size()));
  }
  if (!said.ends_with(verdict::passed)) {
    throw PluginError(fmt::format("it {} while loading", result.ending));
  }
  note.write();
}

}  // namespace tenon::core
