/* Tenon's C API, for embedding the host. It is C99, and libtenon may be loaded with dlopen.
 *
 * Each function is the C++ one of the same name, whose header and docs/ops.md say what it does.
 *
 * Errors       A function returns TENON_OK or a status, and then `tenon_last_error` names the
 *              cause. The library never exits or aborts, and prints only through its log.
 * Results      A new handle comes back through the last argument, which is NULL after an error.
 *              Give each to its `release`. A tensor keeps its runtime alive.
 * Runtimes     A NULL runtime is the default one. Other calls run in their tensors' runtime, or in
 *              the default one if all their operands are plain numbers.
 * Threads      Any thread may call any function. A write that races with a read is the caller's
 *              fault, and so is releasing a handle that another thread is using.
 */
#ifndef TENON_H
#define TENON_H

/* NOLINTBEGIN(modernize-*,readability-identifier-naming,bugprone-macro-parentheses): this is C99.
 */

#include <tenon/export.h>
#include <tenon/plugin.h>
#include <tenon/version.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tenon_runtime tenon_runtime;
typedef struct tenon_tensor tenon_tensor;

/* Beside TENON_OUT_OF_MEMORY, TENON_DEVICE_LOST and TENON_FAILED (anything unforeseen). */
enum {
  TENON_SHAPE_ERROR = 16,
  TENON_DTYPE_ERROR = 17,
  TENON_INDEX_ERROR = 18,
  TENON_VALUE_ERROR = 19,
  TENON_LINALG_ERROR = 20,
  TENON_CONFIG_ERROR = 21,
  TENON_PLUGIN_ERROR = 22,
  TENON_IO_ERROR = 23,
  TENON_GRADIENT_ERROR = 24
};

/* For an optional argument that is left out: a length, bound, step or diagonal, and a dtype. As
 * the axis of `take`, `put`, `cumsum` or `cumprod`, TENON_NONE flattens the tensor. */
#define TENON_NONE INT64_MIN
#define TENON_DEFAULT_DTYPE (-1)

/* Of the library that is running, such as "1.0.0". */
TENON_API const char* tenon_version(void);

/* The message of this thread's last error. It lives until the next one. */
TENON_API const char* tenon_last_error(void);

/* ---- Runtimes ------------------------------------------------------------------------------- */

/* A stream of the caller's, for a device such as "cuda:0" to work on. It must outlive the runtime
 * and its tensors. CUDA's default stream is given as cudaStreamLegacy. */
typedef struct tenon_queue {
  const char* device;
  void* queue;
} tenon_queue;

/* Zero it, set `struct_size`, and then whatever you need. With neither a file nor a text, the
 * settings come from global.yaml and the environment, unless the runtime is sealed. */
typedef struct tenon_runtime_options {
  uint32_t struct_size;
  /* Nonzero: use only the plugins and settings given here; spawn, cache and print nothing. */
  int32_t sealed;
  const char* config_file;            /* The environment overrules it, so not for a sealed one. */
  const char* config_text;            /* YAML. The environment is not read. */
  const char* const* plugin_paths;    /* More plugin folders or files; ends with NULL. */
  const tenon_plugin* const* plugins; /* Tables linked into the program; ends with NULL. */
  /* Gets every message, from any thread, for as long as the runtime or a tensor of it lives. */
  void (*log)(void* context, int32_t level, const char* message);
  void* log_context;
  const tenon_queue* queues; /* Ends with a NULL device. */
} tenon_runtime_options;

/* `options` may be NULL. */
TENON_API tenon_status tenon_runtime_create(const tenon_runtime_options* options,
                                            tenon_runtime** result);
TENON_API void tenon_runtime_release(tenon_runtime* runtime);
TENON_API tenon_status tenon_runtime_rescan(const tenon_runtime* runtime);
TENON_API tenon_status tenon_runtime_synchronize(const tenon_runtime* runtime);
TENON_API tenon_status tenon_runtime_empty_cache(const tenon_runtime* runtime);
/* The stream that a device works on, such as a cudaStream_t. It lives as long as the runtime. */
TENON_API tenon_status tenon_runtime_queue(const tenon_runtime* runtime, const char* device,
                                           void** queue);

