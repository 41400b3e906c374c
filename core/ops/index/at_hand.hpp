// What the host has to know of some elements before it can call a kernel. Where they lie side by
// side in its own memory, looking is quicker than asking another kernel.
#pragma once

#include <cstdint>
#include <span>

#include "tensor/internal.hpp"

namespace tenon::core {

/// The elements of a tensor of T, if they are computed, dense and on the host; otherwise none.
template <class T>
std::span<const T> at_hand(const Tensor& x) {
  const TensorData& tensor = data(x);
  const Storage& storage = *tensor.storage;
  if (!tensor.is_contiguous || tensor.elements == 0 || storage.state != Storage::State::ready ||
      !storage.is_on_host()) {
    return {};
  }
  const std::byte* first = static_cast<const std::byte*>(storage.host_copy()) + tensor.offset;
  return {reinterpret_cast<const T*>(first), static_cast<std::size_t>(tensor.elements)};
}

/// Whether all are from 0 to `last`.
bool are_within(std::span<const std::int64_t> positions, std::int64_t last);

std::int64_t count_true(std::span<const bool> mask);

}  // namespace tenon::core
