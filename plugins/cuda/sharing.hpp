// The slots by which memory and streams are shared with other devices and other libraries.
#pragma once

#include <tenon/plugin.h>

namespace tenon::cuda {

/// `asarray`, `to_device`, the events and the extension "native".
void add_sharing_slots(tenon_plugin& table);

}  // namespace tenon::cuda
