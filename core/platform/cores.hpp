// How many threads can really run at once.
#pragma once

#include <filesystem>
#include <optional>

namespace tenon::platform {

/// The cores that affinity and the CPU quota allow. At least 1.
int usable_cores();

/// The tightest quota of this process's control groups and their ancestors, in cores, rounded up.
/// `root` holds proc/ and sys/. Linux alone has this.
std::optional<int> cpu_quota(const std::filesystem::path& root);

}  // namespace tenon::platform
