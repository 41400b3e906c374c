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
  subtrees,     ///< Rows or columns, and tiles whose one reduced extent is a power of two.
  orientation,  ///< Rows or columns, and any tiles.
  any_order,    ///< That, and the order of the reduced axes.
};

/// Those of length 1 do not count.
int count_reduced_axes(const tenon_map_params& params);

struct AxisRange {
  int first;
  int last;
};

/// A call's axes, with the kept and the reduced ones apart.
class SplitLoop {
 public:
  SplitLoop(const tenon_call& call, Freedom freedom);

  [[nodiscard]] const Loop& loop() const { return loop_; }
  [[nodiscard]] Freedom freedom() const { return freedom_; }
  [[nodiscard]] bool by_rows() const { return inner_kept_ == 0; }
  [[nodiscard]] AxisRange kept() const { return by_rows() ? outer() : inner(); }
  [[nodiscard]] AxisRange reduced() const { return by_rows() ? inner() : outer(); }
  /// The number of elements along some axes.
  [[nodiscard]] std::int64_t span(AxisRange axes) const;

  /// Each tile covers a run of outputs and a run of positions among the reduced axes.
  [[nodiscard]] Tiling cut(std::int64_t budget) const;

  /// By columns down one axis: tiles of several rows, if each row of an input is contiguous.
  [[nodiscard]] std::optional<Tiling> bands(std::int64_t budget, int track) const;
  /// The distance between those rows.
  [[nodiscard]] std::int64_t pitch(int track) const { return loop_[0].strides[track]; }

  /// A tile that is thin across a transposed input uses little of each cache line. This joins the
  /// tiles that share those lines into panels, if they come one after another and are not too many.
  [[nodiscard]] std::optional<Tiling> panels(const Tiling& tiling, std::int64_t itemsize) const;

 private:
  [[nodiscard]] AxisRange outer() const { return {0, outer_rank_}; }
  [[nodiscard]] AxisRange inner() const { return {outer_rank_, loop_.rank()}; }
  [[nodiscard]] AxisRange columns() const { return {loop_.rank() - inner_kept_, loop_.rank()}; }
  [[nodiscard]] bool has_small_matrices() const;
  bool cover_reduced(Tiling& tiling, std::int64_t budget) const;

  Loop loop_;
  Freedom freedom_;
  int inner_kept_;  ///< How many of the last kept axes lie inside every reduced one.
  int outer_rank_;
};

}  // namespace tenon::cpu::map
