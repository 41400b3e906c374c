#include "run/system.hpp"

#include <malloc.h>

#include <cstdlib>

#include "platform/process.hpp"
#include "platform/windows/child.hpp"

namespace tenon::check {
namespace {

platform::Child start(const std::vector<std::string>& words) {
  try {
    return {words, platform::Child::Errors::shown};
  } catch (const std::system_error& error) {
    throw std::system_error(error.code(), "cannot start " + words.front());
  }
}

}  // namespace

const char* const library_suffix = ".dll";

std::vector<std::string> start_command(int count, char** words) {
  SetErrorMode(platform::no_dialogs);
  // The console is the shell's too, so it gets its code page back.
  static const UINT older_page = GetConsoleOutputCP();
  if (older_page != CP_UTF8 && SetConsoleOutputCP(CP_UTF8)) {
    std::atexit([] { SetConsoleOutputCP(older_page); });
  }
  return platform::arguments(count, words);
}

std::string own_program() { return platform::file_of(nullptr).string(); }

std::string command_line(const std::vector<std::string>& words) {
  return platform::command_line(words);
}

std::string run_program(const std::vector<std::string>& words,
                        const std::function<void(const std::string&)>& hear) {
  const platform::Child child = start(words);
  std::string line;
  for (std::string text = child.read(); !text.empty(); text = child.read()) {
    for (const char letter : text) {
      if (letter == '\n') {
        hear(std::exchange(line, {}));
      } else if (letter != '\r') {
        line += letter;
      }
    }
  }
  const DWORD status = child.status();
  return status == 0 ? "" : platform::ending_of(status);
}

// _isatty would take NUL for a terminal.
bool errors_go_to_terminal() {
  DWORD mode = 0;
  return GetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), &mode);
}

// The heap of msvcrt.dll, which MinGW's malloc uses. A plugin on another C library has another.
std::int64_t heap_bytes() {
  auto* const heap = reinterpret_cast<HANDLE>(_get_heap_handle());
  std::int64_t bytes = 0;
  HeapLock(heap);
  for (PROCESS_HEAP_ENTRY block{}; HeapWalk(heap, &block);) {
    bytes += (block.wFlags & PROCESS_HEAP_ENTRY_BUSY) != 0 ? block.cbData : 0;
  }
  HeapUnlock(heap);
  return bytes;
}

}  // namespace tenon::check
