#include "device/isa.hpp"

#include <hwy/targets.h>

#include <array>
#include <bit>
#include <cstdint>
#include <tenon/plugin/guard.hpp>
#include <utility>

namespace tenon::cpu {

std::vector<Isa> usable_isas() {
  constexpr std::array<std::pair<std::string_view, std::int64_t>, 5> known{{
      {"avx512", HWY_AVX3},
      {"avx2", HWY_AVX2},
      {"sse4", HWY_SSE4},
      {"neon", HWY_ARCH_ARM_A64 ? HWY_STATIC_TARGET : 0},
      {"scalar", HWY_EMU128 | HWY_SCALAR},
  }};
  // With one target the whole file is compiled for it, and Highway's tables have one entry.
  constexpr bool is_alone = std::has_single_bit(std::uint64_t{HWY_TARGETS});
  const std::int64_t usable = is_alone ? HWY_TARGETS : hwy::SupportedTargets() & HWY_TARGETS;
  std::vector<Isa> isas;
  for (const auto& [name, targets] : known) {
    if ((usable & targets) != 0) {
      hwy::ChosenTarget chosen;
      chosen.Update(usable & targets);
      isas.push_back({name, is_alone ? 0 : chosen.GetIndex()});
    }
  }
  return isas;
}

Isa choose_isa(const char* name) {
  const std::string_view wanted = name != nullptr ? name : "auto";
  std::string choices = "auto";
  for (const Isa& isa : usable_isas()) {
    if (wanted == "auto" || wanted == isa.name) {
      return isa;
    }
    choices.append(", ").append(isa.name);
  }
  throw plugin::Failure(TENON_BAD_PARAM, "isa: expected one that this CPU runs (" + choices +
                                             "), got '" + std::string(wanted) + "'");
}

}  // namespace tenon::cpu