/* Strings that come back live until this thread next asks for one. */

/* The plugins and their devices, as `tenon info --json` lists them. */
TENON_API tenon_status tenon_runtime_info(const tenon_runtime* runtime, const char** json);
/* {"backends": {NAME: {"calls", "fallbacks", ...}}, "fallbacks": [{"op", "backend", "reason",
 * "count"}]} */
TENON_API tenon_status tenon_runtime_stats(const tenon_runtime* runtime, const char** json);

/* ---- Tensors -------------------------------------------------------------------------------- */

/* A shape or a list of axes. Where axes have a default, NULL `values` ask for it. */
typedef struct tenon_list {
  const int64_t* values;
  int64_t count;
} tenon_list;

/* `TENON_LIST(2, 3)`, in C. */
#define TENON_LIST(...)                         \
  ((tenon_list){(const int64_t[]){__VA_ARGS__}, \
                sizeof((const int64_t[]){__VA_ARGS__}) / sizeof(int64_t)})
/* The shape of a single number; the default axes. */
#define TENON_NO_LIST ((tenon_list){NULL, 0})

/* NULL is ignored. */
TENON_API void tenon_release(tenon_tensor* tensor);
/* Another handle to the same tensor. */
TENON_API tenon_status tenon_share(const tenon_tensor* x, tenon_tensor** result);

/* Plain numbers, for the arguments that take one. They are weak: 2.5 * x is float32 if x is. */
TENON_API tenon_status tenon_number_bool(int value, tenon_tensor** result);
TENON_API tenon_status tenon_number_int(int64_t value, tenon_tensor** result);
TENON_API tenon_status tenon_number_uint(uint64_t value, tenon_tensor** result);
TENON_API tenon_status tenon_number_float(double value, tenon_tensor** result);
TENON_API tenon_status tenon_number_complex(double real, double imag, tenon_tensor** result);

/* Any of the results may be NULL. The lists live as long as the handle; strides are in elements. */
TENON_API tenon_status tenon_describe(const tenon_tensor* x, tenon_dtype* dtype, tenon_list* shape,
                                      tenon_list* strides);
TENON_API tenon_status tenon_device(const tenon_tensor* x, const char** result);
TENON_API tenon_status tenon_backend_type(const tenon_tensor* x, const char** result);
TENON_API tenon_status tenon_to_string(const tenon_tensor* x, const char** result);
TENON_API tenon_status tenon_to_backend(const tenon_tensor* x, const char* name,
                                        tenon_tensor** result);
TENON_API tenon_status tenon_synchronize(const tenon_tensor* x);

/* Row-major copies in and out. `count` is the number of elements in the caller's memory. */
TENON_API tenon_status tenon_from_memory(const tenon_runtime* runtime, const void* data,
                                         int64_t count, tenon_dtype dtype, tenon_list shape,
                                         tenon_tensor** result);
TENON_API tenon_status tenon_copy_to(const tenon_tensor* x, void* target, int64_t count,
                                     tenon_dtype dtype);

/* The caller's row-major memory, without a copy. It must outlive the tensor and its views. */
TENON_API tenon_status tenon_asarray(const tenon_runtime* runtime, void* data, tenon_dtype dtype,
                                     tenon_list shape, tenon_tensor** result);

/* DLPack 1.x, without a copy; the struct is <dlpack/dlpack.h>'s. Importing takes over `source` only
 * if it succeeds. Device memory must be ready for the stream of `tenon_runtime_queue`. Exporting
 * first brings the value to the host. Until an export's deleter is called, work on that tensor is
 * not deferred. */
struct DLManagedTensorVersioned;
TENON_API tenon_status tenon_from_dlpack(const tenon_runtime* runtime,
                                         struct DLManagedTensorVersioned* source,
                                         tenon_tensor** result);
