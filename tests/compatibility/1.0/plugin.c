/* A plugin of version 1.0. Its device has memory of its own, so that no call avoids the ABI. */
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <tenon/plugin.h>

enum { most_instructions = 16 };

typedef struct Device {
  double offset; /* Its one param, which `shifted` adds. */
  uint64_t bytes_in_use;
  uint64_t dispatches;
} Device;

/* A buffer is a handle, and no address. */
typedef struct Buffer {
  char* bytes;
} Buffer;

static double* elements(const tenon_view* view) {
  return (double*)(((Buffer*)view->buffer)->bytes + view->byte_offset);
}

static void count(void* device) {
  __atomic_add_fetch(&((Device*)device)->dispatches, 1, __ATOMIC_RELAXED);
}

static tenon_status open_device(const tenon_open_args* args, void** device, tenon_error* error) {
  const char* offset = args->param(args->host, "offset");
  Device* opened = calloc(1, sizeof *opened);
  if (opened == NULL) {
    return tenon_fail(error, TENON_OUT_OF_MEMORY, "no room for a device");
  }
  opened->offset = offset != NULL ? strtod(offset, NULL) : 0;
  args->log(args->host, TENON_LOG_INFO, "the old device is open");
  *device = opened;
  return TENON_OK;
}

static const char* capabilities(void* device) {
  (void)device;
  return "{\"dtypes\": [\"float64\"], \"map\": {\"ops\": [\"add\", \"multiply\", \"sqrt\"],"
         " \"max_instructions\": 16}}";
}

static tenon_status supports(void* device, const tenon_call* call, tenon_error* error) {
  (void)device;
  if (call->slot == TENON_SLOT_SCAN && call->params.axis->reduction != TENON_REDUCE_SUM) {
    return tenon_fail(error, TENON_DECLINED, "only sums");
  }
  return TENON_OK;
}

static tenon_status empty(void* device, uint64_t bytes, void** buffer, tenon_error* error) {
  Buffer* made = malloc(sizeof *made + 8 + bytes);
  if (made == NULL) {
    return tenon_fail(error, TENON_OUT_OF_MEMORY, "no room for a buffer");
  }
  made->bytes = (char*)(made + 1) + 8;
  __atomic_add_fetch(&((Device*)device)->bytes_in_use, bytes, __ATOMIC_RELAXED);
  *buffer = made;
  return TENON_OK;
}

static void release(void* device, void* buffer, uint64_t bytes) {
  __atomic_sub_fetch(&((Device*)device)->bytes_in_use, bytes, __ATOMIC_RELAXED);
  free(buffer);
}

static tenon_status array(void* device, void* buffer, uint64_t byte_offset, const void* source,
                          uint64_t bytes, tenon_error* error) {
  (void)device;
  (void)error;
  memcpy(((Buffer*)buffer)->bytes + byte_offset, source, bytes);
  return TENON_OK;
}

static tenon_status to_host(void* device, void* target, void* buffer, uint64_t byte_offset,
                            uint64_t bytes, tenon_error* error) {
  (void)device;
  (void)error;
  memcpy(target, ((Buffer*)buffer)->bytes + byte_offset, bytes);
  return TENON_OK;
}

static void usage(void* device, tenon_usage* found) {
  found->bytes_in_use = __atomic_load_n(&((Device*)device)->bytes_in_use, __ATOMIC_RELAXED);
  found->dispatches = __atomic_load_n(&((Device*)device)->dispatches, __ATOMIC_RELAXED);
}

