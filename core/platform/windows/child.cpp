#include "platform/windows/child.hpp"

#include <array>
#include <charconv>
#include <span>

namespace tenon::platform {
namespace {

constexpr DWORD pipe_bytes = 65536;

/// Backslashes are doubled only before a quote.
std::string in_quotes(const std::string& word) {
  std::string text = "\"";
  std::size_t backslashes = 0;
  for (const char letter : word) {
    text.append(letter == '"' ? backslashes + 1 : 0, '\\') += letter;
    backslashes = letter == '\\' ? backslashes + 1 : 0;
  }
  return text.append(backslashes, '\\') + '"';
}

/// Null if `handle` is not open.
Handle inheritable(HANDLE handle) {
  HANDLE copy = nullptr;
  HANDLE self = GetCurrentProcess();
  if (handle != INVALID_HANDLE_VALUE) {
    DuplicateHandle(self, handle, self, &copy, 0, TRUE, DUPLICATE_SAME_ACCESS);
  }
  return Handle(copy);
}

Handle null_device() {
  const Handle device(CreateFileW(L"NUL", GENERIC_READ | GENERIC_WRITE,
                                  FILE_SHARE_READ | FILE_SHARE_WRITE, nullptr, OPEN_EXISTING, 0,
                                  nullptr));
  check(static_cast<bool>(device));
  return inheritable(device.get());
}

/// Keeps the embedding program's other handles from the child.
class OnlyHandles {
 public:
  explicit OnlyHandles(std::span<HANDLE> handles) {
    SIZE_T bytes = 0;
    InitializeProcThreadAttributeList(nullptr, 1, 0, &bytes);
    storage_.resize(bytes);
    check(InitializeProcThreadAttributeList(get(), 1, 0, &bytes) &&
          UpdateProcThreadAttribute(get(), 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, handles.data(),
                                    handles.size_bytes(), nullptr, nullptr));
  }
  ~OnlyHandles() { DeleteProcThreadAttributeList(get()); }
  OnlyHandles(const OnlyHandles&) = delete;
  OnlyHandles& operator=(const OnlyHandles&) = delete;

  LPPROC_THREAD_ATTRIBUTE_LIST get() {
    return reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(storage_.data());
  }

 private:
  std::vector<std::byte> storage_;
};

/// Closing it ends the process. Where that cannot be arranged, the process is merely left to end.
Handle job_for(const Handle& process) {
  Handle job(CreateJobObjectW(nullptr, nullptr));
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
  SetInformationJobObject(job.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits);
  AssignProcessToJobObject(job.get(), process.get());
  return job;
}

}  // namespace

std::string command_line(const std::vector<std::string>& words) {
  std::string line;
  for (const std::string& word : words) {
    const bool is_plain = !word.empty() && word.find_first_of(" \t\n\"&()<>^|;") == word.npos;
    line += (line.empty() ? "" : " ") + (is_plain ? word : in_quotes(word));
  }
  return line;
}

Child::Child(const std::vector<std::string>& words, Errors errors) {
  HANDLE reading = nullptr;
  HANDLE writing = nullptr;
  check(CreatePipe(&reading, &writing, nullptr, pipe_bytes));
  output_ = Handle(reading);
  const Handle input = null_device();
  const Handle output = inheritable(Handle(writing).get());
  Handle error = errors == Errors::shown ? inheritable(GetStdHandle(STD_ERROR_HANDLE)) : Handle();
  if (!error) {
    error = null_device();
  }

  std::array streams{input.get(), output.get(), error.get()};
  OnlyHandles inherited(streams);
  STARTUPINFOEXW start{.StartupInfo = {.cb = sizeof start,
                                       .dwFlags = STARTF_USESTDHANDLES,
                                       .hStdInput = input.get(),
                                       .hStdOutput = output.get(),
                                       .hStdError = error.get()},
                       .lpAttributeList = inherited.get()};
  // Otherwise a program that has only windows would open a console for the child.
  const DWORD console = errors == Errors::shown ? 0 : DETACHED_PROCESS;
  const std::wstring program = to_utf16(words.front());
  std::wstring line = to_utf16(command_line(words));
  PROCESS_INFORMATION started{};
  check(CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, TRUE,
                       EXTENDED_STARTUPINFO_PRESENT | CREATE_SUSPENDED | console, nullptr, nullptr,
                       &start.StartupInfo, &started));
  process_ = Handle(started.hProcess);
  job_ = job_for(process_);
  ResumeThread(Handle(started.hThread).get());
}

std::string Child::read() const {
  std::string text(pipe_bytes, '\0');
  DWORD count = 0;
  // A write of nothing arrives as a read of nothing.
  while (ReadFile(output_.get(), text.data(), pipe_bytes, &count, nullptr) && count == 0) {
  }
  text.resize(count);
  return text;
}

bool Child::has_output() const {
  DWORD count = 0;
  return PeekNamedPipe(output_.get(), nullptr, 0, nullptr, &count, nullptr) && count > 0;
}

bool Child::ends_within(std::chrono::milliseconds limit) const {
  return WaitForSingleObject(process_.get(), static_cast<DWORD>(limit.count())) == WAIT_OBJECT_0;
}

void Child::kill() const { TerminateProcess(process_.get(), 1); }

DWORD Child::status() const {
  DWORD status = 0;
  WaitForSingleObject(process_.get(), INFINITE);
  check(GetExitCodeProcess(process_.get(), &status));
  return status;
}

// A process that crashes ends with the exception's code, whose top bit is set.
std::string ending_of(DWORD status) {
  constexpr std::array<std::pair<DWORD, const char*>, 4> causes{{
      {EXCEPTION_ACCESS_VIOLATION, "access violation"},
      {EXCEPTION_ILLEGAL_INSTRUCTION, "illegal instruction"},
      {EXCEPTION_INT_DIVIDE_BY_ZERO, "division by zero"},
      {EXCEPTION_STACK_OVERFLOW, "stack overflow"},
  }};
  for (const auto& [code, cause] : causes) {
    if (status == code) {
      return std::string("crashed (") + cause + ")";
    }
  }
  if (const DWORD top = status >> 28U; top == 0x8 || top == 0xc) {
    std::array<char, 9> digits{};
    std::to_chars(digits.data(), &digits.back(), status, 16);
    return std::string("crashed (exception 0x") + digits.data() + ")";
  }
  return "exited with status " + std::to_string(static_cast<int>(status));
}

}  // namespace tenon::platform
