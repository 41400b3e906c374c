#include "platform/files.hpp"

namespace tenon::platform {

std::FILE* open_to_read(const std::filesystem::path& file) {
  return std::fopen(file.c_str(), "rb");
}

}  // namespace tenon::platform
