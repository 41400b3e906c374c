#pragma once

#include <boost/container/small_vector.hpp>
#include <cstddef>

namespace tenon::core {

/// Keeps a call's bookkeeping off the heap.
template <class T, std::size_t Inline>
using SmallVector = boost::container::small_vector<T, Inline>;

}  // namespace tenon::core
