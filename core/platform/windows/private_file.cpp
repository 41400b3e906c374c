#include "platform/private_file.hpp"

#include <fstream>
#include <tenon/error.hpp>

#include "platform/atomic_file.hpp"

namespace tenon::platform {

std::optional<std::string> read_private_file(const std::filesystem::path& file,
                                             std::size_t most_bytes) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(file, ignored)) {
    return {};
  }
  const std::uintmax_t size = std::filesystem::file_size(file, ignored);
  if (size > most_bytes) {
    throw IoError("it is too large");
  }
  std::string content(size, '\0');
  if (!std::ifstream(file, std::ios::binary).read(content.data(), std::ssize(content))) {
    throw IoError("it cannot be read");
  }
  return content;
}

void write_private_file(const std::filesystem::path& file, std::string_view content) {
  std::error_code ignored;
  std::filesystem::create_directories(file.parent_path(), ignored);
  core::replace_privately(file, content);
}

}  // namespace tenon::platform
