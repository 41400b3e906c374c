// Work on so few elements that the host finishes it before a few kernels could be called. It is
// only done for a backend on host memory, and counts as no call of that backend.
#pragma once

#include <cstdint>
#include <span>

#include "routing/request.hpp"

namespace tenon::core {

/// Whether the host may do the request's work on that many elements.
inline bool may_work_on_host(const Request& request, std::int64_t elements, std::int64_t most) {
  return elements > 0 && elements <= most && request.plain_device() != nullptr &&
         (request.named != nullptr || elements < request.host->preferences().maps_stay_below);
}

/// A new tensor, not empty, whose elements `fill` sets through a span of T. Only after
/// `may_work_on_host`.
template <class T>
Tensor filled_on_host(const Request& request, const Shape& shape, DType dtype, auto fill) {
  Device* device = request.plain_device();
  View view = request.new_view(shape, dtype);
  view.storage->origin.store(device, std::memory_order_relaxed);
  fill(std::span(static_cast<T*>(view.storage->for_first_write(device)),
                 static_cast<std::size_t>(view.numel() * itemsize(dtype)) / sizeof(T)));
  return request.result(std::move(view));
}

}  // namespace tenon::core
