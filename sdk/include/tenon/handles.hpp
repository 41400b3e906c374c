// For programs that use both APIs: a tensor as a handle of tenon.h, and back.
#pragma once

#include <tenon/export.h>
#include <tenon/tenon.h>

#include <tenon/tensor.hpp>

namespace tenon {

/// Shares the tensor. Give the handle to `tenon_release`.
TENON_API tenon_tensor* to_handle(Tensor tensor);

/// Shares the handle's tensor. Throws ValueError for NULL or a plain number.
TENON_API Tensor from_handle(const tenon_tensor* handle);

}  // namespace tenon
