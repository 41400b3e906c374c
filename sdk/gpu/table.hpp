// The slots and capabilities that every GPU plugin has.
#pragma once

#include <tenon/plugin.h>

#include <string>
#include <string_view>
#include <tenon/plugin/guard.hpp>

#include "gpu/device.hpp"

namespace tenon::gpu {

/// A table whose `device` is a gpu::Device*, with every shared kernel. The plugin adds its names,
/// `device_count` and `open`, and may replace kernels.
tenon_plugin common_table();

/// The capabilities of those kernels within `limits`. `more` is further members of the object.
std::string describe(const Limits& limits, std::string_view more, bool negotiates_all = false);

/// Text as a JSON string.
std::string json_string(std::string_view text);

/// Runs `body(device)` in a session, and reports what it throws.
template <class Derived = Device, class Body>
tenon_status in_session(void* handle, tenon_error* error, const Body& body) noexcept {
  return plugin::guard(error, [&] {
    auto& device = static_cast<Derived&>(*static_cast<Device*>(handle));
    const Session session(device);
    body(device);
  });
}

/// Makes a slot from `void body(Device&, const tenon_call&)`.
template <auto body, class Derived = Device>
tenon_status slot(void* handle, const tenon_call* call, tenon_error* error) noexcept {
  return in_session<Derived>(handle, error, [&](Derived& device) { body(device, *call); });
}

/// A param that is true or false. Throws TENON_BAD_PARAM if it is something else.
bool read_switch(const tenon_open_args& args, const char* name);

}  // namespace tenon::gpu
