// Ctrl-C inside a long kernel.
#pragma once

namespace tenon::python {

/// For `Config::check_interrupt`: raises KeyboardInterrupt where Python is about to.
void check_interrupt();

void learn_signals();

}  // namespace tenon::python
