#include "run/system.hpp"

#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>
#include <system_error>

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
extern "C" std::size_t __sanitizer_get_current_allocated_bytes();
#endif

namespace tenon::check {
namespace {

std::string quoted(const std::string& word) {
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./:=+,";
  if (!word.empty() && word.find_first_not_of(plain) == std::string::npos) {
    return word;
  }
  std::string text = "'";
  for (const char letter : word) {
    text += letter == '\'' ? R"('\'')" : std::string(1, letter);
  }
  return text + "'";
}

}  // namespace

const char* const library_suffix = ".so";

std::vector<std::string> start_command(int count, char** words) {
  // A limit on file size then fails the write, which cleans up, instead of killing the process.
  std::signal(SIGXFSZ, SIG_IGN);
  return {words, words + count};
}

std::string own_program() {
  std::error_code unknown;
  return std::filesystem::read_symlink("/proc/self/exe", unknown);
}

std::string command_line(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) {
    line += (line.empty() ? "" : " ") + quoted(word);
  }
  return line;
}

std::string run_program(const std::vector<std::string>& words,
                        const std::function<void(const std::string&)>& hear) {
  const auto close = [](std::FILE* stream) { return pclose(stream); };
  std::unique_ptr<std::FILE, decltype(close)> pipe(
      popen(("exec " + command_line(words)).c_str(), "r"));
  if (pipe == nullptr) {
    throw std::system_error(errno, std::generic_category(), "cannot start " + words.front());
  }
  std::string line;
  std::array<char, 4096> chunk{};
  while (std::fgets(chunk.data(), chunk.size(), pipe.get()) != nullptr) {
    line += chunk.data();
    if (line.ends_with('\n')) {
      line.pop_back();
      hear(line);
      line.clear();
    }
  }
  const int status = close(pipe.release());
  if (status == -1) {
    return {};  // SIGCHLD is ignored, so the status is gone.
  }
  if (WIFSIGNALED(status)) {
    return std::string("crashed (") + strsignal(WTERMSIG(status)) + ")";
  }
  return status == 0 ? "" : "exited with status " + std::to_string(WEXITSTATUS(status));
}

bool errors_go_to_terminal() { return isatty(STDERR_FILENO) != 0; }

std::int64_t heap_bytes() {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  return static_cast<std::int64_t>(__sanitizer_get_current_allocated_bytes());
#elif defined(__GLIBC__) && __GLIBC_MINOR__ >= 33
  const auto heap = mallinfo2();
  return static_cast<std::int64_t>(heap.uordblks + heap.hblkhd);
#else
  return 0;
#endif
}

}  // namespace tenon::check
