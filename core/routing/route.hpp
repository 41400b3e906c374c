// The devices that a call will try, in order.
#pragma once

#include <cstdint>
#include <string>

#include "routing/call.hpp"
#include "routing/request.hpp"
#include "support/small_vector.hpp"

namespace tenon::core {

/// What `auto` weighs.
struct Load {
  std::int64_t elements = 0;
  bool is_compute_bound = false;
  bool is_named_op = false;    ///< `reference` cannot stand in for it, so every plugin is tried.
  Device* resident = nullptr;  ///< A device that holds the only copy of an input.
};

Load load_of(const Call& call);

class Route {
 public:
  Route(const Request& request, const Load& load);

  [[nodiscard]] Host& host() const { return *host_; }
  [[nodiscard]] Device* named() const { return named_; }
  /// Holds `reference`. Some may be unavailable.
  [[nodiscard]] std::span<Device* const> chain() const { return {chain_.data(), chain_.size()}; }
  [[nodiscard]] Device& first_available() const;

  /// Whether running on `device` goes against what the user asked for.
  [[nodiscard]] bool is_fallback(const Device& device) const;
  /// The rule that puts `device` in the chain, in words.
  [[nodiscard]] std::string reason(const Device& device) const;

 private:
  void add(Device* device);
  void add_by_size(const Load& load);

  Host* host_;
  Device* named_;
  Rule rule_;
  Device* preferred_ = nullptr;  ///< Set if the call is large enough for it.
  SmallVector<Device*, 6> chain_;
};

}  // namespace tenon::core
