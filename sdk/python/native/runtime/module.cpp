#include "native/binding.hpp"
#include "native/boundary/services.hpp"

NB_MODULE(_native, module) {
  using namespace tenon::python;
  // Types and tables are kept until the process ends, on purpose.
  nb::set_leak_warnings(false);
  watch_forks_and_exit();
  bind_boundary(module);
  bind_tensor(module);
  bind_generator(module);
  bind_functions(module);
  bind_nn(module);
  bind_dlpack(module);
  bind_files(module);
  bind_runtime(module);
  bind_gradients(module);
  static const Services services{to_tensor, to_result, catch_up};
  module.attr("services") = nb::capsule(&services);
}
