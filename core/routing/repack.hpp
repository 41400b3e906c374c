// The views that one kernel gets in place of those that it cannot take, or that lie in a storage
// too large to be worth moving.
#pragma once

#include <list>

#include "routing/call.hpp"
#include "tensor/write.hpp"

namespace tenon::core {

class Repacker {
 public:
  Repacker(Device& device, const Call& call) : device_(device), call_(call) {}

  // Each is the view itself, or one that lives as long as this.
  const View& input(const View& view);
  const View& output_in_place();

  /// A dense view may have any stride on an axis of length 1; a plugin should not have to know.
  tenon_view shown(const View& view, void* buffer, std::uint64_t version);

  /// Copies what the kernel wrote to `stand_in` to the call's output.
  void unpack(const View& stand_in, Damage& damage);

 private:
  struct StandIn {
    View view;
    Storage::Hold hold;  ///< So that it is not evicted to make room for the next.
  };

  const View& keep(View view);
  const View& blank_like(const View& view);
  const View& packed(const View& view);

  Device& device_;
  const Call& call_;
  std::list<StandIn> stand_ins_;
  std::list<Shape> strides_;
};

}  // namespace tenon::core
