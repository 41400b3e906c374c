#include "platform/private_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <tenon/error.hpp>

#include "platform/atomic_file.hpp"

namespace tenon::platform {
namespace {

namespace fs = std::filesystem;

/// Null if there is nothing against it.
const char* objection_to(const struct stat& status, std::size_t most_bytes) {
  if (!S_ISREG(status.st_mode)) {
    return "it is not a regular file";
  }
  if (status.st_uid != ::geteuid()) {
    return "it belongs to another user";
  }
  if ((status.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
    return "other users can write to it";
  }
  return static_cast<std::size_t>(status.st_size) > most_bytes ? "it is too large" : nullptr;
}

void make_private_folders(const fs::path& folder) {
  fs::path partial;
  for (const fs::path& part : folder) {
    partial /= part;
    ::mkdir(partial.c_str(), S_IRWXU);
  }
}

}  // namespace

std::optional<std::string> read_private_file(const fs::path& file, std::size_t most_bytes) {
  const int handle = ::open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  if (handle < 0) {
    const int error = errno;
    if (struct stat status{}; ::lstat(file.c_str(), &status) != 0 || error == ENOENT) {
      return {};
    }
    throw IoError(error == ELOOP ? "it is a symbolic link" : "it cannot be read");
  }
  struct stat status{};
  ::fstat(handle, &status);
  const char* objection = objection_to(status, most_bytes);
  std::string content(objection == nullptr ? status.st_size : 0, '\0');
  const bool is_whole =
      content.empty() || ::read(handle, content.data(), content.size()) == std::ssize(content);
  ::close(handle);
  if (objection != nullptr || !is_whole) {
    throw IoError(objection != nullptr ? objection : "it cannot be read");
  }
  return content;
}

void write_private_file(const fs::path& file, std::string_view content) {
  make_private_folders(file.parent_path());
  core::replace_privately(file, content);
}

}  // namespace tenon::platform
