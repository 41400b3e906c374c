// Moving elements on the host without a backend: for reading values out, and for repacking.
#pragma once

#include <tenon/scalar.hpp>

#include "tensor/view.hpp"

namespace tenon::core {

/// One element, to and from memory.
Scalar read_element(const void* element, DType dtype);
void write_element(const Scalar& value, void* element, DType dtype);

/// Writes the elements in row-major order to `target`, converted to `dtype`.
void read_out(const View& source, void* target, DType dtype);

/// The two have one shape and dtype, and do not overlap.
void copy_on_host(const View& source, const View& target);

}  // namespace tenon::core
