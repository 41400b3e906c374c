// NVRTC, for one architecture.
#pragma once

#include <nvrtc.h>

#include <string>
#include <vector>

#include "driver/library.hpp"

namespace tenon::cuda {

class Compiler {
 public:
  static Location locate();
  Compiler(const Location& location, int architecture);

  /// A line with all that decides the code besides the source: the version and the options.
  [[nodiscard]] const std::string& identity() const { return identity_; }

  /// An image for the driver. Throws with the compiler's messages.
  [[nodiscard]] std::string compile(const std::string& source) const;

 private:
  struct Api {
    Library library;
    TENON_CUDA_FUNCTION(nvrtcVersion);
    TENON_CUDA_FUNCTION(nvrtcGetErrorString);
    TENON_CUDA_FUNCTION(nvrtcGetNumSupportedArchs);
    TENON_CUDA_FUNCTION(nvrtcGetSupportedArchs);
    TENON_CUDA_FUNCTION(nvrtcCreateProgram);
    TENON_CUDA_FUNCTION(nvrtcDestroyProgram);
    TENON_CUDA_FUNCTION(nvrtcCompileProgram);
    TENON_CUDA_FUNCTION(nvrtcGetProgramLogSize);
    TENON_CUDA_FUNCTION(nvrtcGetProgramLog);
    TENON_CUDA_FUNCTION(nvrtcGetCUBINSize);
    TENON_CUDA_FUNCTION(nvrtcGetCUBIN);
    TENON_CUDA_FUNCTION(nvrtcGetPTXSize);
    TENON_CUDA_FUNCTION(nvrtcGetPTX);
  };

  void check(nvrtcResult result, const std::string& messages = {}) const;
  [[nodiscard]] int newest_target_for(int architecture) const;
  [[nodiscard]] std::string version() const;

  Api api_;
  bool makes_cubins_;
  std::vector<std::string> options_;
  std::string identity_;
};

}  // namespace tenon::cuda
