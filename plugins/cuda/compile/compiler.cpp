#include "compile/compiler.hpp"

#include <cuda.h>
#include <dlfcn.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <memory>
#include <tenon/plugin/guard.hpp>

namespace tenon::cuda {
namespace {

/// The file that a function was loaded from.
std::string file_of(void* function) {
  Dl_info place{};
  return dladdr(function, &place) != 0 ? place.dli_fname : "";
}

/// NVRTC opens this second library by its bare name, and does not look in its own folder. Once it
/// is loaded, that name finds it. If it is not there, the loader's path may still have it.
void load_builtins(const std::string& nvrtc_file, const std::string& version) {
  const std::string folder = nvrtc_file.substr(0, nvrtc_file.rfind('/') + 1);
  dlopen(fmt::format("{}libnvrtc-builtins.so.{}", folder, version).c_str(), RTLD_LAZY | RTLD_LOCAL);
}

}  // namespace

Location Compiler::locate() { return {"NVRTC", "nvrtc", CUDA_VERSION / 1000}; }

Compiler::Compiler(const Location& location, int architecture) : api_{Library(location.file)} {
  // An older driver refuses a newer compiler's PTX, but runs its cubins. Those serve one major
  // architecture; a device beyond them all has a driver that is newer than the compiler.
  const int target = newest_target_for(architecture);
  makes_cubins_ = target / 10 == architecture / 10;
  options_ = {fmt::format("--gpu-architecture={}_{}", makes_cubins_ ? "sm" : "compute", target),
              "--std=c++17",
              "--device-as-default-execution-space",
              "--fmad=false",
              "--ftz=false",
              "--prec-div=true",
              "--prec-sqrt=true",
              "--disable-warnings"};
  const std::string file = file_of(reinterpret_cast<void*>(api_.nvrtcVersion));
  load_builtins(file, version());
  // NVRTC does not number its updates, so the size of its file tells them apart.
  struct stat facts{};
  stat(file.c_str(), &facts);
  identity_ = fmt::format("NVRTC {} ({} bytes)", version(), facts.st_size);
  for (const std::string& option : options_) {
    identity_.append(" ").append(option);
  }
  identity_ += '\n';
  // Otherwise the driver keeps a second copy of each kernel, even for a sealed runtime.
  options_.emplace_back("--no-cache");
}

void Compiler::check(nvrtcResult result, const std::string& messages) const {
  if (result != NVRTC_SUCCESS) {
    throw plugin::Failure(TENON_FAILED,
                          fmt::format("NVRTC failed with {}{}{}", api_.nvrtcGetErrorString(result),
                                      messages.empty() ? "" : ": ", messages));
  }
}

int Compiler::newest_target_for(int architecture) const {
  int count = 0;
  check(api_.nvrtcGetNumSupportedArchs(&count));
  std::vector<int> targets(count);
  check(api_.nvrtcGetSupportedArchs(targets.data()));
  std::erase_if(targets, [&](int target) { return target > architecture; });
  if (targets.empty()) {
    plugin::decline(fmt::format("this NVRTC no longer compiles for sm_{}", architecture));
  }
  return std::ranges::max(targets);
}

std::string Compiler::version() const {
  int major = 0;
  int minor = 0;
  check(api_.nvrtcVersion(&major, &minor));
  return fmt::format("{}.{}", major, minor);
}

std::string Compiler::compile(const std::string& source) const {
  nvrtcProgram program = nullptr;
  check(api_.nvrtcCreateProgram(&program, source.c_str(), "kernel.cu", 0, nullptr, nullptr));
  const std::unique_ptr<nvrtcProgram, decltype(api_.nvrtcDestroyProgram)> owner(
      &program, api_.nvrtcDestroyProgram);
  const auto fetch = [&](auto get_size, auto get) {
    std::size_t size = 0;
    check(get_size(program, &size));
    std::string bytes(size, '\0');
    check(get(program, bytes.data()));
    return bytes;
  };
  std::vector<const char*> options;
  std::ranges::transform(options_, std::back_inserter(options), &std::string::c_str);
  const nvrtcResult result =
      api_.nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data());
  if (result != NVRTC_SUCCESS) {
    std::string messages = fetch(api_.nvrtcGetProgramLogSize, api_.nvrtcGetProgramLog);
    std::erase(messages, '\0');
    check(result, messages);
  }
  return makes_cubins_ ? fetch(api_.nvrtcGetCUBINSize, api_.nvrtcGetCUBIN)
                       : fetch(api_.nvrtcGetPTXSize, api_.nvrtcGetPTX);
}

}  // namespace tenon::cuda
