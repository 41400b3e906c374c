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

void write(const Handle& file, std::initializer_list<std::string_view> parts) {
  constexpr std::size_t most_at_once = 1U << 24U;
  for (std::string_view rest : parts) {
    while (!rest.empty()) {
      DWORD written = 0;
      check(WriteFile(file.get(), rest.data(), std::min(rest.size(), most_at_once), &written,
                      nullptr));
      rest.remove_prefix(written);
    }
  }
}

/// The file at the end of a chain of links. Some file systems cannot say.
fs::path final_path(const Handle& file, const fs::path& opened_as) {
  const fs::path found = platform::filled_text([&](wchar_t* text, DWORD size) {
    return GetFinalPathNameByHandleW(file.get(), text, size, FILE_NAME_NORMALIZED);
  });
  return found.empty() ? opened_as : found;
}

}  // namespace

void write_atomically(const fs::path& path, std::initializer_list<std::string_view> parts) {
  // This also refuses a read-only file.
  Handle file = open_to_write(path, OPEN_EXISTING);
  const bool exists = static_cast<bool>(file);
  check(exists || GetLastError() == ERROR_FILE_NOT_FOUND);
  if (exists && GetFileType(file.get()) != FILE_TYPE_DISK) {
    write(file, parts);
    return;
  }

  const fs::path target = exists ? final_path(file, path) : path;
  const fs::path temporary = platform::temporary_beside(target);
  file = Handle();
  Handle fresh = open_to_write(temporary, CREATE_NEW);
  check(static_cast<bool>(fresh));
  try {
    write(fresh, parts);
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

}  // namespace tenon::core
