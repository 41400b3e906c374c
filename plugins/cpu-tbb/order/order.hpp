// The slots that find, move or accumulate elements along one axis.
#pragma once

#include "device/device.hpp"

namespace tenon::cpu {

void sort(Device& device, const tenon_call& call);
void scan(Device& device, const tenon_call& call);
void gather(Device& device, const tenon_call& call);
void scatter(Device& device, const tenon_call& call);
void search(Device& device, const tenon_call& call);
void repeat(Device& device, const tenon_call& call);
void interp(Device& device, const tenon_call& call);

}  // namespace tenon::cpu
