// A driver may compile or run queued work on threads of its own, and crashes if the process's
// static objects go meanwhile. Only the exiting thread's own destructors are sure to come earlier.
#pragma once

#include "gpu/device.hpp"

namespace tenon::vulkan {

/// On the main thread, has its end wait for the work of the listed devices.
void watch_for_exit() noexcept;

void list_for_exit(gpu::Device& device);
void strike_from_exit(gpu::Device& device) noexcept;

}  // namespace tenon::vulkan
