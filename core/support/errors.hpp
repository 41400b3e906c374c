// Throwing a typed error with a formatted message.
#pragma once

#include <fmt/core.h>

#include <tenon/dtype.hpp>
#include <tenon/error.hpp>
#include <tenon/shape.hpp>

template <>
struct fmt::formatter<tenon::Shape> {
  static constexpr auto parse(format_parse_context& context) { return context.begin(); }
  static auto format(const tenon::Shape& shape, format_context& context) {
    return fmt::format_to(context.out(), "{}", tenon::to_string(shape));
  }
};

template <>
struct fmt::formatter<tenon::DType> {
  static constexpr auto parse(format_parse_context& context) { return context.begin(); }
  static auto format(tenon::DType dtype, format_context& context) {
    return fmt::format_to(context.out(), "{}", tenon::name(dtype));
  }
};

namespace tenon::core {

template <class Type, class... Arguments>
[[noreturn, gnu::cold, gnu::noinline]] void fail(fmt::format_string<Arguments...> message,
                                                 Arguments&&... arguments) {
  throw Type(fmt::format(message, std::forward<Arguments>(arguments)...));
}

}  // namespace tenon::core
