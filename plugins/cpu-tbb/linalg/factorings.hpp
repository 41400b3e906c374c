// The slots that go to LAPACK at every size, as plugin.h specifies them.
#pragma once

#include <tenon/plugin.h>

#include "device/device.hpp"

namespace tenon::cpu {

void lu(Device& device, const tenon_call& call);
void qr(Device& device, const tenon_call& call);
void eigh(Device& device, const tenon_call& call);
void eig(Device& device, const tenon_call& call);
void svd(Device& device, const tenon_call& call);

}  // namespace tenon::cpu
