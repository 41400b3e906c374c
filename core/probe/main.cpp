// tenon-probe FILE: loads a plugin, so that a crash, exit or hang costs this process and not the
// host. The host starts it and reads the verdict from a pipe.
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <string>

#include "platform/process.hpp"
#include "plugins/table.hpp"
#include "plugins/verdict.hpp"

namespace {

/// `auto` opens every plugin on host memory for the smallest call, so that is on trial too. A
/// device with its own memory may start a driver, and is left alone. A refusal is for the host to
/// report.
void try_opening(const tenon_plugin& table) {
  if (table.memory != TENON_MEMORY_HOST) {
    return;
  }
  const tenon_open_args args{.struct_size = sizeof args,
                             .threads = 1,
                             .param = [](void*, const char*) -> const char* { return nullptr; },
                             .log = [](void*, std::int32_t, const char*) {},
                             .trace = [](void*, const char*, const char*, std::int64_t) {}};
  tenon_error error{sizeof error};
  std::int32_t count = 1;
  void* device = nullptr;
  if ((table.device_count != nullptr && table.device_count(&count, &error) != TENON_OK) ||
      count < 1 || (table.open != nullptr && table.open(&args, &device, &error) != TENON_OK)) {
    return;
  }
  for (const auto text_of : {table.device, table.capabilities}) {
    const volatile char* text = text_of != nullptr ? text_of(device) : nullptr;
    while (text != nullptr && *text != '\0') {
      ++text;
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  namespace verdict = tenon::core::verdict;
  using tenon::platform::report_to_parent;
  if (argc != 2) {
    std::fputs("tenon-probe is started by the Tenon library. Try `tenon info`.\n", stderr);
    return 2;
  }
  tenon::platform::become_helper();
  report_to_parent(verdict::started);
  try {
    try_opening(tenon::core::load_table(tenon::platform::arguments(argc, argv).at(1)));
    report_to_parent(verdict::passed);
  } catch (const std::exception& error) {
    report_to_parent(std::string(verdict::failed) + error.what());
  }
  std::_Exit(0);  // The plugin's exit handlers are not on trial.
}
