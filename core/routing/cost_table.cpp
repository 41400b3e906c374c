#include "routing/cost_table.hpp"

#include <algorithm>
#include <cmath>

namespace tenon::core {
namespace {

/// Level before the first timing, and in proportion to the work after the last.
double interpolate(const std::vector<Timing>& timings, double work) {
  const auto after = std::ranges::find_if(
      timings, [&](const Timing& timing) { return static_cast<double>(timing.work) >= work; });
  if (after == timings.begin()) {
    return after->seconds;
  }
  const Timing& before = after[-1];
  if (after == timings.end()) {
    return before.seconds * work / static_cast<double>(before.work);
  }
  const double along =
      (work - static_cast<double>(before.work)) / static_cast<double>(after->work - before.work);
  return std::lerp(before.seconds, after->seconds, along);
}

/// The greatest power of two up to which `challenger` is never the faster.
double last_defeat(const Curve& challenger, const Curve& other) {
  std::int64_t work = 1;
  while (work < (std::int64_t{1} << 60) &&
         challenger.seconds(2 * work) >= other.seconds(2 * work)) {
    work *= 2;
  }
  return static_cast<double>(work);
}

}  // namespace

Curve::Curve(const std::vector<Timing>& timings) : Curve() {
  for (std::size_t bits = 0; !timings.empty() && bits < lines_.size(); ++bits) {
    const double high = std::ldexp(1.0, static_cast<int>(bits));
    const double at_high = interpolate(timings, high);
    const double slope = (at_high - interpolate(timings, high / 2)) / (high / 2);
    lines_[bits] = {static_cast<float>(at_high - (slope * high)), static_cast<float>(slope)};
  }
}

void CostTable::add(const BackendProfile& profile) {
  to_device = Link(profile.to_device);
  to_host = Link(profile.to_host);
  for (const Throughput& throughput : profile.throughputs) {
    const auto family = std::ranges::find(family_names, throughput.family) - family_names.begin();
    Curve& known = curves_.at(family)[throughput.dtype == float64 ? 1 : 0];
    if (!known.is_measured()) {
      known = Curve(throughput.timings);
    }
  }
}

float CostTable::seconds(const Work& work, std::int64_t elements) const {
  const float own = curve(work.family, work.is_wide).seconds(work.amount);
  const Curve& pass = curve(Family::reduction, work.is_wide);
  const bool may_be_thin = work.family == Family::matmul && pass.is_measured();
  return may_be_thin ? std::max(own, pass.seconds(elements)) : own;
}

std::int64_t CostTable::fewest_elements_to_beat(const CostTable& other, Family last) const {
  double fewest = 1e18;
  for (int number = 0; number <= static_cast<int>(last); ++number) {
    const auto family = static_cast<Family>(number);
    for (const bool is_wide : {false, true}) {
      // Complex numbers make up to four times the work, which is at most elements^1.5.
      const double work = last_defeat(curve(family, is_wide), other.curve(family, is_wide));
      const double elements = family < Family::sort ? work / 2 : std::pow(work / 4, 2.0 / 3);
      fewest = other.curve(family, is_wide).is_measured() ? std::min(fewest, elements) : fewest;
    }
  }
  return static_cast<std::int64_t>(fewest);
}

}  // namespace tenon::core
