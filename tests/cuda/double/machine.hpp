// A test double of NVIDIA's driver and libraries. It is no GPU, and nothing that it runs is a
// timing. This is the part that the doubles of the libraries share with that of the driver.
//
// It is stricter than the real ones: what their manuals leave undefined ends the process.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <functional>
#include <string>

namespace cuda_double {

/// Ends the process with a message unless the caller has kept a rule.
void require(bool is_kept, const char* rule);

/// Every entry point runs its body through this: one at a time, counted, and unless a failure has
/// been injected for `name`.
int call(const char* name, const std::function<int()>& body);

/// Requires one.
CUcontext current_context();
/// The sticky error, which every later call returns.
CUresult& lost();
/// Of every device: 90 for compute capability 9.0.
int architecture();

/// `work` runs only when the host waits for it, or for work that is ordered after it.
void enqueue(CUstream stream, std::function<void()> work);

/// Where device memory really is, for work that is running. Requires that all of it is allocated,
/// in the context of that work's stream.
std::byte* resolve(const void* pointer, std::size_t bytes, std::size_t alignment = 1);

/// Belongs to the context that was current, and must be destroyed in it, before it ends.
struct Resource {
  Resource();
  ~Resource();
  Resource(const Resource&) = delete;
  Resource& operator=(const Resource&) = delete;

  void require_current() const;

  CUcontext context;
};

/// For an entry point that works in the current context, and gives `if_lost` after a sticky error.
template <class Status, class Body>
Status in_context(const char* name, Status if_lost, const Body& body) {
  return static_cast<Status>(call(name, [&]() -> int {
    current_context();
    return lost() != CUDA_SUCCESS ? if_lost : body();
  }));
}

/// The same for one that frees a resource, as it may after a sticky error too.
template <class Status, class Object>
Status destroy(const char* name, Object* object) {
  return static_cast<Status>(call(name, [&] {
    delete object;
    return 0;
  }));
}

}  // namespace cuda_double

extern "C" {
/// Makes the next `times` calls of a function return `status`. Under the name "work", queued work
/// fails instead. CUDA_DOUBLE_FAIL=NAME:STATUS does the same for every call.
void cuda_double_fail(const char* name, int status, int times);
/// How often a function has been called, by the name that it is exported under.
long cuda_double_calls(const char* name);
/// Work that is queued and has not run.
long cuda_double_pending();
}
