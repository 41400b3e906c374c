/* Embedding from C: a runtime, an op of the program's own, and an error. */
#include <stdio.h>
#include <stdlib.h>
#include <tenon/tenon.h>

/* moving_mean(x, width): the mean of each run of `width` neighbours in a float64 vector. */
static tenon_status moving_mean_shape(const tenon_call* call, tenon_result_type* result,
                                      tenon_error* error) {
  const tenon_named_params* params = call->params.named;
  const double width = params->attribute_count == 1 ? params->attributes[0] : 0;
  if (result->rank != 1 || !(width >= 1 && width <= (double)result->shape[0])) {
    return tenon_fail(error, TENON_FAILED, "expected a vector, and a width that fits in it");
  }
  result->shape[0] -= (int64_t)width - 1;
  return TENON_OK;
}

static tenon_status moving_mean(void* device, const tenon_call* call, tenon_error* error) {
  const double* x = tenon_view_data(call->inputs[0]);
  double* y = tenon_view_data(call->outputs[0]);
  const int64_t width = (int64_t)call->params.named->attributes[0];
  (void)device;
  (void)error;
  for (int64_t i = 0; i < call->outputs[0]->shape[0]; ++i) {
    double total = 0;
    for (int64_t j = 0; j < width; ++j) {
      total += x[i + j];
    }
    y[i] = total / (double)width;
  }
  return TENON_OK;
}

static const tenon_named_op op = {sizeof op, "moving_mean", 1, moving_mean_shape};
static const tenon_named_op* const ops[] = {&op, NULL};
static const tenon_plugin table = {.struct_size = sizeof table,
                                   .abi_version = TENON_ABI_VERSION,
                                   .backend_name = "my-program",
                                   .named_ops = ops,
                                   .named = moving_mean};

static void check(tenon_status status) {
  if (status != TENON_OK) {
    fprintf(stderr, "%s\n", tenon_last_error());
    exit(1);
  }
}

static void show(const char* title, const tenon_tensor* x) {
  const char* text = NULL;
  check(tenon_to_string(x, &text));
  printf("%s: %s", title, text);
  check(tenon_backend_type(x, &text));
  printf(" by %s\n", text);
}

int main(void) {
  const tenon_plugin* const linked[] = {&table, NULL};
  const tenon_runtime_options options = {.struct_size = sizeof options, .plugins = linked};
  tenon_runtime* runtime = NULL;
  check(tenon_runtime_create(&options, &runtime));

  double samples[] = {0, 1, 2, 3, 4, 5};
  tenon_tensor* x = NULL;
  tenon_tensor* smooth = NULL;
  tenon_tensor* total = NULL;
  check(tenon_asarray(runtime, samples, TENON_FLOAT64, TENON_LIST(6), &x));
  check(tenon_invoke("moving_mean", TENON_TENSORS(x), (const double[]){4}, 1, &smooth));
  check(tenon_sum(smooth, TENON_NO_LIST, 0, TENON_DEFAULT_DTYPE, &total));
  show("window of 4", smooth);
  show("sum", total);

  tenon_tensor* none = NULL;
  if (tenon_invoke("moving_mean", TENON_TENSORS(x), (const double[]){9}, 1, &none) != TENON_OK) {
    printf("no window of 9: %s\n", tenon_last_error());
  }

  tenon_release(total);
  tenon_release(smooth);
  tenon_release(x);
  tenon_runtime_release(runtime);
  return 0;
}
