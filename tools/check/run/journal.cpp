#include "run/journal.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <thread>

namespace tenon::check {
namespace {

/// ASCII's record separator, which sets events apart from whatever a plugin prints.
constexpr char mark = '\x1e';

void print(Event event, std::initializer_list<std::string> fields) {
  std::string line{mark, static_cast<char>(event)};
  for (std::string field : fields) {
    std::ranges::replace_if(field, [](unsigned char letter) { return letter < ' '; }, ' ');
    line += '\t' + field;
  }
  line += '\n';
  std::fputs(line.c_str(), stdout);
  std::fflush(stdout);
}

}  // namespace

/// Counts ticks and not time, so that a process that was suspended has not hung.
class Journal::Clock {
 public:
  explicit Clock(std::chrono::seconds limit) : limit_(limit) {}

  void restart(std::chrono::seconds limit) {
    const std::lock_guard lock(mutex_);
    idle_ = {};
    limit_ = limit;
  }

  [[noreturn]] void watch() {
    constexpr std::chrono::milliseconds tick{100};
    for (;;) {
      std::this_thread::sleep_for(tick);
      const std::lock_guard lock(mutex_);
      idle_ += tick;
      if (idle_ > limit_) {
        print(Event::hung, {std::to_string(limit_.count())});
        std::_Exit(EXIT_FAILURE);
      }
    }
  }

 private:
  std::mutex mutex_;
  std::chrono::milliseconds idle_{};
  std::chrono::seconds limit_;
};

Journal::Journal(std::chrono::seconds patience)
    : case_patience_(patience),
      other_patience_(std::max(patience, std::chrono::seconds(60))),
      clock_(std::make_shared<Clock>(other_patience_)) {
  std::thread([clock = clock_] { clock->watch(); }).detach();
}

void Journal::begin(const Step& step) {
  write(Event::step, {step.op, step.dtype, step.id, step.description});
  if (!step.op.empty()) {
    clock_->restart(case_patience_);
  }
}

void Journal::write(Event event, std::initializer_list<std::string> fields) {
  clock_->restart(other_patience_);
  print(event, fields);
}

Entry::Entry(const std::string& line) : stray(line.substr(0, line.rfind(mark))) {
  std::size_t tab = stray.size() + 2;
  if (tab >= line.size() || line[tab] != '\t') {
    stray = line;
    return;
  }
  event = static_cast<Event>(line[tab - 1]);
  while (tab != std::string::npos) {
    const std::size_t start = tab + 1;
    tab = line.find('\t', start);
    fields.push_back(line.substr(start, tab - start));
  }
}

}  // namespace tenon::check