TENON_API tenon_status tenon_to_dlpack(const tenon_tensor* x,
                                       struct DLManagedTensorVersioned** result);

/* The same in order with a stream of the caller's, without blocking: Tenon's later work waits for
 * what is on `queue` so far, and `queue` waits for an export. That stays on the device which
 * `tenon_dlpack_device` gives, by DLPack's numbers. For host memory `queue` is ignored. */
TENON_API tenon_status tenon_from_dlpack_on(const tenon_runtime* runtime,
                                            struct DLManagedTensorVersioned* source, void* queue,
                                            tenon_tensor** result);
TENON_API tenon_status tenon_to_dlpack_on(const tenon_tensor* x, void* queue,
                                          struct DLManagedTensorVersioned** result);
TENON_API tenon_status tenon_dlpack_device(const tenon_tensor* x, int32_t* type, int32_t* index);

TENON_API tenon_status tenon_load(const tenon_runtime* runtime, const char* path,
                                  tenon_tensor** result);
TENON_API tenon_status tenon_save(const char* path, const tenon_tensor* x);

TENON_API tenon_status tenon_empty(const tenon_runtime* runtime, tenon_list shape,
                                   tenon_dtype dtype, tenon_tensor** result);
TENON_API tenon_status tenon_zeros(const tenon_runtime* runtime, tenon_list shape,
                                   tenon_dtype dtype, tenon_tensor** result);
TENON_API tenon_status tenon_ones(const tenon_runtime* runtime, tenon_list shape, tenon_dtype dtype,
                                  tenon_tensor** result);
TENON_API tenon_status tenon_full(const tenon_runtime* runtime, tenon_list shape,
                                  const tenon_tensor* number, tenon_dtype dtype,
                                  tenon_tensor** result);
/* With x's shape, runtime and backend, and by default its dtype. */
TENON_API tenon_status tenon_empty_like(const tenon_tensor* x, tenon_dtype dtype,
                                        tenon_tensor** result);
TENON_API tenon_status tenon_zeros_like(const tenon_tensor* x, tenon_dtype dtype,
                                        tenon_tensor** result);
TENON_API tenon_status tenon_ones_like(const tenon_tensor* x, tenon_dtype dtype,
                                       tenon_tensor** result);
TENON_API tenon_status tenon_full_like(const tenon_tensor* x, const tenon_tensor* number,
                                       tenon_dtype dtype, tenon_tensor** result);
TENON_API tenon_status tenon_eye(const tenon_runtime* runtime, int64_t rows, int64_t columns,
                                 int64_t k, tenon_dtype dtype, tenon_tensor** result);
/* The bounds and the step are plain numbers. */
TENON_API tenon_status tenon_arange(const tenon_runtime* runtime, const tenon_tensor* start,
                                    const tenon_tensor* stop, const tenon_tensor* step,
                                    tenon_dtype dtype, tenon_tensor** result);
TENON_API tenon_status tenon_linspace(const tenon_runtime* runtime, double start, double stop,
                                      int64_t count, int endpoint, tenon_dtype dtype,
                                      tenon_tensor** result);
TENON_API tenon_status tenon_copy(const tenon_tensor* x, tenon_tensor** result);
TENON_API tenon_status tenon_astype(const tenon_tensor* x, tenon_dtype dtype,
                                    tenon_tensor** result);

/* ---- Views ---------------------------------------------------------------------------------- */

/* `start:stop:step` along one axis; each may be TENON_NONE. */
TENON_API tenon_status tenon_slice(const tenon_tensor* x, int64_t axis, int64_t start, int64_t stop,
                                   int64_t step, tenon_tensor** result);
/* One position of an axis, which is dropped. Always a view, even of a single element. */
TENON_API tenon_status tenon_select(const tenon_tensor* x, int64_t axis, int64_t position,
                                    tenon_tensor** result);
