// OpenBLAS configures itself from the environment, in a constructor. The linker sends its calls of
// getenv here, so that it gets our settings while the process's environment stays as it is.
#include <string_view>

namespace {

/// OpenBLAS goes by the CPU's model number, and takes its slowest kernels for a model that is newer
/// than itself. The feature bits do not age. Null leaves the choice to OpenBLAS.
const char* core_by_features() {
#if defined(__x86_64__)
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq")) {
    return "SkylakeX";
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return __builtin_cpu_is("amd") ? "Zen" : "Haswell";
  }
  if (__builtin_cpu_supports("avx")) {
    return "Sandybridge";
  }
  // A virtual machine's default CPU has an Opteron's number, and lacks the 3DNow! of its kernels.
  if (__builtin_cpu_supports("sse3")) {
    return __builtin_cpu_supports("sse4.2") ? "Nehalem" : "Prescott";
  }
#endif
  return nullptr;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the linker's names
extern "C" const char* __real_getenv(const char* name);

extern "C" const char* __wrap_getenv(const char* name) {
  const std::string_view key = name;
  if (key == "OPENBLAS_NUM_THREADS") {
    return "1";
  }
  const char* value = __real_getenv(name);
  if (key == "OPENBLAS_CORETYPE" && (value == nullptr || *value == '\0')) {
    return core_by_features();
  }
  return value;
}
// NOLINTEND(readability-identifier-naming)
