// Cheap questions about where a tensor is, for the Python module, which lets other threads run
// during a wait. They are no part of the API.
#pragma once

#include <tenon/export.h>

#include <tenon/tensor.hpp>

namespace tenon::detail {

/// Whether `x.device()` is "cpu".
TENON_API bool is_for_cpu(const Tensor& x);

/// Whether x's memory can be read and written at once: its value is computed and on the host, and
/// no deferred work waits to read it.
TENON_API bool is_at_hand(const Tensor& x);

}  // namespace tenon::detail
