// The double of NVRTC, which hands a kernel's source as it is to the host's compiler.
#include <fcntl.h>
#include <nvrtc.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include "gpu/compile/embedded.hpp"
#include "image.hpp"
#include "machine.hpp"

using namespace cuda_double;

namespace tenon::gpu {
std::span<const EmbeddedFile> double_files();
}

// NOLINTNEXTLINE(readability-identifier-naming): nvrtc.h's name
struct _nvrtcProgram {
  std::string source;
  std::string log;
  std::string image;
  ImageHeader header{};
};

namespace {

constexpr std::array architectures{75, 80, 86, 89, 90, 100, 120};

/// The host's arithmetic is that of these options, and of no others.
constexpr std::array<std::string_view, 5> required_options{"--device-as-default-execution-space",
                                                           "--fmad=false", "--ftz=false",
                                                           "--prec-div=true", "--prec-sqrt=true"};

std::string embedded(std::string_view name) {
  return std::string(
      std::ranges::find(tenon::gpu::double_files(), name, &tenon::gpu::EmbeddedFile::name)->text);
}

/// A file without a name, which a child process can open by its path.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view text = {}) : file_(memfd_create("kernel", MFD_CLOEXEC)) {
    require(write(file_, text.data(), text.size()) == std::ssize(text), "a file can be written");
  }
  ~MemoryFile() { close(file_); }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;

  [[nodiscard]] std::string path() const {
    return "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(file_);
  }

  [[nodiscard]] std::string text() const {
    std::string bytes(lseek(file_, 0, SEEK_END), '\0');
    require(pread(file_, bytes.data(), bytes.size(), 0) == std::ssize(bytes), "a file can be read");
    return bytes;
  }

 private:
  int file_;
};

bool run(std::vector<std::string> command, const MemoryFile& log) {
  std::vector<char*> arguments(command.size() + 1);
  std::ranges::transform(command, arguments.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log.path().c_str(), O_WRONLY, 0);
  pid_t child = 0;
  int status = 0;
  require(posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), environ) == 0 &&
              waitpid(child, &status, 0) == child,
          "the host's compiler runs");
  posix_spawn_file_actions_destroy(&actions);
  return status == 0;
}

/// Thousands of kernels are compiled, so there is little optimisation, and no header.
bool compile(_nvrtcProgram& program) {
  std::array<char, 64> name{};
  int threads = 0;
  const char* entry = std::strstr(program.source.c_str(), "__launch_bounds__");
  require(entry != nullptr &&
              std::sscanf(entry, "__launch_bounds__(%d) %63[a-z_]", &threads, name.data()) == 2,
          "the kernel has launch bounds");
  const MemoryFile source(embedded("image.hpp") + embedded("builtins.cu") + "#line 1\n" +
                          program.source + embedded("module.cu"));
  const MemoryFile library;
  const MemoryFile log;
  const bool is_compiled = run({TENON_HOST_COMPILER,
                                "-xc++",
                                source.path(),
                                "-o",
                                library.path(),
                                "-std=c++17",
                                "-Og",
                                "-w",
                                "-pipe",
                                "-shared",
                                "-s",
                                "-fPIC",
                                "-nostdinc",
                                "-nostdlib",
                                "-fno-lto",
                                "-fno-exceptions",
                                "-fno-asynchronous-unwind-tables",
                                "-fno-stack-protector",
                                "-fvisibility=hidden",
                                "-ffp-contract=off",
                                "-fsanitize=alignment,bounds",
                                std::string("-DKERNEL=") + name.data(),
                                "-DMOST_THREADS=" + std::to_string(threads)},
                               log);
  program.log = log.text();
  const std::string code = library.text();
  std::memcpy(program.header.magic, image_magic, sizeof image_magic);
  program.header.bytes = code.size();
  program.image = std::string(reinterpret_cast<char*>(&program.header), sizeof(ImageHeader)) + code;
  return is_compiled;
}

bool read_options(std::span<const char* const> given, ImageHeader& header) {
  std::vector<std::string_view> options(given.begin(), given.end());
  for (const std::string_view option : required_options) {
    require(std::erase(options, option) == 1, "the options ask for IEEE arithmetic");
  }
  for (const char* option : given) {
    std::sscanf(option, "--gpu-architecture=sm_%d", &header.architecture);
    header.is_ptx |= std::sscanf(option, "--gpu-architecture=compute_%d", &header.architecture);
  }
  return std::ranges::count(architectures, header.architecture) != 0;
}

nvrtcResult give(const std::string& bytes, char* target) {
  std::ranges::copy(bytes, target);
  return NVRTC_SUCCESS;
}

template <class Number>
nvrtcResult give(std::size_t number, Number* target) {
  *target = static_cast<Number>(number);
  return NVRTC_SUCCESS;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

nvrtcResult nvrtcVersion(int* major, int* minor) {
  // Cached kernels must not outlive the text that was compiled into them.
  const std::string text = embedded("image.hpp") + embedded("builtins.cu") + embedded("module.cu");
  *minor = static_cast<int>(std::hash<std::string>()(text) % 1'000'000);
  return give(CUDA_VERSION / 1000, major);
}

const char* nvrtcGetErrorString(nvrtcResult result) {
  return result == NVRTC_ERROR_COMPILATION ? "NVRTC_ERROR_COMPILATION" : "another NVRTC_ERROR";
}

nvrtcResult nvrtcGetNumSupportedArchs(int* count) { return give(architectures.size(), count); }

nvrtcResult nvrtcGetSupportedArchs(int* list) {
  std::ranges::copy(architectures, list);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char* /*name*/,
                               int header_count, const char* const* /*headers*/,
                               const char* const* /*header_names*/) {
  require(header_count == 0, "there are no headers, as the double needs");
  *program = new _nvrtcProgram{source};
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program) {
  return destroy<nvrtcResult>(__func__, *program);
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char* const* options) {
  return static_cast<nvrtcResult>(call(__func__, [&] {
    if (!read_options({options, options + count}, program->header)) {
      return NVRTC_ERROR_INVALID_OPTION;
    }
    return compile(*program) ? NVRTC_SUCCESS : NVRTC_ERROR_COMPILATION;
  }));
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, std::size_t* size) {
  return give(program->log.size() + 1, size);
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char* log) {
  return give(program->log + '\0', log);
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, std::size_t* size) {
  require(program->header.is_ptx == 0, "a cubin is for a real architecture");
  return give(program->image.size(), size);
}

nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, std::size_t* size) {
  return give(program->image.size(), size);
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char* cubin) { return give(program->image, cubin); }

nvrtcResult nvrtcGetPTX(nvrtcProgram program, char* ptx) {
  require(program->header.is_ptx != 0, "PTX is taken only where there can be no cubin");
  return give(program->image, ptx);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
