#include "platform/input_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace tenon::platform {

InputFile::InputFile(const std::filesystem::path& path)
    : handle_(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)) {
  if (handle_ < 0) {
    throw std::system_error(errno, std::generic_category());
  }
  struct stat status{};
  is_regular_ = ::fstat(static_cast<int>(handle_), &status) == 0 && S_ISREG(status.st_mode);
  size_ = status.st_size;
}

InputFile::~InputFile() { ::close(static_cast<int>(handle_)); }

std::size_t InputFile::read_some(std::uint64_t offset, std::span<char> target) const {
  while (true) {
    const ssize_t got = ::pread(static_cast<int>(handle_), target.data(), target.size(),
                                static_cast<off_t>(offset));
    if (got >= 0) {
      return got;
    }
    if (errno != EINTR) {
      throw std::system_error(errno, std::generic_category());
    }
  }
}

std::shared_ptr<char> InputFile::map(std::uint64_t offset, std::size_t bytes) const {
  const std::size_t lead = offset % ::sysconf(_SC_PAGESIZE);
  const std::size_t length = lead + bytes;
  // Without MAP_NORESERVE, a file that is larger than memory could not be mapped writable.
  void* start = ::mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE,
                       static_cast<int>(handle_), static_cast<off_t>(offset - lead));
  if (start == MAP_FAILED) {
    return nullptr;
  }
  return {static_cast<char*>(start) + lead, [start, length](char*) { ::munmap(start, length); }};
}

}  // namespace tenon::platform