TENON_API tenon_status tenon_reshape(const tenon_tensor* x, tenon_list shape,
                                     tenon_tensor** result);
TENON_API tenon_status tenon_broadcast_to(const tenon_tensor* x, tenon_list shape,
                                          tenon_tensor** result);
TENON_API tenon_status tenon_transpose(const tenon_tensor* x, tenon_list axes,
                                       tenon_tensor** result);
TENON_API tenon_status tenon_flip(const tenon_tensor* x, tenon_list axes, tenon_tensor** result);
TENON_API tenon_status tenon_squeeze(const tenon_tensor* x, tenon_list axes, tenon_tensor** result);
TENON_API tenon_status tenon_expand_dims(const tenon_tensor* x, tenon_list axes,
                                         tenon_tensor** result);
TENON_API tenon_status tenon_swapaxes(const tenon_tensor* x, int64_t first, int64_t second,
                                      tenon_tensor** result);
TENON_API tenon_status tenon_diagonal(const tenon_tensor* x, int64_t offset, int64_t first,
                                      int64_t second, tenon_tensor** result);
TENON_API tenon_status tenon_real(const tenon_tensor* x, tenon_tensor** result);
TENON_API tenon_status tenon_imag(const tenon_tensor* x, tenon_tensor** result);
TENON_API tenon_status tenon_assign(const tenon_tensor* target, const tenon_tensor* value);

/* ---- Elementwise: tenon_add(x, y, &sum), tenon_add_into(x, y, out), tenon_sqrt(x, &root) ----- */

#define TENON_C_DECLARE_1(name)                                                      \
  TENON_API tenon_status tenon_##name(const tenon_tensor* x, tenon_tensor** result); \
  TENON_API tenon_status tenon_##name##_into(const tenon_tensor* x, const tenon_tensor* out);
#define TENON_C_DECLARE_2(name)                                                            \
  TENON_API tenon_status tenon_##name(const tenon_tensor* x, const tenon_tensor* y,        \
                                      tenon_tensor** result);                              \
  TENON_API tenon_status tenon_##name##_into(const tenon_tensor* x, const tenon_tensor* y, \
                                             const tenon_tensor* out);
#define TENON_C_DECLARE_OP(constant, name, number, arity, ...) TENON_C_DECLARE_##arity(name)

/* Each row of the op table in plugin.h. */
TENON_ELEMENTWISE_OPS(TENON_C_DECLARE_OP)
TENON_C_DECLARE_1(positive)
TENON_C_DECLARE_1(square)
TENON_C_DECLARE_1(reciprocal)
TENON_C_DECLARE_1(logical_not)
TENON_C_DECLARE_2(logical_and)
TENON_C_DECLARE_2(logical_or)
TENON_C_DECLARE_2(logical_xor)
TENON_C_DECLARE_2(greater)
TENON_C_DECLARE_2(greater_equal)

TENON_API tenon_status tenon_where(const tenon_tensor* condition, const tenon_tensor* x,
                                   const tenon_tensor* y, tenon_tensor** result);
TENON_API tenon_status tenon_where_into(const tenon_tensor* condition, const tenon_tensor* x,
                                        const tenon_tensor* y, const tenon_tensor* out);
/* A bound may be NULL. */
TENON_API tenon_status tenon_clip_into(const tenon_tensor* x, const tenon_tensor* low,
                                       const tenon_tensor* high, const tenon_tensor* out);
TENON_API tenon_status tenon_clip(const tenon_tensor* x, const tenon_tensor* low,
                                  const tenon_tensor* high, tenon_tensor** result);

/* ---- Reductions ----------------------------------------------------------------------------- */

#define TENON_C_DECLARE_REDUCTION(name)                                                     \
  TENON_API tenon_status tenon_##name(const tenon_tensor* x, tenon_list axes, int keepdims, \
                                      tenon_tensor** result);
