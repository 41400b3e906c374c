// The table's rows as plain data, from which the package makes signatures and stubs.
#pragma once

#include "native/binding.hpp"

namespace tenon::python {

void bind_descriptions(nb::module_& module);

}  // namespace tenon::python
