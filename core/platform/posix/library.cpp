#include "platform/library.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <boost/dll/shared_library.hpp>
#include <cerrno>
#include <cstdint>
#include <tenon/error.hpp>

namespace tenon::platform {
namespace {

namespace fs = std::filesystem;

fs::path find_own_file() noexcept {
  Dl_info info{};
  if (dladdr(reinterpret_cast<const void*>(&find_own_file), &info) == 0) {
    return {};
  }
  std::error_code ignored;
  return fs::canonical(info.dli_fname, ignored);
}

// Found at load time: the loader's name for it may be relative to a working directory that changes.
// Never destroyed: a thread may make a runtime while the program exits.
const fs::path& own_file = *new fs::path(find_own_file());

std::string last_load_error(const fs::path& file) {
  const char* message = dlerror();
  std::string text = message != nullptr ? message : "no reason given";
  const std::string prefix = file.string() + ": ";
  if (text.starts_with(prefix)) {
    text.erase(0, prefix.size());
  }
  if (const auto end = text.find(": cannot open shared object file"); end != std::string::npos) {
    return "it needs " + text.substr(0, end) + ", which was not found";
  }
  return "it cannot be loaded: " + text;
}

}  // namespace

fs::path install_folder() {
  if (own_file.empty()) {
    throw PluginError("the Tenon library cannot find its own file");
  }
  return own_file.parent_path() / "tenon";
}

fs::path probe_program() { return install_folder() / "tenon-probe"; }

void* load_function(const fs::path& file, const char* name) {
  namespace mode = boost::dll::load_mode;
  // Binding at once turns a missing symbol into a reason now, instead of an exit in some kernel.
  const auto flags = mode::rtld_now | mode::rtld_local | static_cast<mode::type>(RTLD_NODELETE);
  std::error_code error;
  const boost::dll::shared_library library(file, flags, error);
  if (error) {
    throw PluginError(last_load_error(file));
  }
  return library.has(name) ? reinterpret_cast<void*>(&library.get<void()>(name)) : nullptr;
}

bool is_mapped(const void* address) {
  const auto page = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  const std::uintptr_t start = reinterpret_cast<std::uintptr_t>(address) / page * page;
  unsigned char resident = 0;
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the address may be no object's.
  return mincore(reinterpret_cast<void*>(start), 1, &resident) == 0 || errno != ENOMEM;
}

}  // namespace tenon::platform
