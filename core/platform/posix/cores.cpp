#include "platform/cores.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <fstream>
#include <limits>
#include <string>
#include <thread>

namespace tenon::platform {
namespace {

namespace fs = std::filesystem;

constexpr int unlimited = std::numeric_limits<int>::max();

int allowed_by_affinity() {
  std::array<cpu_set_t, 8> sets{};  // One set holds only 1,024 cores.
  if (sched_getaffinity(0, sizeof sets, sets.data()) != 0) {
    return static_cast<int>(std::thread::hardware_concurrency());
  }
  return CPU_COUNT_S(sizeof sets, sets.data());
}

// "No limit" is spelled "max" in version 2, which reads as 0, and -1 in version 1.
int quota_of_group(const fs::path& group, bool version_2) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (version_2) {
    std::ifstream(group / "cpu.max") >> quota >> period;
  } else {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) {
    return unlimited;
  }
  return static_cast<int>(std::min<std::int64_t>(((quota - 1) / period) + 1, unlimited));
}

// In a container the mount is often the process's own group, and the path below it is absent.
int quota_along(fs::path group, const fs::path& path, bool version_2) {
  int tightest = quota_of_group(group, version_2);
  for (const fs::path& part : path.relative_path()) {
    group /= part;
    tightest = std::min(tightest, quota_of_group(group, version_2));
  }
  return tightest;
}

}  // namespace

std::optional<int> cpu_quota(const fs::path& root) {
  const fs::path mounts = root / "sys/fs/cgroup";
  std::ifstream groups(root / "proc/self/cgroup");
  int tightest = unlimited;
  std::string number;
  std::string controllers;
  std::string path;
  while (std::getline(groups, number, ':') && std::getline(groups, controllers, ':') &&
         std::getline(groups, path)) {
    if (controllers.empty()) {
      tightest = std::min(tightest, quota_along(mounts, path, true));
    } else if (("," + controllers + ",").find(",cpu,") != std::string::npos) {
      tightest = std::min({tightest, quota_along(mounts / controllers, path, false),
                           quota_along(mounts / "cpu", path, false)});
    }
  }
  return tightest == unlimited ? std::nullopt : std::optional(tightest);
}

int usable_cores() {
  return std::max(1, std::min(allowed_by_affinity(), cpu_quota("/").value_or(unlimited)));
}

}  // namespace tenon::platform
