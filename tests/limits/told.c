/* A plugin whose capabilities are the file told.json in the working directory. */
#include <stdio.h>
#include <tenon/plugin.h>

static const char* capabilities(void* device) {
  static char text[2 << 20];
  FILE* file = fopen("told.json", "rb");
  (void)device;
  if (file != NULL) {
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
  }
  return text;
}

const tenon_plugin* tenon_plugin_init(uint32_t host_abi_version) {
  static const tenon_plugin table = {.struct_size = sizeof(tenon_plugin),
                                     .abi_version = TENON_ABI_VERSION,
                                     .backend_name = "told",
                                     .capabilities = capabilities};
  (void)host_abi_version;
  return &table;
}
