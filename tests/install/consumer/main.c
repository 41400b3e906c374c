/* The same program in C, without the sine. It prints "cpu-tbb 16777216". */
#include <stdio.h>
#include <tenon/tenon.h>

int main(void) {
  const tenon_runtime_options options = {
      .struct_size = sizeof options,
      .config_text = "backend: cpu-tbb\nrouting: {on_fallback: error}"};
  tenon_runtime* runtime = NULL;
  tenon_tensor* ones = NULL;
  tenon_tensor* product = NULL;
  tenon_tensor* total = NULL;
  const char* backend = NULL;
  double value = 0;
  if (tenon_runtime_create(&options, &runtime) ||
      tenon_ones(runtime, TENON_LIST(256, 256), TENON_FLOAT64, &ones) ||
      tenon_matmul(ones, ones, &product) ||
      tenon_sum(product, TENON_NO_LIST, 0, TENON_DEFAULT_DTYPE, &total) ||
      tenon_copy_to(total, &value, 1, TENON_FLOAT64) || tenon_backend_type(total, &backend)) {
    puts(tenon_last_error());
    return 1;
  }
  printf("%s %.0f\n", backend, value);
  tenon_release(total);
  tenon_release(product);
  tenon_release(ones);
  tenon_runtime_release(runtime);
  return 0;
}
