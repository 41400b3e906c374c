// Matching tensors by name, which models, optimisers and checkpoints share.
#pragma once

#include <string>
#include <string_view>
#include <tenon/nn/state.hpp>
#include <utility>
#include <vector>

namespace tenon::nn {

/// A load that has been checked, and has changed nothing yet.
class Load {
 public:
  /// Throws as `load_state_dict` does, with `op` at the start of the message.
  Load(std::string_view op, const StateDict& targets, const StateDict& source, bool strict = true);

  /// Writes to the targets.
  void commit() const;
  [[nodiscard]] const Unmatched& unmatched() const { return unmatched_; }

 private:
  std::vector<std::pair<Tensor, Tensor>> writes_;
  Unmatched unmatched_;
};

/// Throws as a load would, unless `value` can serve as a weight of this shape and dtype.
void check_weight(std::string_view op, std::string_view name, const Shape& shape, DType dtype,
                  const Tensor& value);

/// "'fc.weight' of shape (2, 3)".
std::string described(std::string_view name, const Shape& shape);
/// The first few, and how many more there are.
std::string listed(const std::vector<std::string>& items);

/// The same, outside any graph.
StateDict detached(StateDict state);

}  // namespace tenon::nn
