/* A plugin that does AT_LOAD when it is loaded, and AT_INIT when it is asked for its table. */
#include <stdio.h>
#include <stdlib.h>
#include <tenon/plugin.h>
#include <windows.h>

#ifndef AT_LOAD
#define AT_LOAD
#endif
#ifndef AT_INIT
#define AT_INIT
#endif

int helper(void);

void crash(void) { *(volatile int*)(uintptr_t)64 = 0; }

__attribute__((constructor)) static void at_load(void) { AT_LOAD; }

const tenon_plugin* tenon_plugin_init(uint32_t host_abi_version) {
  static const tenon_plugin table = {
      .struct_size = sizeof table, .abi_version = TENON_ABI_VERSION, .backend_name = "odd"};
  (void)host_abi_version;
  AT_INIT;
  return &table;
}
