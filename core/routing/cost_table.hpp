// One backend's measurements, in a form that takes a few nanoseconds to ask.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <tenon/tune.hpp>

#include "routing/load.hpp"

namespace tenon::core {

inline constexpr float never = std::numeric_limits<float>::infinity();

/// Seconds as a function of work: a straight line between each power of two and the next.
class Curve {
 public:
  /// Of something that the backend does not run: it takes for ever.
  Curve() { lines_.fill({never, 0}); }
  explicit Curve(const std::vector<Timing>& timings);

  [[nodiscard]] bool is_measured() const { return lines_[0].at_zero != never; }
  [[nodiscard]] float seconds(std::int64_t work) const {
    const Line& line = lines_[std::bit_width(static_cast<std::uint64_t>(work))];
    return line.at_zero + (line.slope * static_cast<float>(work));
  }

 private:
  struct Line {
    float at_zero;
    float slope;
  };

  std::array<Line, 64> lines_;
};

class Link {
 public:
  Link() = default;
  explicit Link(const TransferCost& cost)
      : latency_(static_cast<float>(cost.latency_seconds)),
        per_byte_(cost.bytes_per_second > 0 ? static_cast<float>(1 / cost.bytes_per_second) : 0) {}

  [[nodiscard]] float seconds(std::int64_t bytes) const {
    return bytes == 0 ? 0 : latency_ + (per_byte_ * static_cast<float>(bytes));
  }

 private:
  float latency_ = 0;
  float per_byte_ = 0;
};

class CostTable {
 public:
  /// Takes the families that it has no curve for yet.
  void add(const BackendProfile& profile);

  [[nodiscard]] const Curve& curve(Family family, bool is_wide) const {
    return curves_[static_cast<std::size_t>(family)][is_wide ? 1 : 0];
  }
  /// No call is quicker than a pass over its elements, which a thin matrix product nearly is.
  [[nodiscard]] float seconds(const Work& work, std::int64_t elements) const;

  /// Below this many elements, no op of a family up to `last` is faster here than on `other`.
  [[nodiscard]] std::int64_t fewest_elements_to_beat(const CostTable& other, Family last) const;

  Link to_device;
  Link to_host;

 private:
  std::array<std::array<Curve, 2>, family_names.size()> curves_;
};

}  // namespace tenon::core
