#include "platform/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <optional>
#include <thread>
#include <tuple>

namespace tenon::platform {
namespace {

constexpr int report_descriptor = 3;
constexpr std::size_t longest_report = 8192;
constexpr unsigned orphan_seconds = 60;

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  ~Descriptor() { close(number_); }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  [[nodiscard]] int get() const { return number_; }

 private:
  int number_;
};

/// Returns 0 or the error's number.
int spawn(std::string program, std::string argument, const Descriptor& pipe, pid_t& child) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, pipe.get(), report_descriptor);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
  }

  sigset_t none;
  sigset_t all;
  sigemptyset(&none);
  sigfillset(&all);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  const std::array<char*, 3> words{program.data(), argument.data(), nullptr};
  const int error =
      posix_spawn(&child, program.c_str(), &actions, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

/// Nothing while the child runs.
std::optional<std::string> ending_of(pid_t child) {
  int status = 0;
  const pid_t reaped = waitpid(child, &status, WNOHANG);
  if (reaped == 0) {
    return std::nullopt;
  }
  if (reaped < 0) {
    return "crashed or exited";  // The embedding program has taken the status.
  }
  if (WIFSIGNALED(status)) {
    return std::string("crashed (") + strsignal(WTERMSIG(status)) + ")";
  }
  return "exited with status " + std::to_string(WEXITSTATUS(status));
}

/// Takes what has arrived. False if nothing more will be taken.
bool drain(const Descriptor& pipe, std::string& report) {
  std::array<char, 1024> chunk{};
  while (report.size() < longest_report) {
    const ssize_t count = read(pipe.get(), chunk.data(), chunk.size());
    if (count <= 0) {
      return count < 0;
    }
    report.append(chunk.data(), static_cast<std::size_t>(count));
  }
  return false;
}

// The child's end is what counts, not the pipe's: it may close the pipe early, or pass it on.
HelperResult watch(pid_t child, const Descriptor& pipe, std::chrono::seconds limit) {
  const auto deadline = std::chrono::steady_clock::now() + limit;
  std::string report;
  while (true) {
    const std::optional<std::string> ending = ending_of(child);
    const bool open = drain(pipe, report);
    if (ending) {
      return {report, *ending};
    }
    if (std::chrono::steady_clock::now() > deadline) {
      kill(child, SIGKILL);
      TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
      return {report, "hung for " + std::to_string(limit.count()) + " seconds"};
    }
    if (open) {
      pollfd wanted{pipe.get(), POLLIN, 0};
      poll(&wanted, 1, 20);
    } else {
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
  }
}

HelperResult not_started(int error) {
  return {"", "could not be started (" + std::generic_category().message(error) + ")"};
}

}  // namespace

HelperResult run_helper(const std::filesystem::path& program, const std::filesystem::path& argument,
                        std::chrono::seconds limit) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) != 0) {
    return not_started(errno);
  }
  const Descriptor reading(ends[0]);
  pid_t child = 0;
  const int error = spawn(program, argument, Descriptor(ends[1]), child);
  return error != 0 ? not_started(error) : watch(child, reading, limit);
}

void become_helper() {
  prctl(PR_SET_DUMPABLE, 0);
  alarm(orphan_seconds);
}

void report_to_parent(std::string_view text) {
  std::ignore = write(report_descriptor, text.data(), text.size());
}

std::vector<std::string> arguments(int count, char** narrow) { return {narrow, narrow + count}; }

}  // namespace tenon::platform
