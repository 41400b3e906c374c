/* A plugin with an op of its own: scaled_outer(a, b, factor), for float64 vectors. */
#include <tenon/plugin.h>

static tenon_status shape(const tenon_call* call, tenon_result_type* result, tenon_error* error) {
  if (call->inputs[0]->rank != 1 || call->inputs[1]->rank != 1 ||
      call->params.named->attribute_count != 1) {
    return tenon_fail(error, TENON_FAILED, "expected two vectors and a factor");
  }
  result->rank = 2;
  result->shape[1] = call->inputs[1]->shape[0];
  return TENON_OK;
}

static tenon_status outer(void* device, const tenon_call* call, tenon_error* error) {
  const double* a = tenon_view_data(call->inputs[0]);
  const double* b = tenon_view_data(call->inputs[1]);
  double* y = tenon_view_data(call->outputs[0]);
  const int64_t columns = call->outputs[0]->shape[1];
  (void)device;
  (void)error;
  for (int64_t i = 0; i < tenon_view_numel(call->outputs[0]); ++i) {
    y[i] = call->params.named->attributes[0] * a[i / columns] * b[i % columns];
  }
  return TENON_OK;
}

const tenon_plugin* tenon_plugin_init(uint32_t host_abi_version) {
  static const tenon_named_op op = {sizeof op, "scaled_outer", 2, shape};
  static const tenon_named_op* const ops[] = {&op, NULL};
  static const tenon_plugin table = {.struct_size = sizeof table,
                                     .abi_version = TENON_ABI_VERSION,
                                     .backend_name = "named",
                                     .named_ops = ops,
                                     .named = outer};
  (void)host_abi_version;
  return &table;
}
