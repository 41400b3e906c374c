// What the parts of the driver's double share.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>

#include "machine.hpp"

namespace cuda_double {

struct Queue {
  CUcontext context;
  std::deque<std::function<void()>> waiting;
  std::uint64_t finished = 0;
};

/// The end that a queue once had.
struct Mark {
  explicit Mark(std::shared_ptr<Queue> of)
      : queue(std::move(of)), position(queue->finished + queue->waiting.size()) {}
  /// Runs the work before it, and no more.
  void reach() const;

  std::shared_ptr<Queue> queue;
  std::uint64_t position;
};

std::shared_ptr<Queue> make_queue(CUcontext context);
const std::shared_ptr<Queue>& queue_of(CUstream stream);
/// That of the work that is running; otherwise the current one.
CUcontext working_context();

/// The host address behind a device address in the working context; null if there is none.
std::byte* translate(std::uint64_t address);

/// An environment variable's number.
long setting(const char* name, long usual);
/// 0, or the status that a test has asked for.
int injected(const char* name);

template <class Body>
CUresult driver_call(const char* name, const Body& body) {
  return static_cast<CUresult>(call(name, [&]() -> int {
    current_context();
    if (lost() == CUDA_SUCCESS) {
      if constexpr (std::is_void_v<decltype(body())>) {
        body();
      } else if (const CUresult result = body(); result != CUDA_SUCCESS) {
        return result;
      }
    }
    return lost();
  }));
}

}  // namespace cuda_double

// NOLINTNEXTLINE(readability-identifier-naming): cuda.h's name
struct CUctx_st {
  int device = 0;
  int references = 0;
  int resources = 0;
  std::size_t allocated_bytes = 0;
  std::shared_ptr<cuda_double::Queue> default_queue;
};
