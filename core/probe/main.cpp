// tenon-probe FILE: loads a plugin, so that a crash, exit or hang costs this process and not the
// host. The host starts it and reads the verdict from a pipe.
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <string>

#include "platform/process.hpp"
#include "plugins/table.hpp"
#include "plugins/verdict.hpp"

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
    tenon::core::load_table(tenon::platform::arguments(argc, argv).at(1));
    report_to_parent(verdict::passed);
  } catch (const std::exception& error) {
    report_to_parent(std::string(verdict::failed) + error.what());
  }
  std::_Exit(0);  // The plugin's exit handlers are not on trial.
}
