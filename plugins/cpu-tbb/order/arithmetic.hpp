// What `scan` and `scatter` share: the types that they compute in.
#pragma once

#include <tenon/dtype.hpp>
#include <type_traits>

namespace tenon::cpu::order {

/// Unsigned arithmetic wraps, and gives a signed integer's bits too.
template <class T>
using Wrapping = std::conditional_t<std::is_integral_v<T> && std::is_signed_v<T>,
                                    std::make_unsigned<T>, std::type_identity<T>>::type;

}  // namespace tenon::cpu::order
