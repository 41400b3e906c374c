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
std::atomic<int> forks_under_way = 0;  ///< Changed under the GIL.
thread_local bool is_forking = false;
thread_local PyThreadState* without_gil = nullptr;

/// Python is exiting, and ends a daemon thread by unwinding, which would run destructors without
/// the GIL.
[[noreturn]] void stay_here() {
  for (;;) {
    pause();
  }
}

void restore(PyThreadState* state) noexcept {
  try {
    PyEval_RestoreThread(state);
  } catch (...) {
    stay_here();
  }
}

/// Not for ever: a call may be reading from a pipe, and a fork may need a lock of the waiter's.
bool wait_for_none(const std::atomic<int>& count) {
  using namespace std::chrono_literals;
  const auto limit = std::chrono::steady_clock::now() + 10s;
  while (count != 0) {
    if (std::chrono::steady_clock::now() >= limit) {
      return false;
    }
    std::this_thread::sleep_for(100us);
  }
  return true;
}

void before_fork() {
  ++forks_under_way;
  is_forking = true;
  if (at_work != 0) {
    PyThreadState* const state = PyEval_SaveThread();
    wait_for_none(at_work);
    restore(state);
  }
}

void after_fork_in_parent() {
  --forks_under_way;
  is_forking = false;
}

void after_fork_in_child() {
  is_forking = false;
  forks_under_way = 0;
  at_work = 0;
}

void after_python() {
  python_has_ended = true;
  wait_for_none(at_work);
}

}  // namespace

void release_gil() noexcept {
  // The next fork may have begun by the time that this thread has the GIL again.
  for (bool has_passed = true; has_passed && forks_under_way != 0 && !is_forking;) {
    PyThreadState* const state = PyEval_SaveThread();
    has_passed = wait_for_none(forks_under_way);
    restore(state);
  }
  ++at_work;
  without_gil = PyEval_SaveThread();
}

bool retake_gil() noexcept {
  PyThreadState* const state = std::exchange(without_gil, nullptr);
  if (state == nullptr) {
    return false;
  }
  --at_work;
  restore(state);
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
      nb::arg("after_in_parent") = nb::cpp_function(after_fork_in_parent),
      nb::arg("after_in_child") = nb::cpp_function(after_fork_in_child));
  Py_AtExit(after_python);
}

}  // namespace tenon::python
