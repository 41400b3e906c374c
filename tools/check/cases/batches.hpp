// All cases, in batches that are each drawn from a seed of their own, so that one can run alone.
#pragma once

#include <string>
#include <vector>

#include "cases/case.hpp"

namespace tenon::check {

struct Batch {
  std::string suite;
  std::string name;  ///< The suite or the elementwise op, and the dtype: "sin/float32".
  DType dtype;
  std::vector<std::string> ops;  ///< What `Case::op` may give.
  std::function<void(Random&, const Sink&)> draw;
  std::uint64_t seed;

  /// The smallest first.
  [[nodiscard]] std::vector<Case> cases() const;
};

bool maps_everything(tenon_op op, DType dtype);

std::vector<Batch> batches(std::uint64_t seed, const Maps& maps = maps_everything);

}  // namespace tenon::check
