#include "routing/thresholds.hpp"

namespace tenon::core {
namespace {

/// What would move, for one device.
struct Traffic {
  std::int64_t bytes_in = 0;   ///< If it ran the call.
  std::int64_t bytes_out = 0;  ///< If the host did.
  std::int64_t elements_out = 0;
  bool is_elsewhere = false;  ///< An operand that is not small is only on another device.
  bool came_back = false;     ///< One is resting on the host after a trip that did not pay.
};

Traffic traffic_of(const Call& call, const Device& device, std::int64_t small) {
  Traffic traffic;
  for_each_cargo(call, [&](const Cargo& cargo) {
    if (cargo.holder == &device) {
      traffic.bytes_out += cargo.is_on_host ? 0 : cargo.bytes;
      traffic.elements_out += cargo.is_on_host ? 0 : cargo.bytes / cargo.itemsize;
      return;
    }
    traffic.bytes_in += cargo.bytes;
    if (cargo.bytes != 0 && cargo.bytes / cargo.itemsize >= small) {
      traffic.is_elsewhere = traffic.is_elsewhere || !cargo.is_on_host;
      traffic.came_back = traffic.came_back || cargo.storage.history.is_resting();
    }
  });
  return traffic;
}

}  // namespace

Verdict weigh_operands(const Config& config, const Call& call, std::int64_t elements,
                       const Device& device) {
  const std::int64_t small = config.small_tensor_threshold;
  const Traffic traffic = traffic_of(call, device, small);
  // What leaves a device counts twice: whatever put it there will soon want it back.
  if (traffic.bytes_out != 0 && 2 * traffic.bytes_out >= traffic.bytes_in &&
      std::max(elements, traffic.elements_out) >= small) {
    return Verdict::holds_operands;
  }
  if (elements < small) {
    return Verdict::small;
  }
  if (traffic.is_elsewhere) {
    return Verdict::on_another_device;
  }
  if (elements < config.large_tensor_threshold) {
    return Verdict::not_worth_moving;
  }
  return traffic.came_back ? Verdict::came_back : Verdict::large;
}

}  // namespace tenon::core
