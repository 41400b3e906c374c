#include "convolve/tiling.hpp"

#include <algorithm>
#include <numeric>

#include "linalg/matrix.hpp"

namespace tenon::cpu::convolution {
namespace {

/// The packed signal shares the L2 cache with the response and the filters.
constexpr int64_t packed_bytes = int64_t{192} << 10;

int64_t odd_lines(int64_t size, int64_t line) { return (divide_up(size, line) | 1) * line; }

/// Cuts things of `unit` places each into runs of at most `most` places that fill strips well.
Cut cheapest_cut(int64_t size, int64_t unit, int64_t most, int64_t strip) {
  const auto cost = [&](int64_t each) {
    const int64_t overhead = divide_up(size, each) * strip / 2;
    return (size / each * round_up(each * unit, strip)) + round_up(size % each * unit, strip) +
           overhead;
  };
  const int64_t longest = std::clamp<int64_t>(most / unit, 1, size);
  int64_t best = even_cut(size, longest).each;
  for (int64_t each = longest; each > std::max(longest / 2, longest - strip); --each) {
    best = cost(each) < cost(best) ? each : best;
  }
  return {size, best};
}

/// With the contiguous axis last, which is the first if the signal has no other.
Transfer arranged(Transfer transfer) {
  if (transfer.extents[1].target_step == 1) {
    std::swap(transfer.extents[1], transfer.extents[2]);
  }
  return transfer;
}

}  // namespace

Cut even_cut(int64_t size, int64_t most) {
  return {size, divide_up(size, divide_up(size, std::max<int64_t>(most, 1)))};
}

Box::Box(const Problem& problem, Range samples, const std::array<Range, 3>& places, int64_t line)
    : problem_(problem),
      samples_(samples),
      places_(places),
      slice_(samples.count * places[1].count * places[2].count) {
  const Axis& first = problem.axes[0];
  const int64_t common = std::gcd(first.stride, first.dilation);
  shift_ = first.dilation / common;
  // Rows that would not overlap have nothing to share.
  period_ = shift_ > places[0].count ? first.taps : std::min(first.stride / common, first.taps);
  plane_size_ = odd_lines(signal_extent(0, 0).count * slice_, line);
}

void Box::list_terms(int64_t channels, Term* terms) const {
  const auto& [first, second, third] = problem_.axes;
  Term* next = terms;
  for (int64_t i = 0; i < first.taps; ++i) {
    int64_t row =
        (i % period_ * second.taps * third.taps * plane_size_) + (i / period_ * shift_ * slice_);
    for (int64_t j = 0; j < second.taps; ++j) {
      for (int64_t k = 0; k < third.taps; ++k, row += plane_size_) {
        *next++ = {row, (i * first.step.w) + (j * second.step.w) + (k * third.step.w)};
      }
    }
  }
  const Term step{channel_size(), problem_.channel_step.w};
  for (const Term* end = terms + (channels * problem_.taps()); next != end; ++next, ++terms) {
    *next = {terms->row + step.row, terms->weight + step.weight};
  }
}

int64_t Box::tap_of(int64_t plane, int axis) const {
  for (int later = 2; later > axis; --later) {
    plane /= problem_.axes[later].taps;
  }
  return plane % problem_.axes[axis].taps;
}

int64_t Box::packed_step(int axis) const {
  return std::array<int64_t, 3>{slice_, places_[2].count, 1}[axis];
}

int64_t Box::first_position(int axis, int64_t tap) const {
  const Axis& along = problem_.axes[axis];
  return (places_[axis].start * along.stride) + (tap * along.dilation) - along.padding;
}

Extent Box::signal_extent(int axis, int64_t tap) const {
  const Axis& along = problem_.axes[axis];
  const int64_t count =
      places_[axis].count + (axis == 0 ? (along.taps - 1 - tap) / period_ * shift_ : 0);
  const auto before = [&, start = first_position(axis, tap)](int64_t position) {
    return std::min(divide_up(std::max<int64_t>(position - start, 0), along.stride), count);
  };
  return {count, along.stride * along.step.x, packed_step(axis), before(0), before(along.length)};
}

Extent Box::response_extent(int axis) const {
  return {places_[axis].count, problem_.axes[axis].step.y, packed_step(axis)};
}

Transfer Box::signal_transfer(int64_t plane, int64_t channels) const {
  int64_t source = 0;
  for (int axis = 0; axis < 3; ++axis) {
    source += first_position(axis, tap_of(plane, axis)) * problem_.axes[axis].step.x;
  }
  return arranged({source,
                   plane * plane_size_,
                   {Extent{channels, problem_.channel_step.x, channel_size()},
                    signal_extent(0, tap_of(plane, 0)), signal_extent(2, tap_of(plane, 2))}});
}

Transfer Box::response_transfer(int64_t filters, int64_t pitch) const {
  int64_t source = 0;
  for (int axis = 0; axis < 3; ++axis) {
    source += places_[axis].start * problem_.axes[axis].step.y;
  }
  return arranged(
      {source,
       0,
       {Extent{filters, problem_.filter_step.y, pitch}, response_extent(0), response_extent(2)}});
}

Tiling::Tiling(const Problem& problem, int64_t itemsize, int64_t most)
    : problem_(problem), line_(64 / itemsize) {
  const int64_t strip = strip_bytes / itemsize;
  // Several positions of the first axis, so that its taps have something to share.
  const int64_t widest = most / std::min<int64_t>(problem.axes[0].places, 4);
  places_[2] = even_cut(problem.axes[2].places, widest);
  places_[1] = even_cut(problem.axes[1].places, widest / places_[2].each);
  const int64_t slice = places_[1].each * places_[2].each;
  places_[0] = cheapest_cut(problem.axes[0].places, slice, most, strip);
  const int64_t sample = places_[0].each * slice;
  // Samples that alternate element by element would be slow to pack.
  samples_ = cheapest_cut(problem.samples, sample, slice == 1 && sample >= strip ? 1 : most, strip);

  const Box largest = box(0);
  pitch_ = odd_lines(round_up(largest.length(), strip), line_);
  channels_ = even_cut(problem.channels, packed_bytes / itemsize / largest.channel_size());
  // The last box along the first axis may share less between its taps.
  const Box last = box((places_[0].count() - 1) * places_[1].count() * places_[2].count());
  packed_size_ = (channels_.each * std::max(largest.channel_size(), last.channel_size())) + strip;
}

int64_t Tiling::count() const {
  return samples_.count() * places_[0].count() * places_[1].count() * places_[2].count();
}

Box Tiling::box(int64_t which) const {
  std::array<Range, 3> places{};
  for (int axis = 2; axis >= 0; --axis) {
    places[axis] = places_[axis][which % places_[axis].count()];
    which /= places_[axis].count();
  }
  return {problem_, samples_[which], places, line_};
}

}  // namespace tenon::cpu::convolution
