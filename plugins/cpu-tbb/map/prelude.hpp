// The last instructions of a program, where a reduction's kernels can do them as they read.
#pragma once

#include <tenon/plugin.h>

#include <cstdint>

#include "map/kernels/table.hpp"

namespace tenon::cpu::map {

/// A call without its prelude. The result's bits are the same either way.
class Remainder {
 public:
  /// Leaves the call whole if no kernel takes its prelude.
  Remainder(Kernels& kernels, const tenon_call& call, bool by_rows);
  Remainder(const Remainder&) = delete;
  Remainder& operator=(const Remainder&) = delete;

  [[nodiscard]] Prelude prelude() const { return prelude_; }
  [[nodiscard]] const tenon_call& call() const { return call_; }

 private:
  Prelude prelude_ = Prelude::none;
  std::uint16_t result_;
  tenon_map_params params_;
  tenon_call call_;
};

}  // namespace tenon::cpu::map