static tenon_status map(void* device, const tenon_call* call, tenon_error* error) {
  const tenon_map_params* program = call->params.map;
  double values[most_instructions];
  for (int64_t i = 0; i < tenon_view_numel(call->outputs[0]); ++i) {
    for (int32_t n = 0; n < program->instruction_count; ++n) {
      const uint16_t* args = program->instructions[n].args;
      switch (program->instructions[n].op) {
        case TENON_OP_INPUT:
          values[n] = elements(call->inputs[args[0]])[i];
          break;
        case TENON_OP_SCALAR:
          memcpy(&values[n], program->scalars[args[0]].bytes, sizeof(double));
          break;
        case TENON_OP_ADD:
          values[n] = values[args[0]] + values[args[1]];
          break;
        case TENON_OP_MULTIPLY:
          values[n] = values[args[0]] * values[args[1]];
          break;
        case TENON_OP_SQRT:
          values[n] = sqrt(values[args[0]]);
          break;
        default:
          return tenon_fail(error, TENON_FAILED, "got an op that it did not declare");
      }
    }
    elements(call->outputs[0])[i] = values[program->results[0]];
  }
  count(device);
  return TENON_OK;
}

static tenon_status scan(void* device, const tenon_call* call, tenon_error* error) {
  const tenon_view* x = call->inputs[0];
  const int32_t axis = call->params.axis->axis;
  int64_t step = 1;
  double* y = elements(call->outputs[0]);
  (void)error;
  for (int32_t later = axis + 1; later < x->rank; ++later) {
    step *= x->shape[later];
  }
  for (int64_t i = 0; i < tenon_view_numel(x); ++i) {
    y[i] = i / step % x->shape[axis] == 0 ? elements(x)[i] : y[i - step] + elements(x)[i];
  }
  count(device);
  return TENON_OK;
}

static tenon_status matmul(void* device, const tenon_call* call, tenon_error* error) {
  const tenon_view* left = call->inputs[0];
  const tenon_view* out = call->outputs[0];
  const int64_t m = out->shape[out->rank - 2];
  const int64_t n = out->shape[out->rank - 1];
  const int64_t k = left->shape[left->rank - 1];
  (void)error;
  for (int64_t i = 0; i < tenon_view_numel(out); ++i) {
    const double* row = elements(left) + (i / n * k);
    const double* column = elements(call->inputs[1]) + (i / (m * n) * k * n) + (i % n);
    double total = 0;
    for (int64_t j = 0; j < k; ++j) {
      total += row[j] * column[j * n];
    }
    elements(out)[i] = total;
  }
  count(device);
  return TENON_OK;
}

/* shifted(x, factor) is x * factor + offset. */
static tenon_status named(void* device, const tenon_call* call, tenon_error* error) {
  if (call->params.named->attribute_count != 1) {
    return tenon_fail(error, TENON_DECLINED, "expected a factor");
  }
  for (int64_t i = 0; i < tenon_view_numel(call->inputs[0]); ++i) {
    const double scaled = elements(call->inputs[0])[i] * call->params.named->attributes[0];
    elements(call->outputs[0])[i] = scaled + ((Device*)device)->offset;
  }
  count(device);
  return TENON_OK;
}

const tenon_plugin* tenon_plugin_init(uint32_t host_abi_version) {
  static const char* const params[] = {"offset", NULL};
  static const tenon_named_op shifted = {sizeof shifted, "shifted", 1, NULL};
  static const tenon_named_op* const ops[] = {&shifted, NULL};
  static const tenon_plugin table = {
      .struct_size = sizeof(tenon_plugin),
      .abi_version = TENON_ABI_VERSION,
      .backend_name = "old",
      .description = "built against version 1.0",
      .param_names = params,
      .named_ops = ops,
      .device_kind = TENON_DEVICE_ACCELERATOR,
      .memory = TENON_MEMORY_OWN,
      .open = open_device,
      .close = free,
      .capabilities = capabilities,
      .supports = supports,
      .empty = empty,
      .array = array,
      .to_host = to_host,
      .release = release,
      .usage = usage,
      .map = map,
      .scan = scan,
      .matmul = matmul,
      .named = named,
  };
  return host_abi_version >> 16U == TENON_ABI_MAJOR ? &table : NULL;
}
