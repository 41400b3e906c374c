#include "platform/files.hpp"

namespace tenon::platform {

std::FILE* open_to_read(const std::filesystem::path& file) { return _wfopen(file.c_str(), L"rb"); }

}  // namespace tenon::platform
