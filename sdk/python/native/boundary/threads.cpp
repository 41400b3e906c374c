// Threads that work in Tenon without the GIL, and the two things that must wait for them: a fork,
// whose child would inherit their locks, and the exit, which takes their libraries away.
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <thread>

#include "native/boundary/slots.hpp"

namespace tenon::python {
namespace {

std::atomic<int> at_work = 0;
std::atomic<bool> python_has_ended = false;
int forks_under_way = 0;  ///< Under the GIL.
thread_local PyThreadState* without_gil = nullptr;

/// Python is exiting, and ends a daemon thread by unwinding, which would run destructors without
/// the GIL.
[[noreturn]] void stay_here() {
  for (;;) {
    pause();
  }
}

/// Not for ever: a call may be reading from a pipe.
void wait_for_workers() {
  using namespace std::chrono_literals;
  const auto limit = std::chrono::steady_clock::now() + 10s;
  while (at_work != 0 && std::chrono::steady_clock::now() < limit) {
    std::this_thread::sleep_for(100us);
  }
}

void before_fork() {
  ++forks_under_way;
  if (at_work != 0) {
    const nb::gil_scoped_release others;
    wait_for_workers();
  }
}

void after_fork_in_child() {
  forks_under_way = 0;
  at_work = 0;
}

void after_python() {
  python_has_ended = true;
  wait_for_workers();
}

}  // namespace

void release_gil() noexcept {
  if (forks_under_way == 0) {
    ++at_work;
    without_gil = PyEval_SaveThread();
  }
}

bool retake_gil() noexcept {
  PyThreadState* const state = std::exchange(without_gil, nullptr);
  if (state == nullptr) {
    return false;
  }
  --at_work;
  try {
    PyEval_RestoreThread(state);
  } catch (...) {
    stay_here();
  }
  return true;
}

nb::object call_back(nb::handle function, const nb::tuple& arguments) {
  PyObject* result = nullptr;
  try {
    result = PyObject_CallObject(function.ptr(), arguments.ptr());
  } catch (...) {
    stay_here();
  }
  return checked(result);
}

bool has_python_ended() { return python_has_ended; }

void watch_forks_and_exit() {
  from_package("os", "register_at_fork")(
      nb::arg("before") = nb::cpp_function(before_fork),
      nb::arg("after_in_parent") = nb::cpp_function([] { --forks_under_way; }),
      nb::arg("after_in_child") = nb::cpp_function(after_fork_in_child));
  Py_AtExit(after_python);
}

}  // namespace tenon::python
