#include "platform/atomic_file.hpp"

#include <algorithm>

#include "platform/files.hpp"
#include "platform/windows/system.hpp"

namespace tenon::core {
namespace {

namespace fs = std::filesystem;
using platform::check;
using platform::Handle;

Handle open_to_write(const fs::path& path, DWORD disposition) {
  return Handle(CreateFileW(path.c_str(), GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE,
                            nullptr, disposition, FILE_ATTRIBUTE_NORMAL, nullptr));
}

class OutputFile final : public Output {
 public:
  explicit OutputFile(const Handle& file) : file_(file.get()) {}

  void append(std::string_view rest) override {
    constexpr std::size_t most_at_once = 1U << 24U;
    while (!rest.empty()) {
      DWORD written = 0;
      check(WriteFile(file_, rest.data(), std::min(rest.size(), most_at_once), &written, nullptr));
      rest.remove_prefix(written);
    }
  }

  [[nodiscard]] bool can_overwrite() const override { return GetFileType(file_) == FILE_TYPE_DISK; }

  void overwrite(std::uint64_t offset, std::string_view bytes) override {
    check(
        SetFilePointerEx(file_, {.QuadPart = static_cast<LONGLONG>(offset)}, nullptr, FILE_BEGIN));
    append(bytes);
    check(SetFilePointerEx(file_, {}, nullptr, FILE_END));
  }

 private:
  HANDLE file_;
};

/// The file at the end of a chain of links. Some file systems cannot say.
fs::path final_path(const Handle& file, const fs::path& opened_as) {
  const fs::path found = platform::filled_text([&](wchar_t* text, DWORD size) {
    return GetFinalPathNameByHandleW(file.get(), text, size, FILE_NAME_NORMALIZED);
  });
  return found.empty() ? opened_as : found;
}

}  // namespace

void write_atomically(const fs::path& path, const std::function<void(Output&)>& fill) {
  // This also refuses a read-only file.
  Handle file = open_to_write(path, OPEN_EXISTING);
  const bool exists = static_cast<bool>(file);
  check(exists || GetLastError() == ERROR_FILE_NOT_FOUND);
  if (exists && GetFileType(file.get()) != FILE_TYPE_DISK) {
    OutputFile direct(file);
    fill(direct);
    return;
  }

  const fs::path target = exists ? final_path(file, path) : path;
  const fs::path temporary = platform::temporary_beside(target);
  file = Handle();
  Handle fresh = open_to_write(temporary, CREATE_NEW);
  check(static_cast<bool>(fresh));
  try {
    OutputFile output(fresh);
    fill(output);
    check(FlushFileBuffers(fresh.get()));
    fresh = Handle();
    // Replacing keeps the older file's permissions, where the file system can.
    check((exists && ReplaceFileW(target.c_str(), temporary.c_str(), nullptr,
                                  REPLACEFILE_IGNORE_MERGE_ERRORS, nullptr, nullptr)) ||
          MoveFileExW(temporary.c_str(), target.c_str(), MOVEFILE_REPLACE_EXISTING));
  } catch (...) {
    fresh = Handle();
    DeleteFileW(temporary.c_str());
    throw;
  }
}

void replace_privately(const fs::path& path, std::string_view content) {
  // A file inherits its folder's permissions, which in a user's profile are private.
  write_atomically(path, {content});
}

}  // namespace tenon::core