TENON_C_DECLARE_REDUCTION(min)
TENON_C_DECLARE_REDUCTION(max)
TENON_C_DECLARE_REDUCTION(argmin)
TENON_C_DECLARE_REDUCTION(argmax)
TENON_C_DECLARE_REDUCTION(any)
TENON_C_DECLARE_REDUCTION(all)
TENON_C_DECLARE_REDUCTION(mean)

TENON_API tenon_status tenon_sum(const tenon_tensor* x, tenon_list axes, int keepdims,
                                 tenon_dtype dtype, tenon_tensor** result);
TENON_API tenon_status tenon_prod(const tenon_tensor* x, tenon_list axes, int keepdims,
                                  tenon_dtype dtype, tenon_tensor** result);
TENON_API tenon_status tenon_var(const tenon_tensor* x, tenon_list axes, int keepdims,
                                 double correction, tenon_tensor** result);
TENON_API tenon_status tenon_std(const tenon_tensor* x, tenon_list axes, int keepdims,
                                 double correction, tenon_tensor** result);
TENON_API tenon_status tenon_cumsum(const tenon_tensor* x, int64_t axis, tenon_dtype dtype,
                                    tenon_tensor** result);
TENON_API tenon_status tenon_cumprod(const tenon_tensor* x, int64_t axis, tenon_dtype dtype,
                                     tenon_tensor** result);

/* ---- Joining, picking and ordering ---------------------------------------------------------- */

/* Several tensors. */
typedef struct tenon_tensors {
  tenon_tensor* const* items;
  int64_t count;
} tenon_tensors;

/* `TENON_TENSORS(a, b)`, in C. */
#define TENON_TENSORS(...)                               \
  ((tenon_tensors){(tenon_tensor* const[]){__VA_ARGS__}, \
                   sizeof((tenon_tensor* const[]){__VA_ARGS__}) / sizeof(tenon_tensor*)})

TENON_API tenon_status tenon_concatenate(tenon_tensors tensors, int64_t axis,
                                         tenon_tensor** result);
TENON_API tenon_status tenon_stack(tenon_tensors tensors, int64_t axis, tenon_tensor** result);
TENON_API tenon_status tenon_take(const tenon_tensor* x, const tenon_tensor* indices, int64_t axis,
                                  tenon_tensor** result);
TENON_API tenon_status tenon_take_along_axis(const tenon_tensor* x, const tenon_tensor* indices,
                                             int64_t axis, tenon_tensor** result);
TENON_API tenon_status tenon_put(const tenon_tensor* x, const tenon_tensor* indices,
                                 const tenon_tensor* values, int64_t axis, int accumulate);
TENON_API tenon_status tenon_sort(const tenon_tensor* x, int64_t axis, int descending,
                                  tenon_tensor** result);
TENON_API tenon_status tenon_argsort(const tenon_tensor* x, int64_t axis, int descending,
                                     tenon_tensor** result);

/* ---- Linear algebra ------------------------------------------------------------------------- */

TENON_C_DECLARE_2(matmul)
TENON_API tenon_status tenon_einsum(const char* subscripts, tenon_tensors operands,
                                    tenon_tensor** result);
TENON_API tenon_status tenon_cholesky(const tenon_tensor* a, int upper, tenon_tensor** result);
TENON_API tenon_status tenon_solve(const tenon_tensor* a, const tenon_tensor* b,
                                   tenon_tensor** result);
TENON_API tenon_status tenon_inv(const tenon_tensor* a, tenon_tensor** result);
TENON_API tenon_status tenon_det(const tenon_tensor* a, tenon_tensor** result);

/* ---- Fourier transforms: tenon_fft, tenon_fft_into, tenon_fftn, and so on -------------------- */

enum { TENON_NORM_BACKWARD = 0, TENON_NORM_ORTHO = 1, TENON_NORM_FORWARD = 2 };

