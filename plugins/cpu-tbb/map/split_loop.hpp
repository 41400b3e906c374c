// The loop of a reduction, whose tiles are matrices. Either each row of a tile gives one output, or
// each column does.
#pragma once

#include <tenon/plugin.h>

#include <cstdint>
#include <optional>

#include "map/tiling.hpp"

namespace tenon::cpu::map {

/// What may follow the inputs' strides.
enum class Freedom : std::uint8_t {
  none,
  orientation,  ///< The choice between rows and columns.
  any_order,    ///< That, and the order of the reduced axes.
};

struct AxisRange {
  int first;
  int last;
};

/// A call's axes, with the kept and the reduced ones apart.
class SplitLoop {
 public:
  SplitLoop(const tenon_call& call, Freedom freedom);

  [[nodiscard]] bool by_rows() const { return inner_kept_ == 0; }
  [[nodiscard]] AxisRange kept() const { return by_rows() ? outer() : inner(); }
  [[nodiscard]] AxisRange reduced() const { return by_rows() ? inner() : outer(); }
  /// The number of elements along some axes.
  [[nodiscard]] std::int64_t span(AxisRange axes) const;

  /// Each tile covers a run of outputs and a run of positions among the reduced axes.
  [[nodiscard]] Tiling cut(std::int64_t budget) const;

  /// A tile that is thin across a transposed input uses little of each cache line. This joins the
  /// tiles that share those lines into panels, if they come one after another and are not too many.
  [[nodiscard]] std::optional<Tiling> panels(const Tiling& tiling, std::int64_t itemsize) const;

 private:
  [[nodiscard]] AxisRange outer() const { return {0, outer_rank_}; }
  [[nodiscard]] AxisRange inner() const { return {outer_rank_, loop_.rank()}; }

  Loop loop_;
  int inner_kept_;  ///< How many of the last kept axes lie inside every reduced one.
  int outer_rank_;
};

}  // namespace tenon::cpu::map
