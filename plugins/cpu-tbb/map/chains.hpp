// Finds the runs of arithmetic in a program, and spells each as the links of a chain.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "map/step.hpp"

namespace tenon::cpu::map {

/// A link, before it is known where its value lies.
struct PlannedLink {
  Action action;
  std::uint8_t value;
  bool is_real;  ///< The chain is complex, and the value is not.
};

/// Consecutive steps of one dtype.
struct Chain {
  const ChainKernel* kernel;
  std::size_t first_step;
  std::size_t end_step;
  std::size_t first_link;
  std::size_t end_link;
};

class Chains {
 public:
  /// A step may need a load before it, and a store after.
  static constexpr std::size_t max_links = 3 * std::size_t{max_values};

  /// A run of fewer than `shortest` steps is left to their own kernels.
  void find(Kernels& kernels, std::span<const Step> steps, std::size_t shortest);

  [[nodiscard]] std::span<const Chain> all() const { return {chains_.data(), chain_count_}; }
  [[nodiscard]] std::span<const PlannedLink> links(const Chain& chain) const {
    return {&links_[chain.first_link], chain.end_link - chain.first_link};
  }

 private:
  struct Uses;
  void spell(std::span<const Step> steps, const Uses& uses);

  std::array<Chain, max_values> chains_;
  std::array<PlannedLink, max_links> links_;
  std::size_t chain_count_ = 0;
  std::size_t link_count_ = 0;
};

}  // namespace tenon::cpu::map
