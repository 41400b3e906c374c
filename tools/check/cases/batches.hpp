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

/// The suite of `named_batches`, which also selects them all as an op.
inline constexpr std::string_view all_named = "named";

/// For a plugin's own op, in each dtype that its `named` kernel takes.
std::vector<Batch> named_batches(std::uint64_t seed, const NamedOp& op,
                                 const std::vector<DType>& dtypes);

}  // namespace tenon::check
