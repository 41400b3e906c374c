// Between Python's dicts and the containers of tenon::nn.
#pragma once

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include <tenon/nn/state.hpp>

#include "native/binding.hpp"

namespace tenon::python {

/// Values may be any array-like.
nn::StateDict to_state(const nb::dict& named);
nb::dict to_dict(const nn::StateDict& state);

/// A `tenon.Generator` for as long as the caller keeps it alive.
inline std::shared_ptr<Generator> borrowed(Generator& generator) {
  return {std::shared_ptr<void>(), &generator};
}

void bind_optim(nb::module_& module);

}  // namespace tenon::python
