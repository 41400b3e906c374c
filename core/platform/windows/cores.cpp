#include "platform/cores.hpp"

#include <algorithm>
#include <bit>

#include "platform/windows/system.hpp"

namespace tenon::platform {

int usable_cores() {
  DWORD_PTR allowed = 0;
  DWORD_PTR present = 0;
  // A mask covers one group of up to 64 cores, so it counts only where it leaves some out.
  if (GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present) && allowed != present) {
    return std::max(1, std::popcount(allowed));
  }
  return std::max(1, static_cast<int>(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS)));
}

}  // namespace tenon::platform
