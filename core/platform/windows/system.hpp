// What the Windows files share. Tenon's strings are UTF-8, and the system's are UTF-16.
#pragma once

#include <windows.h>

#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace tenon::platform {

class Handle {
 public:
  /// The system has two values for "none".
  explicit Handle(HANDLE value = nullptr)
      : value_(value == INVALID_HANDLE_VALUE ? nullptr : value) {}
  Handle(Handle&& other) noexcept : value_(std::exchange(other.value_, nullptr)) {}
  Handle& operator=(Handle other) noexcept {
    std::swap(value_, other.value_);
    return *this;
  }
  ~Handle() {
    if (value_ != nullptr) {
      CloseHandle(value_);
    }
  }

  [[nodiscard]] HANDLE get() const { return value_; }
  explicit operator bool() const { return value_ != nullptr; }

 private:
  HANDLE value_;
};

/// Throws std::system_error with the reason for the last call's failure.
inline void check(bool succeeded) {
  if (!succeeded) {
    throw std::system_error(static_cast<int>(GetLastError()), std::system_category());
  }
}

inline std::string to_utf8(std::wstring_view text) {
  std::string result(3 * text.size(), '\0');
  result.resize(WideCharToMultiByte(CP_UTF8, 0, text.data(), static_cast<int>(text.size()),
                                    result.data(), static_cast<int>(result.size()), nullptr,
                                    nullptr));
  return result;
}

inline std::wstring to_utf16(std::string_view text) {
  std::wstring result(text.size(), L'\0');
  result.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), static_cast<int>(text.size()),
                                    result.data(), static_cast<int>(result.size())));
  return result;
}

/// What `fill(buffer, capacity)` writes, which returns its length. Empty on failure.
template <class Fill>
std::wstring filled_text(const Fill& fill) {
  constexpr DWORD longest = 32768;  // Of a path, and of an environment variable.
  std::wstring text(longest, L'\0');
  const DWORD length = fill(text.data(), longest);
  return text.substr(0, length < longest ? length : 0);
}

/// The file of a loaded library; for null, of the program.
inline std::filesystem::path file_of(HMODULE module) {
  return filled_text(
      [&](wchar_t* text, DWORD size) { return GetModuleFileNameW(module, text, size); });
}

/// Nobody may be there to close a dialog about a crash, or about a library that cannot be loaded.
inline constexpr DWORD no_dialogs =
    SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX;

}  // namespace tenon::platform
