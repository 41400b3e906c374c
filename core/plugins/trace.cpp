#include "plugins/trace.hpp"

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <thread>

#include "config/json.hpp"
#include "support/errors.hpp"

namespace tenon::core {
namespace {

constexpr std::string_view opening = R"({"displayTimeUnit": "ns", "traceEvents": [
{"ph": "M", "name": "process_name", "pid": 1, "args": {"name": "tenon"}})";
constexpr std::string_view ending = "\n]}\n";

double microseconds(Trace::Time from, Trace::Time to) {
  return std::chrono::duration<double, std::micro>(std::max(from, to) - from).count();
}

std::string arguments_of(const Trace::Event& event) {
  std::string text = R"("backend": )" + json_string(event.backend);
  for (const auto& [name, value, is_number] : event.arguments) {
    text += fmt::format(R"(, "{}": {})", name, is_number ? std::string(value) : json_string(value));
  }
  return text;
}

}  // namespace

class Trace::File {
 public:
  explicit File(const std::string& path) : stream_(std::filesystem::path(path), std::ios::binary) {
    // A pipe cannot take its ending back.
    if (!(stream_ << opening << ending << std::flush) || !stream_.seekp(0)) {
      fail<ConfigError>("cannot write a trace to '{}': {}", path,
                        std::generic_category().message(errno));
    }
  }

  /// TENON_TRACE names one file for all of a program's runtimes, which must not overwrite it.
  static std::shared_ptr<File> shared(const std::string& path) {
    static std::mutex mutex;
    static auto* const files = new std::map<std::filesystem::path, std::weak_ptr<File>>;
    std::error_code ignored;
    const std::lock_guard lock(mutex);
    std::weak_ptr<File>& known = (*files)[std::filesystem::absolute(path, ignored)];
    std::shared_ptr<File> file = known.lock();
    known = file = file != nullptr ? file : std::make_shared<File>(path);
    return file;
  }

  /// False the first time that writing fails.
  bool append(const Event& event, Time end) {
    const std::lock_guard lock(mutex_);
    if (!stream_) {
      return true;
    }
    const auto thread = threads_.try_emplace(std::this_thread::get_id(), threads_.size() + 1).first;
    stream_.seekp(-std::ssize(ending), std::ios::end);
    stream_ << ",\n"
            << fmt::format(R"({{"ph": "X", "cat": {}, "name": {}, "pid": 1, "tid": {}, )"
                           R"("ts": {:.3f}, "dur": {:.3f}, "args": {{{}}}}})",
                           json_string(event.category), json_string(event.name), thread->second,
                           microseconds(origin_, event.start), microseconds(event.start, end),
                           arguments_of(event))
            << ending << std::flush;
    return stream_.good();
  }

 private:
  std::mutex mutex_;
  std::ofstream stream_;
  Time origin_ = now();
  std::map<std::thread::id, std::size_t> threads_;
};

Trace::Trace(const Config& config) : config_(config), file_(File::shared(config.trace_file)) {}

void Trace::add(const Event& event) noexcept {
  try {
    if (!file_->append(event, now())) {
      config_.log(LogLevel::warning,
                  fmt::format("the trace in '{}' ends early: writing failed", config_.trace_file));
    }
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): plugins call this.
  }
}

}  // namespace tenon::core
