// Cutting a convolution into boxes of places, and packing the signal that a box sees.
//
// A box's places form one row, ordered by first axis, sample, second axis and third axis. Each
// channel and tap then has a row of the signal that matches it element by element. Taps that differ
// only along the first axis find theirs in one plane, at different starts. So a 3 x 3 filter needs
// three copies of the signal and a long 1-D filter needs one. Everything depends on shapes alone.
#pragma once

#include <algorithm>
#include <array>

#include "convolve/kernels.hpp"
#include "convolve/problem.hpp"

namespace tenon::cpu::convolution {

struct Range {
  int64_t start;
  int64_t count;
};

/// `size` things in runs of `each`, of which the last may be shorter.
struct Cut {
  int64_t size = 1;
  int64_t each = 1;

  [[nodiscard]] int64_t count() const { return (size + each - 1) / each; }
  Range operator[](int64_t which) const {
    return {which * each, std::min(each, size - (which * each))};
  }
};

/// Into as few runs of at most `most` as can be, and about equal ones.
Cut even_cut(int64_t size, int64_t most);

class Box {
 public:
  /// `places` are along the three axes, and `line` is the elements in a cache line.
  Box(const Problem& problem, Range samples, const std::array<Range, 3>& places, int64_t line);

  [[nodiscard]] int64_t length() const { return places_[0].count * slice_; }
  /// The packed elements of one channel.
  [[nodiscard]] int64_t channel_size() const { return plane_count() * plane_size_; }

  /// Those of the first `channels`, in the order of a dense filter.
  void list_terms(int64_t channels, Term* terms) const;

  /// The copies that pack `channels` of the signal.
  template <class Visit>
  void for_signal(int64_t channels, const Visit& visit) const {
    for (int64_t plane = 0; plane < plane_count(); ++plane) {
      Transfer transfer = signal_transfer(plane, channels);
      for_each_part(transfer, problem_.sample_step.x, signal_extent(1, tap_of(plane, 1)), visit);
    }
  }

  /// The copies from the response of some filters to rows that lie `pitch` apart.
  template <class Visit>
  void for_response(int64_t filters, int64_t pitch, const Visit& visit) const {
    for_each_part(response_transfer(filters, pitch), problem_.sample_step.y, response_extent(1),
                  visit);
  }

 private:
  [[nodiscard]] int64_t plane_count() const {
    return period_ * problem_.axes[1].taps * problem_.axes[2].taps;
  }
  /// The first tap along an axis that reads a plane.
  [[nodiscard]] int64_t tap_of(int64_t plane, int axis) const;
  [[nodiscard]] int64_t packed_step(int axis) const;
  [[nodiscard]] int64_t first_position(int axis, int64_t tap) const;
  [[nodiscard]] Extent signal_extent(int axis, int64_t tap) const;
  [[nodiscard]] Extent response_extent(int axis) const;
  [[nodiscard]] Transfer signal_transfer(int64_t plane, int64_t channels) const;
  [[nodiscard]] Transfer response_transfer(int64_t filters, int64_t pitch) const;

  /// A transfer spans the first and the third axis. This repeats it over the other two.
  template <class Visit>
  void for_each_part(const Transfer& first, int64_t sample_step, const Extent& second,
                     const Visit& visit) const {
    for (int64_t sample = 0; sample < samples_.count; ++sample) {
      for (int64_t place = 0; place < second.count; ++place) {
        Transfer part = first;
        part.source += ((samples_.start + sample) * sample_step) + (place * second.source_step);
        part.target += ((sample * second.count) + place) * second.target_step;
        if (place < second.first || place >= second.last) {
          part.extents[1].last = part.extents[1].first;
        }
        visit(part);
      }
    }
  }

  const Problem& problem_;
  Range samples_;
  std::array<Range, 3> places_;
  int64_t slice_;       ///< The places at one position of the first axis.
  int64_t period_;      ///< Taps that lie this far apart along the first axis share a plane,
  int64_t shift_;       ///< and start this many slices apart.
  int64_t plane_size_;  ///< An odd number of cache lines, so that planes spread over the cache.
};

class Tiling {
 public:
  /// Into boxes of at most `most` places.
  Tiling(const Problem& problem, int64_t itemsize, int64_t most);

  [[nodiscard]] int64_t count() const;
  [[nodiscard]] Box box(int64_t which) const;

  /// Between the packed responses of two filters.
  [[nodiscard]] int64_t pitch() const { return pitch_; }
  /// Channels that are packed together.
  [[nodiscard]] const Cut& channels() const { return channels_; }
  /// Room for those, in any box.
  [[nodiscard]] int64_t packed_size() const { return packed_size_; }

 private:
  const Problem& problem_;
  int64_t line_;
  Cut samples_;
  std::array<Cut, 3> places_;
  Cut channels_;
  int64_t pitch_;
  int64_t packed_size_;
};

}  // namespace tenon::cpu::convolution
