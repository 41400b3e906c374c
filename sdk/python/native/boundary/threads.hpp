// Python's threads, while they are in Tenon.
#pragma once

#include <nanobind/nanobind.h>

namespace tenon::python {

/// First lets a fork pass that is waiting for the calls under way.
void release_gil() noexcept;
/// False if it had not been released.
bool retake_gil() noexcept;

/// Lets other Python threads run for as long as it lives. Touch no Python object meanwhile.
class WithoutGil {
 public:
  explicit WithoutGil(bool wanted = true) : wanted_(wanted) {
    if (wanted_) {
      release_gil();
    }
  }
  ~WithoutGil() {
    if (wanted_) {
      retake_gil();
    }
  }
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;

 private:
  bool wanted_;
};

/// For a callback on the calling thread, under none of Tenon's locks.
class WithGil {
 public:
  WithGil() : was_released_(retake_gil()) {}
  ~WithGil() {
    if (was_released_) {
      release_gil();
    }
  }
  WithGil(const WithGil&) = delete;
  WithGil& operator=(const WithGil&) = delete;

 private:
  bool was_released_;
};

/// Calls the user's function from inside Tenon. If Python exits meanwhile, this never returns.
nanobind::object call_back(nanobind::handle function, const nanobind::tuple& arguments);

/// Whether the interpreter is gone, and the process only waits for its daemon threads' calls.
bool has_python_ended();

void watch_forks_and_exit();

}  // namespace tenon::python
