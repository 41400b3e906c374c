// Tensors on somebody else's memory.
#pragma once

#include <tenon/creation.hpp>

#include "routing/request.hpp"

namespace tenon::core {

/// As `asarray`, for memory on an available device; null stands for the host.
Tensor adopt(const Request& request, Memory memory, Device* device);

}  // namespace tenon::core
