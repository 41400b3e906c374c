/* @NAME@, a backend for Tenon. It computes abs; every other op goes to another backend. */
#include <math.h>
#include <tenon/plugin.h>

/* The host sends only what is declared here. Without "strided", every view is dense. */
static const char* capabilities(void* device) {
  (void)device;
  return "{\"dtypes\": [\"float32\", \"float64\"]}";
}

/* A kernel. The host has checked the arguments and allocated the output. To pass a call on,
 * return tenon_fail(error, TENON_DECLINED, "why") before writing anything. */
static tenon_status magnitude(void* device, const tenon_call* call, tenon_error* error) {
  const int64_t count = tenon_view_numel(call->inputs[0]);
  (void)device;
  (void)error;
  if (call->inputs[0]->dtype == TENON_FLOAT32) {
    const float* x = tenon_view_data(call->inputs[0]);
    float* y = tenon_view_data(call->outputs[0]);
    for (int64_t i = 0; i < count; ++i) {
      y[i] = fabsf(x[i]);
    }
  } else {
    const double* x = tenon_view_data(call->inputs[0]);
    double* y = tenon_view_data(call->outputs[0]);
    for (int64_t i = 0; i < count; ++i) {
      y[i] = fabs(x[i]);
    }
  }
  return TENON_OK;
}

/* The one symbol that the host looks for. plugin.h describes each slot of the table. */
const tenon_plugin* tenon_plugin_init(uint32_t host_abi_version) {
  static const tenon_plugin table = {
      .struct_size = sizeof(tenon_plugin),
      .abi_version = TENON_ABI_VERSION,
      .backend_name = "@NAME@",
      .description = "abs, in plain C",
      .capabilities = capabilities,
      .abs = magnitude,
  };
  (void)host_abi_version;
  return &table;
}