/* `n` may be TENON_NONE, and `shape` and `axes` TENON_NO_LIST. */
#define TENON_C_DECLARE_FFT(name)                                                                  \
  TENON_API tenon_status tenon_##name(const tenon_tensor* x, int64_t n, int64_t axis,              \
                                      int32_t norm, tenon_tensor** result);                        \
  TENON_API tenon_status tenon_##name##_into(const tenon_tensor* x, int64_t n, int64_t axis,       \
                                             int32_t norm, const tenon_tensor* out);               \
  TENON_API tenon_status tenon_##name##n(const tenon_tensor* x, tenon_list shape, tenon_list axes, \
                                         int32_t norm, tenon_tensor** result);
TENON_C_DECLARE_FFT(fft)
TENON_C_DECLARE_FFT(ifft)
TENON_C_DECLARE_FFT(rfft)
TENON_C_DECLARE_FFT(irfft)

TENON_API tenon_status tenon_fftfreq(const tenon_runtime* runtime, int64_t n, double spacing,
                                     tenon_tensor** result);
TENON_API tenon_status tenon_rfftfreq(const tenon_runtime* runtime, int64_t n, double spacing,
                                      tenon_tensor** result);

/* ---- Random numbers. A generator is a tenon_stream that the caller holds. Draws advance it. -- */

/* A NULL seed draws entropy. */
TENON_API tenon_status tenon_rng(const uint64_t* seed, tenon_stream* result);
TENON_API tenon_status tenon_spawn_rngs(uint64_t seed, int64_t count, tenon_stream* results);
/* With more than one generator, each fills one row. */
TENON_API tenon_status tenon_randn(const tenon_runtime* runtime, tenon_stream* generators,
                                   int64_t generator_count, tenon_list shape, tenon_dtype dtype,
                                   tenon_tensor** result);
TENON_API tenon_status tenon_rand(const tenon_runtime* runtime, tenon_stream* generator,
                                  tenon_list shape, tenon_dtype dtype, tenon_tensor** result);
TENON_API tenon_status tenon_randint(const tenon_runtime* runtime, tenon_stream* generator,
                                     int64_t low, int64_t high, tenon_list shape, tenon_dtype dtype,
                                     tenon_tensor** result);

/* ---- A plugin's own ops --------------------------------------------------------------------- */

TENON_API tenon_status tenon_invoke(const char* name, tenon_tensors inputs,
                                    const double* attributes, int64_t attribute_count,
                                    tenon_tensor** result);

/* ---- Files of named tensors: .npz and .safetensors. Lists of strings end with NULL. ---------- */

typedef struct tenon_archive tenon_archive;

/* Reads only the index. Unless `mapped` is 0, large .safetensors tensors will be mapped. */
TENON_API tenon_status tenon_archive_open(const char* path, int mapped, tenon_archive** result);
/* Its tensors may outlive it. NULL is ignored. */
TENON_API void tenon_archive_release(tenon_archive* archive);
/* These lists live as long as the handle. Metadata is a key, its value, the next key, and so on. */
TENON_API tenon_status tenon_archive_names(const tenon_archive* archive,
                                           const char* const** result);
TENON_API tenon_status tenon_archive_metadata(const tenon_archive* archive,
                                              const char* const** result);
TENON_API tenon_status tenon_archive_load(const tenon_runtime* runtime,
                                          const tenon_archive* archive, const char* name,
                                          tenon_tensor** result);

/* There is a name for each tensor. `metadata` may be NULL. */
TENON_API tenon_status tenon_save_npz(const char* path, const char* const* names,
                                      tenon_tensors tensors, int compressed);
TENON_API tenon_status tenon_save_safetensors(const char* path, const char* const* names,
                                              tenon_tensors tensors, const char* const* metadata);

#undef TENON_C_DECLARE_1
#undef TENON_C_DECLARE_2
#undef TENON_C_DECLARE_OP
#undef TENON_C_DECLARE_REDUCTION
#undef TENON_C_DECLARE_FFT

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*,readability-identifier-naming,bugprone-macro-parentheses) */

#endif
