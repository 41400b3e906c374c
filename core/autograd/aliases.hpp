// Writes in place, which change the graph of a tensor, its base and all of that base's views.
#pragma once

#include "autograd/node.hpp"

namespace tenon::core {

/// Made before the write, and finished after it.
class Overwrite {
 public:
  /// Throws GradientError for a target whose writes cannot be recorded. `reads_target` says that
  /// the new value comes from the old, which therefore gets its gradient that way.
  Overwrite(const Request& request, const Tensor& target, bool reads_target);

  /// `value` leads to what was written, before it was broadcast and converted.
  void finish(Edge value);

 private:
  const Request& request_;
  const Tensor& target_;
  bool reads_target_;
  View place_;  ///< Within the base.
};

}  // namespace tenon::core
