#include "run/journal.hpp"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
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
struct Journal::Clock {
  static constexpr std::chrono::milliseconds tick{100};
  std::atomic<std::int64_t> idle_ticks = 0;
};

Journal::Journal(std::chrono::seconds patience) : clock_(std::make_shared<Clock>()) {
  std::thread([clock = clock_, patience] {
    while (++clock->idle_ticks * Clock::tick <= patience) {
      std::this_thread::sleep_for(Clock::tick);
    }
    print(Event::hung, {std::to_string(patience.count())});
    std::_Exit(EXIT_FAILURE);
  }).detach();
}

void Journal::write(Event event, std::initializer_list<std::string> fields) {
  print(event, fields);
  clock_->idle_ticks = 0;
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
