// A program as a job: a `map` call, and the plainer kernel that does the same if there is one.
#pragma once

#include <optional>

#include "fusion/program.hpp"
#include "fusion/step.hpp"
#include "routing/dispatch.hpp"

namespace tenon::core {

/// Where a program's value goes.
struct Sink {
  const View& output;
  const Shape& shape;  ///< The program's, which a reduction's output does not have.
  Reduction reduction = {};
  bool in_place = false;
  bool is_awaited = false;
};

/// Borrows its arguments.
class MapJob {
 public:
  MapJob(const Program& program, const Sink& sink);
  MapJob(const MapJob&) = delete;
  MapJob& operator=(const MapJob&) = delete;

  [[nodiscard]] const Call& map() const { return map_; }
  [[nodiscard]] Job job() const { return {{forms_.data(), forms_.size()}, labels_}; }

 private:
  /// A new output that is transposed becomes dense, as a kernel may expect, with the axes
  /// reordered.
  void reorder_axes(const View& output);

  std::optional<View> dense_output_;
  SmallVector<View, 3> inputs_;
  tenon_map_params map_params_;
  tenon_reduce_params reduce_params_;
  Call map_;
  SmallVector<Call, 2> forms_;
  std::span<const Label> labels_;
};

}  // namespace tenon::core
