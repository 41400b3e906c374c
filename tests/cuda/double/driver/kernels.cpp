// Modules and launches.
#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <vector>

#include "driver/block.hpp"
#include "driver/state.hpp"

using namespace cuda_double;

// NOLINTBEGIN(readability-identifier-naming): cuda.h's names
struct CUfunc_st : std::enable_shared_from_this<CUfunc_st> {
  Module* module;
  CUcontext context;
};

struct CUmod_st : Resource {
  ~CUmod_st() { dlclose(library); }

  void* library = nullptr;
  std::shared_ptr<CUfunc_st> function = std::make_shared<CUfunc_st>();
};
// NOLINTEND(readability-identifier-naming)

namespace {

void* load_library(const void* bytes, std::size_t size) {
  const char* folder = std::getenv("TMPDIR");
  std::string path = std::string(folder != nullptr ? folder : P_tmpdir) + "/cuda-double-XXXXXX";
  const int file = mkstemp(path.data());
  require(file >= 0 && write(file, bytes, size) == static_cast<ssize_t>(size) && close(file) == 0,
          "a temporary file can be written");
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  unlink(path.c_str());
  require(library != nullptr, library == nullptr ? dlerror() : "");
  return library;
}

/// A cubin serves later devices of its major architecture, and PTX all later ones.
bool suits_device(const ImageHeader& header) {
  return header.architecture <= architecture() &&
         (header.is_ptx != 0 || header.architecture / 10 == architecture() / 10);
}

void run_grid(const std::weak_ptr<CUfunc_st>& function, std::vector<std::uint64_t> parameter,
              unsigned blocks, unsigned threads) {
  require(!function.expired(), "a module stays loaded until its launches have run");
  // What is not the address of live memory keeps its tag, and crashes a kernel that follows it.
  for (std::uint64_t& word : parameter) {
    if (const std::byte* address = translate(word)) {
      word = reinterpret_cast<std::uint64_t>(address);
    }
  }
  static bool is_backwards = false;
  is_backwards = !is_backwards;
  Module& module = *function.lock()->module;
  for (unsigned n = 0; n < blocks; ++n) {
    module.block.x = is_backwards ? blocks - 1 - n : n;
    run_block(module, parameter.data(), threads, is_backwards != (n % 3 == 2));
  }
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

CUresult cuModuleLoadData(CUmodule* result, const void* image) {
  return driver_call(__func__, [&] {
    ImageHeader header{};
    std::memcpy(&header, image, sizeof header);
    if (std::memcmp(header.magic, image_magic, sizeof image_magic) != 0 || !suits_device(header)) {
      return CUDA_ERROR_NO_BINARY_FOR_GPU;
    }
    *result = new CUmod_st;
    (*result)->library =
        load_library(static_cast<const char*>(image) + sizeof header, header.bytes);
    auto* module = static_cast<Module*>(dlsym((*result)->library, "cuda_double_module"));
    require(module->shared_end - module->shared_begin <= 48 << 10, "shared arrays fit in 48 KiB");
    require(module->parameter_bytes <= 4096, "a kernel's parameters fit in 4 KiB");
    (*result)->function->module = module;
    (*result)->function->context = current_context();
    return CUDA_SUCCESS;
  });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  return driver_call(__func__, [&] {
    *function = module->function.get();
    return std::strcmp((*function)->module->name, name) == 0 ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
  });
}

CUresult cuModuleUnload(CUmodule module) { return destroy<CUresult>(__func__, module); }

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void** parameters, void** extra) {
  return driver_call(__func__, [&] {
    require(function->context == current_context(), "the kernel's context is current");
    require(grid_y == 1 && grid_z == 1 && block_y == 1 && block_z == 1 && shared_bytes == 0 &&
                extra == nullptr,
            "a launch has one axis and static shared memory, as the double needs");
    const Module& module = *function->module;
    int most_blocks = 0;
    cuDeviceGetAttribute(&most_blocks, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 0);
    if (grid_x == 0 || grid_x > static_cast<unsigned>(most_blocks) || block_x == 0 ||
        block_x > 1024 || block_x > module.most_threads) {
      return CUDA_ERROR_INVALID_VALUE;
    }
    std::vector<std::uint64_t> parameter((module.parameter_bytes + 7) / 8);
    std::memcpy(parameter.data(), parameters[0], module.parameter_bytes);
    enqueue(stream,
            [=, kept = function->weak_from_this()] { run_grid(kept, parameter, grid_x, block_x); });
    return CUDA_SUCCESS;
  });
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
