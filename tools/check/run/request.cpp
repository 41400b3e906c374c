#include "run/request.hpp"

#include <charconv>

namespace tenon::check {
namespace {

/// 0 unless it is all digits.
std::size_t number_in(std::string_view text) {
  std::size_t number = 0;
  const char* const end = std::to_address(text.end());
  return std::from_chars(std::to_address(text.begin()), end, number).ptr == end ? number : 0;
}

}  // namespace

std::optional<Shard> parse_shard(std::string_view text) {
  if (text.empty()) {
    return Shard{};
  }
  const std::size_t slash = text.find('/');
  if (slash == std::string_view::npos) {
    return {};
  }
  const Shard shard{number_in(text.substr(0, slash)), number_in(text.substr(slash + 1))};
  return shard.number >= 1 && shard.number <= shard.count ? std::optional(shard) : std::nullopt;
}

}  // namespace tenon::check
