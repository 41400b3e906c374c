#include "libraries/fourier.hpp"

#include <cufftXt.h>

#include <algorithm>
#include <array>

namespace tenon::cuda {
namespace {

/// Each keeps tables on the device. Their work areas come from the pool, call by call.
constexpr std::size_t most_plans = 32;

/// For some lengths cuFFT compiles a kernel, with libraries that it opens only then.
constexpr std::array refusals{CUFFT_INVALID_SIZE,    CUFFT_NOT_SUPPORTED,
                              CUFFT_NOT_IMPLEMENTED, CUFFT_MISSING_DEPENDENCY,
                              CUFFT_NVRTC_FAILURE,   CUFFT_NVJITLINK_FAILURE};

bool is_packed(const Transforms::Side& side) {
  return side.stride == 1 && side.distance == side.length;
}

}  // namespace

struct Fourier::Api {
  void check(cufftResult status, const char* function) const {
    if (status != CUFFT_SUCCESS) {
      library_failed(stream, function, status, status == CUFFT_ALLOC_FAILED);
    }
  }

  Library library;
  const Stream& stream;
  TENON_CUDA_FUNCTION(cufftCreate);
  TENON_CUDA_FUNCTION(cufftDestroy);
  TENON_CUDA_FUNCTION(cufftSetAutoAllocation);
  TENON_CUDA_FUNCTION(cufftSetStream);
  TENON_CUDA_FUNCTION(cufftSetWorkArea);
  TENON_CUDA_FUNCTION(cufftXtMakePlanMany);
  TENON_CUDA_FUNCTION(cufftXtExec);
};

Fourier::Plan::Plan(const Api& api, const Transforms& transforms)
    : api_(api), transforms_(transforms) {
  api.check(api.cufftCreate(&handle_), "cufftCreate");
}

Fourier::Plan::~Plan() {
  api_.stream.drain();
  api_.cufftDestroy(handle_);
}

bool Fourier::Plan::make() {
  const auto& [length, count, input, output] = transforms_;
  long long size = length;
  long long input_size = input.length;
  long long output_size = output.length;
  // Without the sizes of its sides, cuFFT ignores their strides and takes both as packed.
  const bool is_plain = is_packed(input) && is_packed(output);
  api_.check(api_.cufftSetAutoAllocation(handle_, 0), "cufftSetAutoAllocation");
  const cufftResult status = api_.cufftXtMakePlanMany(
      handle_, 1, &size, is_plain ? nullptr : &input_size, input.stride, input.distance,
      data_type(input.dtype), is_plain ? nullptr : &output_size, output.stride, output.distance,
      data_type(output.dtype), count, &work_bytes_,
      data_type(is_complex(input.dtype) ? input.dtype : output.dtype));
  if (std::ranges::count(refusals, status) != 0) {
    return false;
  }
  api_.check(status, "cufftXtMakePlanMany");
  api_.check(api_.cufftSetStream(handle_, api_.stream.get()), "cufftSetStream");
  return true;
}

void Fourier::Plan::run(void* input, void* output, void* work, bool is_inverse) const {
  api_.check(api_.cufftSetWorkArea(handle_, work), "cufftSetWorkArea");
  api_.check(api_.cufftXtExec(handle_, input, output, is_inverse ? CUFFT_INVERSE : CUFFT_FORWARD),
             "cufftXtExec");
}

Location Fourier::locate() { return {"cuFFT", "cufft", CUFFT_VER_MAJOR}; }

Fourier::Fourier(const Location& location, const Stream& stream)
    : api_(new Api{Library(location.file), stream}) {}

Fourier::~Fourier() = default;

std::shared_ptr<const Fourier::Plan> Fourier::plan(const Transforms& transforms) {
  const auto found = std::ranges::find(plans_, transforms, &Plan::transforms_);
  if (found != plans_.end()) {
    plans_.splice(plans_.begin(), plans_, found);
    return plans_.front();
  }
  if (plans_.size() == most_plans) {
    plans_.pop_back();
  }
  auto made = std::make_shared<Plan>(*api_, transforms);
  return made->make() ? plans_.emplace_front(std::move(made)) : nullptr;
}

}  // namespace tenon::cuda
