/* The least that a plugin can be: a name and one kernel, for dense float64. It is strict C99. */
#include <tenon/plugin.h>

static tenon_status magnitude(void* device, const tenon_call* call, tenon_error* error) {
  const double* x = tenon_view_data(call->inputs[0]);
  double* y = tenon_view_data(call->outputs[0]);
  const int64_t count = tenon_view_numel(call->outputs[0]);
  (void)device;
  if (count == 13) {
    return tenon_fail(error, TENON_DECLINED, "thirteen is unlucky");
  }
  for (int64_t i = 0; i < count; ++i) {
    y[i] = x[i] <= 0 ? 0 - x[i] : x[i];
  }
  return TENON_OK;
}

const tenon_plugin* tenon_plugin_init(uint32_t host_abi_version) {
  static const tenon_plugin table = {.struct_size = sizeof(tenon_plugin),
                                     .abi_version = TENON_ABI_VERSION,
                                     .backend_name = "tiny",
                                     .abs = magnitude};
  (void)host_abi_version;
  return &table;
}
