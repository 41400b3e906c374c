// What `tenon._native` lends to the package's other extension modules, as its capsule `services`.
#pragma once

#include <nanobind/nanobind.h>

#include <tenon/tensor.hpp>

namespace tenon::python {

/// binding.hpp describes each.
struct Services {
  Tensor (*to_tensor)(nanobind::handle object);
  nanobind::object (*to_result)(Tensor tensor);
  void (*catch_up)();
};

}  // namespace tenon::python
