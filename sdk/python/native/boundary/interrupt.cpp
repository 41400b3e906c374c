#include "native/boundary/interrupt.hpp"

#include <atomic>
#include <csignal>
#include <stdexcept>

#include "native/boundary/slots.hpp"

namespace tenon::python {
namespace {

std::atomic<unsigned long> main_thread = 0;
// From the module in C, since any Python code would run the signal's handler.
nb::handle get_handler;
nb::handle default_handler;

}  // namespace

void check_interrupt() {
  if (has_python_ended()) {
    throw std::runtime_error("Python has ended");
  }
  if (PyThread_get_thread_ident() != main_thread) {
    return;
  }
  const nb::gil_scoped_acquire python;
  // The program's own handler may call Tenon, or not raise, so it has to wait for the call's end.
  if (get_handler(SIGINT).is(default_handler) && PyOS_InterruptOccurred() != 0) {
    PyErr_SetNone(PyExc_KeyboardInterrupt);
    throw nb::python_error();
  }
}

void learn_signals() {
  get_handler = from_package("_signal", "getsignal").release();
  default_handler = from_package("_signal", "default_int_handler").release();
  main_thread = nb::cast<unsigned long>(from_package("threading", "main_thread")().attr("ident"));
  from_package("os", "register_at_fork")(nb::arg("after_in_child") = nb::cpp_function(
                                             [] { main_thread = PyThread_get_thread_ident(); }));
}

}  // namespace tenon::python
