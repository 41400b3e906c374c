#include "driver/stream.hpp"

#include <tenon/plugin/guard.hpp>

namespace tenon::cuda {

Event make_event() {
  CUevent event = nullptr;
  check(driver().cuEventCreate(&event, CU_EVENT_DISABLE_TIMING), "making an event");
  return Event(event);
}

Context::Context(CUdevice device) : device_(device) {
  check(driver().cuDevicePrimaryCtxRetain(&handle_, device), "starting the device's context");
}

Context::~Context() { driver().cuDevicePrimaryCtxRelease(device_); }

void Context::push() const { check(driver().cuCtxPushCurrent(handle_), "entering the context"); }

void Context::pop() noexcept {
  CUcontext left = nullptr;
  driver().cuCtxPopCurrent(&left);
}

Stream::Stream(const Context& context, void* given)
    : context_(context), handle_(static_cast<CUstream>(given)) {
  if (given == nullptr) {
    // Otherwise it would take turns with the program's default stream.
    check(driver().cuStreamCreate(&handle_, CU_STREAM_NON_BLOCKING), "making a stream");
    own_.reset(handle_);
    return;
  }
  if (handle_ == CU_STREAM_PER_THREAD) {
    throw plugin::Failure(TENON_BAD_PARAM,
                          "native queue: the per-thread stream is another one in every thread");
  }
  CUcontext owner = nullptr;
  if (is_no_stream(given) || driver().cuStreamGetCtx(handle_, &owner) != CUDA_SUCCESS ||
      owner != context.get()) {
    throw plugin::Failure(TENON_BAD_PARAM,
                          "native queue: expected a stream of this device's primary context");
  }
}

void Stream::synchronize() const { check_work(driver().cuStreamSynchronize(handle_)); }

void Stream::drain() const noexcept {
  tenon_error ignored{sizeof ignored};
  plugin::guard(&ignored, [&] { synchronize(); });
}

void Stream::take_over_all() const {
  const Event event = make_event();
  check(driver().cuCtxRecordEvent(context_.get(), event.get()), "marking the context's work");
  wait_for(event.get());
}

Event Stream::mark(CUstream stream) {
  Event event = make_event();
  check(driver().cuEventRecord(event.get(), stream), "recording an event");
  return event;
}

void Stream::hold_back(CUstream stream, CUevent event) {
  check(driver().cuStreamWaitEvent(stream, event, CU_EVENT_WAIT_DEFAULT), "waiting for an event");
}

}  // namespace tenon::cuda
