// Putting known bytes into a device's memory, and finding them again.
#pragma once

#include "contract/device.hpp"

namespace tenon::check {

/// The same for one size and variant. No byte is 0.
Bytes noise(std::size_t size, std::uint64_t variant = 0);

/// Throws PluginError, which says `otherwise`, unless the buffer holds `expected` at `offset`.
void expect_content(const Device& device, const Buffer& buffer, std::size_t offset,
                    std::span<const std::byte> expected, std::string_view otherwise);

}  // namespace tenon::check
