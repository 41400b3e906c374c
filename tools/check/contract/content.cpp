#include "contract/content.hpp"

#include <algorithm>
#include <cstring>

#include "cases/random.hpp"
#include "support/errors.hpp"

namespace tenon::check {

Bytes noise(std::size_t size, std::uint64_t variant) {
  Random random(size + (variant << 32U));
  Bytes bytes(size);
  for (std::size_t done = 0; done < size; done += sizeof(std::uint64_t)) {
    const std::uint64_t word = random.bits() | 0x0101'0101'0101'0101U;
    std::memcpy(&bytes[done], &word, std::min(sizeof word, size - done));
  }
  return bytes;
}

void expect_content(const Device& device, const Buffer& buffer, std::size_t offset,
                    std::span<const std::byte> expected, std::string_view otherwise) {
  constexpr std::size_t spare = 64;
  Bytes found(expected.size() + spare);
  device.read(std::span(found).first(expected.size()), buffer.get(), offset);
  if (std::memcmp(found.data(), expected.data(), expected.size()) != 0) {
    core::fail<PluginError>("{} ({} bytes at offset {})", otherwise, expected.size(), offset);
  }
  if (!std::ranges::equal(std::span(found).last(spare), Bytes(spare))) {
    core::fail<PluginError>("to_host wrote more than the {} bytes asked for", expected.size());
  }
}

}  // namespace tenon::check
