// A call's shape, cut into boxes that fit in the cache.
#pragma once

#include <tenon/plugin.h>

#include <array>
#include <cstdint>
#include <optional>
#include <tenon/plugin/loop.hpp>

#include "map/kernels/table.hpp"
#include "map/map.hpp"
#include "support/rounding.hpp"

namespace tenon::cpu::map {

/// The operands of a call's loop. Their strides are in elements.
enum Track : int {
  packed_track = -1,  ///< Not in the loop: one tile's elements, side by side.
  output_track,
  index_track,    ///< What TENON_OP_INDEX gives.
  reduced_track,  ///< The row-major position among the reduced axes.
  scalar_track,   ///< Never moves.
  first_input_track,
};

using Loop = plugin::Loop<first_input_track + max_inputs>;

/// Adds to `loop` the call's axes that are in the set `axes`.
void push_axes(Loop& loop, const tenon_call& call, std::uint32_t axes);

/// An axis along which some input's elements lie closer than along the last, if there is one.
std::optional<int> transposed_axis(const Loop& loop);

struct Tile {
  std::array<std::int64_t, TENON_MAX_RANK> starts;
  std::array<std::int64_t, TENON_MAX_RANK> extents;
  Loop::Offsets offsets;  ///< Of its first element.
  std::int64_t size;
  std::uint32_t clipped;  ///< The axes whose end cuts it short, as bits.
};

/// How an operand's elements lie within every tile.
enum class Layout : std::uint8_t { packed, uniform, scattered };

/// Starts with tiles of one element, which `grow` and `cover` enlarge.
class Tiling {
 public:
  /// Where there is room, an axis is cut at multiples of `unit`, which is a power of two.
  explicit Tiling(const Loop& loop, std::int64_t unit = chunk);

  /// Extends tiles along one axis, to at most `budget` elements. True if they now span it.
  bool grow(int axis, std::int64_t budget);
  /// Grows along axes [first, last), innermost first, until one is left unspanned. True if none is.
  bool cover(int first, int last, std::int64_t budget);

  /// Joins tiles along one axis, until they extend at least this far or span it.
  void join(int axis, std::int64_t extent);

  /// The elements in a tile that is not clipped.
  [[nodiscard]] std::int64_t tile_size() const { return tile_size_; }
  /// The number of tiles along axes [first, last).
  [[nodiscard]] std::int64_t count(int first, int last) const;
  /// Tiles are numbered in row-major order.
  [[nodiscard]] Tile tile(std::int64_t number) const;

  /// The number of the tile that holds the first element of `part`.
  [[nodiscard]] std::int64_t number_around(const Tile& part) const;
  /// Where that element is among those of `whole`, when they are packed.
  [[nodiscard]] std::int64_t position_in(const Tile& whole, const Tile& part) const;

  [[nodiscard]] Layout layout(int track) const;
  [[nodiscard]] Transfer transfer(const Tile& tile, int target_track, int source_track) const;

 private:
  void set_extent(int axis, std::int64_t extent);

  const Loop& loop_;
  std::int64_t unit_;
  std::array<std::int64_t, TENON_MAX_RANK> extents_;
  std::array<std::int64_t, TENON_MAX_RANK> counts_;
  std::int64_t tile_size_ = 1;
};

}  // namespace tenon::cpu::map
