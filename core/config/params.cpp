#include "config/params.hpp"

#include <fmt/core.h>
#include <tenon/plugin.h>

#include <algorithm>
#include <charconv>

#include "config/spelling.hpp"
#include "config/values.hpp"
#include "platform/cores.hpp"

namespace tenon::core {
namespace {

constexpr int most_threads = 4096;

/// Leaves `threads` at 0 for "auto".
void read_param(CommonParams& common, std::string_view key, std::string_view text) {
  text = trim(text);
  if (key == "device") {
    common.device = read_device(text).index;
  } else if (key == "threads" && lower_case(text) != "auto") {
    common.threads = static_cast<int>(read_integer(text, 1, most_threads));
  } else if (key == "memory_limit") {
    common.memory_limit = read_bytes(text);
  } else if (key == "allow_tf32" && read_bool(text)) {
    common.flags |= TENON_ALLOW_TF32;
  } else if (key == "allow_flush_denormals" && read_bool(text)) {
    common.flags |= TENON_ALLOW_FLUSH_DENORMALS;
  }
}

}  // namespace

DeviceName read_device(std::string_view text) {
  text = trim(text);
  const std::size_t colon = text.find(':');
  const bool has_prefix = colon != std::string_view::npos;
  if (!has_prefix && text.find_first_not_of("+-.0123456789") != std::string_view::npos) {
    return {lower_case(text), std::nullopt};
  }
  const std::string digits(text.substr(has_prefix ? colon + 1 : 0));
  const char* end = digits.data() + digits.size();
  int index = 0;
  const auto [stop, error] = std::from_chars(digits.data(), end, index);
  if (error != std::errc{} || stop != end || index < 0) {
    throw ConfigError(
        fmt::format("expected a name or a device number, as in cuda:0, got {}", in_quotes(text)));
  }
  return {lower_case(text.substr(0, has_prefix ? colon : 0)), index};
}

void check_common_param(std::string_view key, std::string_view text) {
  CommonParams ignored;
  read_param(ignored, key, text);
}

CommonParams read_common_params(const std::map<std::string, std::string>& params) {
  CommonParams common{.threads = 0};
  for (const auto& param : params) {
    located("params", param.first, [&] { read_param(common, param.first, param.second); });
  }
  if (common.threads == 0) {
    common.threads = platform::usable_cores();
  }
  return common;
}

}  // namespace tenon::core
