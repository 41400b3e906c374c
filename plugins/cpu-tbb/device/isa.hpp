// The instruction set that one device's kernels use.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace tenon::cpu {

/// Highway's own choice is one for the whole process; this one belongs to a device.
struct Isa {
  std::string_view name;
  std::size_t table_index;
};

/// Those that this build holds and this CPU runs, best first.
std::vector<Isa> usable_isas();

/// The one called `name`, or the best if that is null or "auto".
Isa choose_isa(const char* name);

}  // namespace tenon::cpu

/// The version for `isa` of a function that was given to HWY_EXPORT.
#define TENON_FOR_ISA(function, isa) (*HWY_DISPATCH_TABLE(function)[(isa).table_index])
