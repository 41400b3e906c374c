// Moving elements on the host without a backend: for reading values out, and for repacking.
#pragma once

#include <optional>
#include <tenon/scalar.hpp>

#include "tensor/write.hpp"

namespace tenon::core {

/// One element, to and from memory.
Scalar read_element(const void* element, DType dtype);
void write_element(const Scalar& value, void* element, DType dtype);
void copy_item(const void* source, void* target, DType dtype);
void convert_item(const void* source, DType from, void* target, DType to);

/// The view, over a new storage on the host that has only the bytes it spans. Nothing if `device`
/// has the value, or had better be given all of it.
std::optional<View> excerpt(const View& view, Device* device);

/// Writes the elements in row-major order to `target`, converted to `dtype`.
void read_out(const View& source, void* target, DType dtype);

/// The two have one shape and dtype, and do not overlap.
void copy_on_host(const View& source, const View& target, Damage& damage);

}  // namespace tenon::core
