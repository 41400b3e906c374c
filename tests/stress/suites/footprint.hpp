// What this process holds at one moment.
#pragma once

#include <unistd.h>

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iterator>

#include "run/system.hpp"
#include "support/support.hpp"

namespace tenon::test {

struct Footprint {
  std::int64_t heap = check::heap_bytes();
  std::int64_t resident = resident_bytes();
  std::int64_t threads = entries_in("/proc/self/task");
  std::int64_t descriptors = entries_in("/proc/self/fd");

  /// The heap is counted exactly. Resident memory takes in what is mapped too, but wanders.
  void check_is_flat_since(const Footprint& before, std::int64_t heap_slack) const {
    CHECK(heap - before.heap < heap_slack);
    CHECK(threads <= before.threads);
    CHECK(descriptors <= before.descriptors);
    // A sanitizer holds on to what has been freed.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
    CHECK(resident - before.resident < 32 << 20);
#endif
  }

 private:
  static std::int64_t resident_bytes() {
    std::int64_t mapped = 0;
    std::int64_t pages = 0;
    std::ifstream("/proc/self/statm") >> mapped >> pages;
    return pages * sysconf(_SC_PAGESIZE);
  }
  static std::int64_t entries_in(const char* folder) {
    return std::distance(std::filesystem::directory_iterator(folder), {});
  }
};

}  // namespace tenon::test
