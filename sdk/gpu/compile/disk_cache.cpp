#include "gpu/compile/disk_cache.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <vector>

namespace tenon::gpu {
namespace {

namespace fs = std::filesystem;

constexpr std::uintmax_t most_bytes = 256U << 20U;
constexpr std::size_t stores_between_prunings = 1024;
constexpr std::string_view entry_ending = ".kernel";

/// FNV-1a.
std::uint64_t checksum(std::string_view text) {
  std::uint64_t hash = 0xCBF2'9CE4'8422'2325U;
  for (const unsigned char byte : text) {
    hash = (hash ^ byte) * 0x100'0000'01B3U;
  }
  return hash;
}

std::string header(std::string_view key, std::string_view value) {
  return fmt::format("tenon kernel 1 {:016x} {:016x} {:016x}\n", key.size(), value.size(),
                     checksum(value));
}

/// Empty unless it is a file that no other user could have written, since it holds code.
std::string read_private_file(const std::string& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  if (file < 0) {
    return {};
  }
  std::string text;
  struct stat status{};
  if (fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == geteuid() &&
      (status.st_mode & (S_IWGRP | S_IWOTH)) == 0 && status.st_size < off_t{most_bytes}) {
    text.resize(status.st_size);
    text.resize(std::max<ssize_t>(read(file, text.data(), text.size()), 0));
  }
  close(file);
  return text;
}

void make_private_folder(const fs::path& folder) {
  if (mkdir(folder.c_str(), S_IRWXU) != 0 && errno == ENOENT && folder.has_relative_path()) {
    make_private_folder(folder.parent_path());
    mkdir(folder.c_str(), S_IRWXU);
  }
}

/// Not a link, by which another user could have files written and removed elsewhere.
bool is_own_folder(const std::string& folder) {
  struct stat status{};
  return lstat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
         status.st_uid == geteuid();
}

void prune(const fs::path& folder) {
  std::error_code ignored;
  std::vector<std::pair<fs::file_time_type, fs::path>> entries;
  for (fs::directory_iterator entry(folder, ignored), end; entry != end; entry.increment(ignored)) {
    if (entry->path().filename().string().find(entry_ending) != std::string::npos) {
      entries.emplace_back(entry->last_write_time(ignored), entry->path());
    }
  }
  std::ranges::sort(entries, std::greater{});
  std::uintmax_t total = 0;
  for (const auto& [time, path] : entries) {
    const std::uintmax_t size = fs::file_size(path, ignored);
    total += ignored ? 0 : size;
    if (total > most_bytes) {
      fs::remove(path, ignored);
    }
  }
}

}  // namespace

std::string DiskCache::path_of(std::string_view key) const {
  return fmt::format("{}/{:016x}{}", folder_, checksum(key), entry_ending);
}

std::optional<std::string> DiskCache::load(std::string_view key) const {
  const std::string entry = folder_.empty() ? "" : read_private_file(path_of(key));
  const std::size_t start = header("", "").size() + key.size();
  if (entry.size() < start) {
    return std::nullopt;
  }
  std::string value = entry.substr(start);
  if (!entry.starts_with(header(key, value).append(key))) {
    return std::nullopt;
  }
  return value;
}

void DiskCache::store(std::string_view key, std::string_view value) {
  if (folder_.empty()) {
    return;
  }
  make_private_folder(folder_);
  if (!is_own_folder(folder_)) {
    return;
  }
  if (stores_++ % stores_between_prunings == 0) {
    prune(folder_);
  }
  const std::string path = path_of(key);
  std::string temporary = path + ".XXXXXX";
  const int file = mkostemp(temporary.data(), O_CLOEXEC);
  if (file < 0) {
    return;
  }
  const std::string entry = header(key, value).append(key).append(value);
  const bool is_whole = write(file, entry.data(), entry.size()) == std::ssize(entry);
  if (close(file) != 0 || !is_whole || rename(temporary.c_str(), path.c_str()) != 0) {
    unlink(temporary.c_str());
  }
}

}  // namespace tenon::gpu
