/* A C program of version 1.0. Usage: program CONFIG_FILE SCRATCH_FILE. It prints a JSON object. */
#include <stdio.h>
#include <stdlib.h>
#include <tenon/tenon.h>

static void check(tenon_status status) {
  if (status != TENON_OK) {
    fprintf(stderr, "%s\n", tenon_last_error());
    exit(1);
  }
}

/* Prints "name": [backend, elements], and releases x. */
static void show(const char* name, tenon_tensor* x) {
  const char* backend = NULL;
  tenon_list shape;
  int64_t count = 1;
  double values[16];
  check(tenon_describe(x, NULL, &shape, NULL));
  for (int64_t axis = 0; axis < shape.count; ++axis) {
    count *= shape.values[axis];
  }
  check(tenon_copy_to(x, values, count, TENON_FLOAT64));
  check(tenon_backend_type(x, &backend));
  printf("\"%s\": [\"%s\"", name, backend);
  for (int64_t i = 0; i < count; ++i) {
    printf(", %.17g", values[i]);
  }
  printf("],\n");
  tenon_release(x);
}

static void note(void* context, int32_t level, const char* message) {
  fprintf((FILE*)context, "%d %s\n", (int)level, message);
}

int main(int count, char** arguments) {
  if (count != 3) {
    return 2;
  }
  const tenon_runtime_options options = {.struct_size = sizeof options,
                                         .config_file = arguments[1],
                                         .log = note,
                                         .log_context = stderr};
  const double values[] = {4, 1, 9, 16, 0, 25};
  const uint64_t seed = 2026;
  tenon_runtime* runtime = NULL;
  tenon_tensor* x = NULL;
  tenon_tensor* y = NULL;
  tenon_tensor* z = NULL;
  tenon_stream generator;
  tenon_archive* archive = NULL;
  const char* stats = NULL;

  check(tenon_runtime_create(&options, &runtime));
  check(tenon_from_memory(runtime, values, 6, TENON_FLOAT64, TENON_LIST(2, 3), &x));
  printf("{");
  check(tenon_sqrt(x, &y));
  check(tenon_add(x, y, &z));
  tenon_release(y);
  show("elementwise", z);
  check(tenon_transpose(x, TENON_NO_LIST, &y));
  check(tenon_matmul(x, y, &z));
  tenon_release(y);
  show("matmul", z);
  check(tenon_cumsum(x, 1, TENON_DEFAULT_DTYPE, &z));
  show("cumsum", z);
  check(tenon_cumprod(x, 0, TENON_DEFAULT_DTYPE, &z));
  show("cumprod", z);
  check(tenon_invoke("shifted", TENON_TENSORS(x), (const double[]){2}, 1, &z));
  show("named", z);
  check(tenon_rfft(x, TENON_NONE, -1, TENON_NORM_ORTHO, &z));
  show("rfft", z);
  check(tenon_rng(&seed, &generator));
  check(tenon_rand(runtime, &generator, TENON_LIST(4), TENON_FLOAT64, &z));
  show("rand", z);
  check(tenon_save_safetensors(arguments[2], (const char* const[]){"x", NULL}, TENON_TENSORS(x),
                               NULL));
  check(tenon_archive_open(arguments[2], 1, &archive));
  check(tenon_archive_load(runtime, archive, "x", &z));
  tenon_archive_release(archive);
  show("loaded", z);
  printf("\"mismatch\": %d,\n", (int)tenon_matmul(x, x, &z));
  check(tenon_runtime_stats(runtime, &stats));
  printf("\"stats\": %s}\n", stats);
  tenon_release(x);
  tenon_runtime_release(runtime);
  return 0;
}
