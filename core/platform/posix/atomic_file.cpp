#include "platform/atomic_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>
#include <tuple>
#include <utility>

#include "platform/files.hpp"

namespace tenon::core {
namespace {

namespace fs = std::filesystem;

void check(bool succeeded) {
  if (!succeeded) {
    throw std::system_error(errno, std::generic_category());
  }
}

int open_to_write(const fs::path& path, int flags, mode_t mode = 0) {
  return ::open(path.c_str(), O_WRONLY | O_CLOEXEC | flags, mode);
}

/// A file without a name, of which even a killed process leaves nothing. Negative if the system
/// cannot make one there, or could not name it later.
int open_nameless([[maybe_unused]] const fs::path& folder, [[maybe_unused]] mode_t mode) {
#ifdef O_TMPFILE
  if (::access("/proc/self/fd", X_OK) == 0) {
    return open_to_write(folder.empty() ? "." : folder, O_TMPFILE, mode);
  }
#endif
  return -1;
}

class OutputFile final : public Output {
 public:
  OutputFile(int descriptor, bool is_new) : descriptor_(descriptor), is_new_(is_new) {
    check(descriptor_ >= 0);
  }
  ~OutputFile() override {
    if (descriptor_ >= 0) {
      ::close(descriptor_);
    }
  }
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void append(std::string_view rest) override {
    while (!rest.empty()) {
      const ssize_t written = ::write(descriptor_, rest.data(), rest.size());
      check(written >= 0 || errno == EINTR);
      rest.remove_prefix(written > 0 ? written : 0);
    }
  }

  [[nodiscard]] bool can_overwrite() const override { return is_new_; }

  void overwrite(std::uint64_t offset, std::string_view bytes) override {
    check(::lseek(descriptor_, static_cast<off_t>(offset), SEEK_SET) >= 0);
    append(bytes);
    check(::lseek(descriptor_, 0, SEEK_END) >= 0);
  }

  /// As far as the user's rights and the file system allow.
  void take_permissions(const struct stat& older) const {
    std::ignore = ::fchown(descriptor_, older.st_uid, older.st_gid);
    std::ignore = ::fchmod(descriptor_, older.st_mode & 0777U);
  }

  // Some file systems report a full disk only at one of these two.
  void flush() const { check(::fsync(descriptor_) == 0 || errno == EINVAL || errno == ENOTSUP); }
  void close() { check(::close(std::exchange(descriptor_, -1)) == 0); }

  void give_name(const fs::path& path) const {
    const std::string own = "/proc/self/fd/" + std::to_string(descriptor_);
    check(::linkat(AT_FDCWD, own.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0);
  }

 private:
  int descriptor_;
  bool is_new_;
};

/// The file at the end of a chain of links, which need not exist yet.
fs::path follow_links(fs::path path) {
  while (fs::is_symlink(path)) {
    path = path.parent_path() / fs::read_symlink(path);
  }
  return path;
}

/// Puts a new file in place of whatever has the name `target`.
void replace_file(const fs::path& target, mode_t mode,
                  const std::function<void(OutputFile&)>& fill) {
  const fs::path temporary = platform::temporary_beside(target);
  const int nameless = open_nameless(target.parent_path(), mode);
  OutputFile file(nameless >= 0 ? nameless : open_to_write(temporary, O_CREAT | O_EXCL, mode),
                  true);
  try {
    fill(file);
    file.flush();
    if (nameless >= 0) {
      file.give_name(temporary);
    }
    file.close();
    check(::rename(temporary.c_str(), target.c_str()) == 0);
  } catch (...) {
    ::unlink(temporary.c_str());
    throw;
  }
}

}  // namespace

void write_atomically(const fs::path& path, const std::function<void(Output&)>& fill) {
  struct stat older{};
  const bool exists = ::stat(path.c_str(), &older) == 0;
  check(exists || errno == ENOENT);  // This also reports a loop of links.
  if (exists && !S_ISREG(older.st_mode)) {
    OutputFile direct(open_to_write(path, 0), false);
    fill(direct);
    return;
  }
  // Renaming asks only for the folder's permission, and would replace a read-only file.
  check(!exists || ::access(path.c_str(), W_OK) == 0);

  replace_file(follow_links(path), exists ? 0600 : 0666, [&](OutputFile& file) {
    if (exists) {
      file.take_permissions(older);
    }
    fill(file);
  });
}

void replace_privately(const fs::path& path, std::string_view content) {
  replace_file(path, 0600, [&](OutputFile& file) { file.append(content); });
}

}  // namespace tenon::core
