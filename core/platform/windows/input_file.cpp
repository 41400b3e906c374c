#include "platform/input_file.hpp"

#include <algorithm>

#include "platform/windows/system.hpp"

namespace tenon::platform {
namespace {

HANDLE native(std::intptr_t handle) { return reinterpret_cast<HANDLE>(handle); }

/// Sharing lets the file be replaced meanwhile, and the flag lets a directory be recognised.
HANDLE open_shared(const std::filesystem::path& path) {
  return CreateFileW(path.c_str(), GENERIC_READ,
                     FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr, OPEN_EXISTING,
                     FILE_FLAG_BACKUP_SEMANTICS, nullptr);
}

}  // namespace

InputFile::InputFile(const std::filesystem::path& path)
    : handle_(reinterpret_cast<std::intptr_t>(open_shared(path))) {
  check(native(handle_) != INVALID_HANDLE_VALUE);
  BY_HANDLE_FILE_INFORMATION status{};
  is_regular_ = GetFileType(native(handle_)) == FILE_TYPE_DISK &&
                GetFileInformationByHandle(native(handle_), &status) &&
                (status.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) == 0;
  size_ = (std::uint64_t{status.nFileSizeHigh} << 32U) | status.nFileSizeLow;
}

InputFile::~InputFile() { CloseHandle(native(handle_)); }

std::size_t InputFile::read_some(std::uint64_t offset, std::span<char> target) const {
  constexpr std::size_t most_at_once = 1U << 24U;
  OVERLAPPED position{};
  position.Offset = static_cast<DWORD>(offset);
  position.OffsetHigh = static_cast<DWORD>(offset >> 32U);
  DWORD got = 0;
  check(ReadFile(native(handle_), target.data(), std::min(target.size(), most_at_once), &got,
                 &position) ||
        GetLastError() == ERROR_HANDLE_EOF);
  return got;
}

std::shared_ptr<char> InputFile::map(std::uint64_t offset, std::size_t bytes) const {
  SYSTEM_INFO system{};
  GetSystemInfo(&system);
  const std::size_t lead = offset % system.dwAllocationGranularity;
  const std::uint64_t first = offset - lead;
  // A view keeps its section alive.
  const Handle section(CreateFileMappingW(native(handle_), nullptr, PAGE_WRITECOPY, 0, 0, nullptr));
  void* start = MapViewOfFile(section.get(), FILE_MAP_COPY, static_cast<DWORD>(first >> 32U),
                              static_cast<DWORD>(first), lead + bytes);
  if (start == nullptr) {
    return nullptr;
  }
  return {static_cast<char*>(start) + lead, [start](char*) { UnmapViewOfFile(start); }};
}

}  // namespace tenon::platform
