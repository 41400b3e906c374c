/* The Tenon plugin ABI. This header is its specification, and all that a plugin needs.
 *
 * A plugin is a shared library that exports `tenon_plugin_init` and links nothing of Tenon. It
 * returns a `tenon_plugin`, whose slots carry the names of the BackendBase protocol. The smallest
 * plugin fills in `backend_name` and one kernel.
 *
 * Growth       Every struct passed by pointer begins with its size and grows only at its end. Use
 *              TENON_HAS before reading a field that is newer than the oldest peer you support.
 *              The three value types that travel in arrays (instruction, scalar, stream) never
 *              change. All numbers are permanent. Hosts and plugins of one major version mix: a
 *              plugin never meets a slot, op or dtype that it did not declare, nor a call whose
 *              meaning depends on a field or number that is newer than its `abi_version`.
 * Ownership    Whatever the host passes is borrowed until the slot returns, unless a field says
 *              otherwise. Strings that a plugin returns live until the device is closed.
 * Errors       A slot returns a status and, unless that is TENON_OK, says why in `error`. No
 *              exception, abort or exit crosses this boundary.
 * Threads      Any slot may be called from any thread, and concurrently with any other, except
 *              that `close` runs alone. The host never reads and writes one element concurrently.
 * Queues       An opened device has one in-order queue. On host memory, work is complete when its
 *              slot returns. A device with its own memory may return once the work is queued, and
 *              the status then speaks only of queueing that call. If queued work fails,
 *              `synchronize` says so, and `to_host` fails for every buffer that it wrote, or that
 *              was computed or copied from one. A plugin that does not keep track of those returns
 *              TENON_DEVICE_LOST from both, on all of its devices, from then on.
 * Loading      `tenon_plugin_init` and static constructors start no driver and no thread, and run
 *              no instruction beyond the architecture's baseline. A plugin is never unloaded.
 */
#ifndef TENON_PLUGIN_H
#define TENON_PLUGIN_H

/* NOLINTBEGIN(modernize-*,readability-identifier-naming,performance-enum-size): this is C99. */

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TENON_ABI_MAJOR 1u
#define TENON_ABI_MINOR 0u
#define TENON_ABI_VERSION ((TENON_ABI_MAJOR << 16u) | TENON_ABI_MINOR)

#define TENON_MAX_RANK 32

/* Whether the struct of `type` behind `pointer` is long enough to hold `field`. */
#define TENON_HAS(type, pointer, field) \
  ((pointer)->struct_size >= offsetof(type, field) + sizeof((pointer)->field))

/* ---- Statuses ------------------------------------------------------------------------------- */

typedef int32_t tenon_status;
enum {
  TENON_OK = 0,
  TENON_DECLINED = 1,      /* Not for this device. Nothing was written; the host goes elsewhere. */
  TENON_FAILED = 2,        /* Any other failure. The outputs may be half written. */
  TENON_OUT_OF_MEMORY = 3, /* Even after the plugin has emptied its own pools. */
  TENON_DEVICE_LOST = 4,   /* Nothing but `release` and `close` will work again. */
  TENON_UNAVAILABLE = 5,   /* From `device_count` or `open`: no driver, no such device. */
  TENON_BAD_PARAM = 6      /* From `open`: a value under `params` is wrong. */
};

typedef struct tenon_error {
  uint32_t struct_size;
  char message[508]; /* UTF-8, ending in a zero byte. */
} tenon_error;

/* Fills in `error`, for `return tenon_fail(error, TENON_DECLINED, "odd length");`. */
static inline tenon_status tenon_fail(tenon_error* error, tenon_status status, const char* why) {
  size_t length = 0;
  for (; why[length] != '\0' && length + 1 < sizeof error->message; ++length) {
    error->message[length] = why[length];
  }
  error->message[length] = '\0';
  return status;
}

/* ---- Tensors -------------------------------------------------------------------------------- */

/* A bool is one byte, 0 or 1. A complex number is its real part, then its imaginary part. */
typedef int32_t tenon_dtype;
enum {
  TENON_BOOL = 0,
  TENON_INT8 = 1,
  TENON_INT16 = 2,
  TENON_INT32 = 3,
  TENON_INT64 = 4,
  TENON_UINT8 = 5,
  TENON_UINT16 = 6,
  TENON_UINT32 = 7,
  TENON_UINT64 = 8,
  TENON_FLOAT16 = 9,
  TENON_BFLOAT16 = 10,
  TENON_FLOAT32 = 11,
  TENON_FLOAT64 = 12,
  TENON_COMPLEX64 = 13,
  TENON_COMPLEX128 = 14
};

/* A tensor as a kernel sees it. It is never empty, and its elements are aligned to their own size
 * (a complex number to that of one part). Element (i, j, ...) lies
 * `byte_offset + (i * strides[0] + j * strides[1] + ...) * element size` bytes into `buffer`. */
typedef struct tenon_view {
  uint32_t struct_size;
  tenon_dtype dtype;
  int32_t rank; /* 0 to TENON_MAX_RANK. */
  void* buffer; /* On host memory, an address. Otherwise a handle that this device made. */
  int64_t byte_offset;
  const int64_t* shape;
  const int64_t* strides; /* In elements. May be negative; 0 only in an input or for length 1. */
  uint64_t version;       /* Equal for two views of one buffer only if nothing in it changed between
                             them, and never reused: a key for packed weights. 0: do not keep. */
} tenon_view;

/* The first element of a view on host memory. */
static inline void* tenon_view_data(const tenon_view* view) {
  return (char*)view->buffer + view->byte_offset;
}

static inline int64_t tenon_view_numel(const tenon_view* view) {
  int64_t count = 1;
  for (int32_t axis = 0; axis < view->rank; ++axis) {
    count *= view->shape[axis];
  }
  return count;
}

/* ---- Elementwise programs ------------------------------------------------------------------- */

/* Kinds of dtype, as bits. */
enum {
  TENON_KIND_BOOL = 1,
  TENON_KIND_INT = 2, /* Signed and unsigned. */
  TENON_KIND_FLOAT = 4,
  TENON_KIND_COMPLEX = 8,
  TENON_KIND_BITS = TENON_KIND_BOOL | TENON_KIND_INT,
  TENON_KIND_REAL = TENON_KIND_INT | TENON_KIND_FLOAT,
  TENON_KIND_INEXACT = TENON_KIND_FLOAT | TENON_KIND_COMPLEX,
  TENON_KIND_NUMBER = TENON_KIND_INT | TENON_KIND_INEXACT,
  TENON_KIND_ALL = TENON_KIND_BOOL | TENON_KIND_NUMBER
};

/* The op table. Columns: constant, name, number, arity, the kinds of operand that a kernel meets,
 * the result's type, how the host treats a user's other types, and the meaning.
 *
 * An instruction's operands have one dtype. The result has that dtype (SAME), is BOOL, has the
 * dtype of one PART of a complex operand, or is the complex PAIR of two parts. Values are NumPy's:
 * IEEE arithmetic with denormals, C99 Annex G for complex functions, integers that wrap. Each
 * instruction rounds to its dtype; float16 and bfloat16 are computed in float32 and then rounded.
 * Complex numbers are ordered by their real, then their imaginary part; one with a NaN part is NaN.
 */
/* clang-format off */
#define TENON_ELEMENTWISE_OPS(X) \
  X(ADD, add, 16, 2, ALL, SAME, WIDEN, "x + y; for bool, or") \
  X(SUBTRACT, subtract, 17, 2, NUMBER, SAME, REFUSE, "x - y") \
  X(MULTIPLY, multiply, 18, 2, ALL, SAME, WIDEN, "x * y; for bool, and") \
  X(DIVIDE, divide, 19, 2, INEXACT, SAME, FLOAT64, "x / y; complex without needless overflow") \
  X(FLOOR_DIVIDE, floor_divide, 20, 2, REAL, SAME, WIDEN, "x / y rounded down; integer x / 0 is 0") \
  X(REMAINDER, remainder, 21, 2, REAL, SAME, WIDEN, "x mod y with y's sign; integer x mod 0 is 0") \
  X(POW, pow, 22, 2, NUMBER, SAME, WIDEN, "x to the power y; an integer y is not negative") \
  X(MAXIMUM, maximum, 23, 2, ALL, SAME, WIDEN, "the greater, or NaN if either is") \
  X(MINIMUM, minimum, 24, 2, ALL, SAME, WIDEN, "the lesser, or NaN if either is") \
  X(ATAN2, atan2, 25, 2, FLOAT, SAME, WIDEN, "the angle of the point (y, x)") \
  X(HYPOT, hypot, 26, 2, FLOAT, SAME, WIDEN, "sqrt(x * x + y * y) without needless overflow") \
  X(LOGADDEXP, logaddexp, 27, 2, FLOAT, SAME, WIDEN, "log(exp(x) + exp(y))") \
  X(COPYSIGN, copysign, 28, 2, FLOAT, SAME, WIDEN, "x's magnitude with y's sign") \
  X(NEXTAFTER, nextafter, 29, 2, FLOAT, SAME, WIDEN, "the dtype's next value after x towards y") \
  X(BITWISE_AND, bitwise_and, 30, 2, BITS, SAME, REFUSE, "x and y, bit by bit") \
  X(BITWISE_OR, bitwise_or, 31, 2, BITS, SAME, REFUSE, "x or y, bit by bit") \
  X(BITWISE_XOR, bitwise_xor, 32, 2, BITS, SAME, REFUSE, "x xor y, bit by bit") \
  X(BITWISE_LEFT_SHIFT, bitwise_left_shift, 33, 2, INT, SAME, WIDEN, "x << y; 0 if y is not in [0, width)") \
  X(BITWISE_RIGHT_SHIFT, bitwise_right_shift, 34, 2, INT, SAME, WIDEN, "x >> y; 0 or -1 if y is not in [0, width)") \
  X(EQUAL, equal, 35, 2, ALL, BOOL, COMPARE, "x == y") \
  X(NOT_EQUAL, not_equal, 36, 2, ALL, BOOL, COMPARE, "x != y") \
  X(LESS, less, 37, 2, ALL, BOOL, COMPARE, "x < y") \
  X(LESS_EQUAL, less_equal, 38, 2, ALL, BOOL, COMPARE, "x <= y") \
  X(MAKE_COMPLEX, make_complex, 39, 2, FLOAT, PAIR, WIDEN, "x + iy, from float32 or float64 parts") \
  X(NEGATIVE, negative, 64, 1, NUMBER, SAME, REFUSE, "-x") \
  X(ABS, abs, 65, 1, NUMBER, PART, KEEP, "the magnitude, without needless overflow") \
  X(SIGN, sign, 66, 1, NUMBER, SAME, REFUSE, "x / abs(x); 0 for 0") \
  X(CONJ, conj, 67, 1, COMPLEX, SAME, KEEP, "the complex conjugate") \
  X(REAL_PART, real_part, 68, 1, COMPLEX, PART, KEEP, "the real part, as a value of its own") \
  X(IMAG_PART, imag_part, 69, 1, COMPLEX, PART, FALSE, "the imaginary part, as a value of its own") \
  X(SQRT, sqrt, 70, 1, INEXACT, SAME, WIDEN, "the square root") \
  X(EXP, exp, 71, 1, INEXACT, SAME, WIDEN, "e to the power x") \
  X(EXPM1, expm1, 72, 1, INEXACT, SAME, WIDEN, "exp(x) - 1, accurate near 0") \
  X(LOG, log, 73, 1, INEXACT, SAME, WIDEN, "the natural logarithm") \
  X(LOG1P, log1p, 74, 1, INEXACT, SAME, WIDEN, "log(1 + x), accurate near 0") \
  X(LOG2, log2, 75, 1, INEXACT, SAME, WIDEN, "the logarithm to base 2") \
  X(LOG10, log10, 76, 1, INEXACT, SAME, WIDEN, "the logarithm to base 10") \
  X(SIN, sin, 77, 1, INEXACT, SAME, WIDEN, "the sine") \
  X(COS, cos, 78, 1, INEXACT, SAME, WIDEN, "the cosine") \
  X(TAN, tan, 79, 1, INEXACT, SAME, WIDEN, "the tangent") \
  X(ASIN, asin, 80, 1, INEXACT, SAME, WIDEN, "the inverse sine") \
  X(ACOS, acos, 81, 1, INEXACT, SAME, WIDEN, "the inverse cosine") \
  X(ATAN, atan, 82, 1, INEXACT, SAME, WIDEN, "the inverse tangent") \
  X(SINH, sinh, 83, 1, INEXACT, SAME, WIDEN, "the hyperbolic sine") \
  X(COSH, cosh, 84, 1, INEXACT, SAME, WIDEN, "the hyperbolic cosine") \
  X(TANH, tanh, 85, 1, INEXACT, SAME, WIDEN, "the hyperbolic tangent") \
  X(ASINH, asinh, 86, 1, INEXACT, SAME, WIDEN, "the inverse hyperbolic sine") \
  X(ACOSH, acosh, 87, 1, INEXACT, SAME, WIDEN, "the inverse hyperbolic cosine") \
  X(ATANH, atanh, 88, 1, INEXACT, SAME, WIDEN, "the inverse hyperbolic tangent") \
  X(FLOOR, floor, 89, 1, FLOAT, SAME, KEEP, "x rounded down") \
  X(CEIL, ceil, 90, 1, FLOAT, SAME, KEEP, "x rounded up") \
  X(TRUNC, trunc, 91, 1, FLOAT, SAME, KEEP, "x rounded towards 0") \
  X(ROUND, round, 92, 1, INEXACT, SAME, KEEP, "the nearest integer, ties to even, part by part") \
  X(ISNAN, isnan, 93, 1, INEXACT, BOOL, FALSE, "whether any part is NaN") \
  X(ISINF, isinf, 94, 1, INEXACT, BOOL, FALSE, "whether any part is infinite") \
  X(ISFINITE, isfinite, 95, 1, INEXACT, BOOL, TRUE, "whether every part is finite") \
  X(SIGNBIT, signbit, 96, 1, FLOAT, BOOL, FLOAT64, "whether the sign bit is set") \
  X(BITWISE_INVERT, bitwise_invert, 97, 1, BITS, SAME, REFUSE, "not x, bit by bit") \
  X(ERF, erf, 98, 1, FLOAT, SAME, WIDEN, "the error function") \
  X(ERFC, erfc, 99, 1, FLOAT, SAME, WIDEN, "1 - erf(x), accurate for large x") \
  X(LGAMMA, lgamma, 100, 1, FLOAT, SAME, WIDEN, "the logarithm of the gamma function's magnitude") \
  X(EXP2, exp2, 101, 1, INEXACT, SAME, WIDEN, "2 to the power x; for complex, exp of the rounded x * log(2)") \
  X(CBRT, cbrt, 102, 1, FLOAT, SAME, WIDEN, "the real cube root")
/* clang-format on */

typedef uint16_t tenon_op;
enum {
  TENON_OP_INPUT = 0,  /* The element of `inputs[args[0]]`. */
  TENON_OP_SCALAR = 1, /* `scalars[args[0]]`. */
  TENON_OP_INDEX = 2,  /* The element's row-major position in the program's shape, as int64. */
  /* The operand, converted. To bool: whether it is not 0. From complex: the real part. Between
   * integers: wraps. Float to integer: truncates and saturates; NaN gives 0. To a float: rounds
   * once, to nearest even; only into bfloat16 it goes by way of float32. */
  TENON_OP_CAST = 3,
  TENON_OP_WHERE = 4, /* args[0] ? args[1] : args[2], where args[0] is a bool. */
#define TENON_OP_CONSTANT(constant, name, number, ...) TENON_OP_##constant = (number),
  TENON_ELEMENTWISE_OPS(TENON_OP_CONSTANT)
#undef TENON_OP_CONSTANT
};

/* Instruction n defines value n. Operands are earlier values; unused `args` are 0. */
typedef struct tenon_instruction {
  tenon_op op;
  uint16_t dtype; /* Of the result. */
  uint16_t args[4];
} tenon_instruction;

/* One element of the instruction's dtype, as it lies in memory, at the start of `bytes`. */
typedef union tenon_scalar {
  unsigned char bytes[16];
  double alignment;
} tenon_scalar;

/* The result has the input's dtype, except that ARGMIN and ARGMAX give int64. Float sums are
 * pairwise or better along every axis, and 16-bit floats accumulate in float32 or wider. MIN and
 * MAX propagate NaN. ARGMIN and ARGMAX give the first extreme or the first NaN, as a row-major
 * position among the reduced axes. A sum is never -0, and among equal extremes or NaNs, MIN and MAX
 * may give any. Only MIN, MAX and their ARG forms meet bool: all and any. */
typedef int32_t tenon_reduction;
enum {
  TENON_REDUCE_NONE = 0,
  TENON_REDUCE_SUM = 1,
  TENON_REDUCE_PROD = 2,
  TENON_REDUCE_MIN = 3,
  TENON_REDUCE_MAX = 4,
  TENON_REDUCE_ARGMIN = 5,
  TENON_REDUCE_ARGMAX = 6
};

/* A program, run once for each element of `shape`. Every input has that shape (broadcast by zero
 * strides), and every instruction is used. Output k receives value `results[k]`. With a reduction
 * there is one output, laid out as for `reduce`. */
typedef struct tenon_map_params {
  uint32_t struct_size;
  int32_t rank;
  const int64_t* shape;
  const tenon_instruction* instructions;
  const tenon_scalar* scalars;
  const uint16_t* results;
  int32_t instruction_count;
  int32_t scalar_count;
  tenon_reduction reduction;
  uint32_t axes; /* Bit n is set if axis n is reduced. */
} tenon_map_params;

/* ---- Parameters of the other kernels -------------------------------------------------------- */

typedef struct tenon_reduce_params {
  uint32_t struct_size;
  tenon_reduction reduction; /* TENON_REDUCE_SUM for `mean`. */
  uint32_t axes;             /* Bit n is set if axis n is reduced. May be 0. */
} tenon_reduce_params;

typedef struct tenon_axis_params {
  uint32_t struct_size;
  int32_t axis;              /* Not negative. */
  tenon_reduction reduction; /* `scan`: SUM or PROD. `scatter`: NONE or SUM. Otherwise NONE. */
} tenon_axis_params;

typedef struct tenon_sort_params {
  uint32_t struct_size;
  int32_t axis;
  int32_t descending;
  int32_t indices; /* Nonzero: the output is the int64 positions that sort the input. */
  /* If there are any, only these places of a line matter. They rise, and none is repeated. Between
   * them, and among ties, the elements may come in any order. A full sort is always right. */
  const int64_t* needed;
  int64_t needed_count;
} tenon_sort_params;

typedef struct tenon_search_params {
  uint32_t struct_size;
  int32_t right; /* Nonzero: the elements that tie with a value come before it. */
} tenon_search_params;

/* One label for each axis, a letter or any other byte; each string ends in a zero byte. No tensor
 * repeats a label, every label occurs in at least two of the three, and equal labels have equal
 * lengths. The host has resolved ellipses and diagonals, and ordered a longer product in pairs. */
typedef struct tenon_einsum_params {
  uint32_t struct_size;
  const char* left;
  const char* right;
  const char* output;
} tenon_einsum_params;

typedef int32_t tenon_fft_kind;
enum {
  TENON_FFT_FORWARD = 0,      /* Complex to complex: sum of x[j] exp(-2 pi i j k / n). */
  TENON_FFT_INVERSE = 1,      /* The same with +i. */
  TENON_FFT_REAL_FORWARD = 2, /* n reals to the first n / 2 + 1 bins. */
  TENON_FFT_REAL_INVERSE = 3  /* n / 2 + 1 bins to n reals. Ignores the imaginary parts of bin 0
                                 and, for even n, of the last bin. */
};

typedef struct tenon_fft_params {
  uint32_t struct_size;
  tenon_fft_kind kind;
  int32_t axis;
  int64_t length; /* n */
  double scale;   /* Multiplies the sums. There is no other normalisation. */
} tenon_fft_params;

typedef struct tenon_fftfreq_params {
  uint32_t struct_size;
  double spacing;
} tenon_fftfreq_params;

/* Block b of a stream is Philox4x32-10 under `key` of the counter {low word of position + b, high
 * word of it, nonce[0], nonce[1]}: four words w0..w3. Write d0 = w0 + 2^32 w1, d1 = w2 + 2^32 w3.
 *
 *   uniform float64   two a block:  (d0 >> 12) / 2^52, (d1 >> 12) / 2^52
 *   uniform float32   four a block: (w >> 8) / 2^24
 *   uint64            one a block:  floor((d0 + 2^64 d1) * range / 2^128)
 *   normal            each pair of uniforms u, v of that dtype gives r cos(t), then r sin(t),
 *                     where r = sqrt(-2 log(1 - u)) and t = 2 pi v
 *
 * Integers and uniforms are the same bits on every backend; normals agree to rounding. */
typedef struct tenon_stream {
  uint32_t key[2];
  uint32_t nonce[2];
  uint64_t position;
} tenon_stream;

/* The output is `stream_count` equal runs of elements. Each starts at block 0 of its own stream. */
typedef struct tenon_random_params {
  uint32_t struct_size;
  const tenon_stream* streams;
  int64_t stream_count;
  uint64_t range; /* For a uint64 output. 0 stands for 2^64. */
} tenon_random_params;

/* Three tensors, each with two axes and then `rank` spatial ones: the signal x (n, c, ...), the
 * filters w (f, c / groups, ...) and the response y (n, f, ...). Along each spatial axis
 *
 *   y[n, f, o] = sum over c and k of w[f, c, k] x[n, g + c, o * stride + k * dilation - padding]
 *
 * where g is the first channel of filter f's group, and x is 0 outside its shape. The filters are
 * neither reversed nor conjugated. The other two kinds are the transposes of this linear map. */
typedef int32_t tenon_convolve_kind;
enum {
  TENON_CONVOLVE_RESPONSE = 0, /* x, w -> y */
  TENON_CONVOLVE_SIGNAL = 1,   /* y, w -> x: each product y w is added where its x would be. */
  TENON_CONVOLVE_FILTERS = 2   /* x, y -> w: each product x y is added where its w would be. */
};

typedef struct tenon_convolve_params {
  uint32_t struct_size;
  tenon_convolve_kind kind;
  int32_t rank;             /* 1 to 3: the length of the three lists. */
  int64_t groups;           /* Divides c and f. */
  const int64_t* strides;   /* Positive. */
  const int64_t* dilations; /* Positive. */
  const int64_t* paddings;  /* Before the first element. Not negative. */
} tenon_convolve_params;

typedef struct tenon_named_params {
  uint32_t struct_size;
  const char* name;
  const double* attributes; /* The caller's numbers, whose meaning is the op's own. */
  int64_t attribute_count;
} tenon_named_params;

/* ---- Calls ---------------------------------------------------------------------------------- */

/* The kernel slots, for `supports`. Columns: constant, name, number. */
/* clang-format off */
#define TENON_KERNEL_SLOTS(X) \
  X(COPY, copy, 0) X(EINSUM, einsum, 1) X(CONCATENATE, concatenate, 2) X(STACK, stack, 3) \
  X(CHOLESKY, cholesky, 4) X(RANDN, randn, 5) X(ABS, abs, 6) X(MEAN, mean, 7) X(FFT, fft, 8) \
  X(FFTFREQ, fftfreq, 9) X(MAP, map, 10) X(REDUCE, reduce, 11) X(SCAN, scan, 12) \
  X(MATMUL, matmul, 13) X(GATHER, gather, 14) X(SCATTER, scatter, 15) X(SORT, sort, 16) \
  X(RANDOM, random, 17) X(SOLVE, solve, 18) X(INV, inv, 19) X(DET, det, 20) \
  X(NAMED, named, 21) X(LU, lu, 22) X(QR, qr, 23) X(EIGH, eigh, 24) X(EIG, eig, 25) \
  X(SVD, svd, 26) X(CONVOLVE, convolve, 27) X(SEARCH, search, 28) X(REPEAT, repeat, 29) \
  X(INTERP, interp, 30)
/* clang-format on */

typedef int32_t tenon_slot;
enum {
#define TENON_SLOT_CONSTANT(constant, name, number) TENON_SLOT_##constant = (number),
  TENON_KERNEL_SLOTS(TENON_SLOT_CONSTANT)
#undef TENON_SLOT_CONSTANT
};

/* Liberties that the user has granted. A plugin is free to take none. */
enum { TENON_ALLOW_TF32 = 1, TENON_ALLOW_FLUSH_DENORMALS = 2 };

/* A kernel's arguments, which the host has checked. Outputs are allocated, uninitialised and dense
 * in row-major order, and share no memory with an input, except where a slot says otherwise.
 * A kernel leaves its inputs as they were. */
typedef struct tenon_call {
  uint32_t struct_size;
  tenon_slot slot;
  uint32_t flags; /* TENON_ALLOW_* */
  int32_t input_count;
  int32_t output_count;
  const tenon_view* const* inputs;
  const tenon_view* const* outputs;
  union {
    const void* none;
    const tenon_map_params* map;
    const tenon_reduce_params* reduce;
    const tenon_axis_params* axis;
    const tenon_sort_params* sort;
    const tenon_einsum_params* einsum;
    const tenon_fft_params* fft;
    const tenon_fftfreq_params* fftfreq;
    const tenon_random_params* random;
    const tenon_named_params* named;
    const tenon_convolve_params* convolve;
    const tenon_search_params* search;
  } params;
} tenon_call;

/* `device` is what `open` gave, or NULL in a plugin without `open`. */
typedef tenon_status (*tenon_kernel)(void* device, const tenon_call* call, tenon_error* error);

typedef struct tenon_result_type {
  uint32_t struct_size;
  tenon_dtype dtype;
  int32_t rank;
  int64_t shape[TENON_MAX_RANK];
} tenon_result_type;

/* An op of a plugin's own, with one output. Plugins that share a name must mean the same by it. */
typedef struct tenon_named_op {
  uint32_t struct_size;
  const char* name;    /* As for `backend_name`, but case counts. */
  int32_t input_count; /* At least 1. */
  /* Sets the output's type, which starts as the first input's, or refuses the arguments with any
   * other status than TENON_OK. `call` has no buffers and no output, and no device need be open.
   * NULL: the output is like the first input. */
  tenon_status (*shape_rule)(const tenon_call* call, tenon_result_type* result, tenon_error* error);
} tenon_named_op;

/* ---- Devices -------------------------------------------------------------------------------- */

enum { TENON_DEVICE_CPU = 0, TENON_DEVICE_GPU = 1, TENON_DEVICE_ACCELERATOR = 2 };
enum { TENON_MEMORY_HOST = 0, TENON_MEMORY_OWN = 1 };
enum { TENON_LOG_DEBUG = 0, TENON_LOG_INFO = 1, TENON_LOG_WARNING = 2, TENON_LOG_ERROR = 3 };

/* One runtime's settings. The struct and its strings live until `close` returns. */
typedef struct tenon_open_args {
  uint32_t struct_size;
  int32_t device_index;
  int32_t threads;       /* How many threads may work at once, the caller's included. At least 1. */
  uint64_t memory_limit; /* In bytes, in use and pooled together. 0: none. */
  const char* cache_dir; /* A folder for this plugin, which may not exist yet. NULL: write none. */
  void* native_queue;    /* The embedder's stream, to serve as the queue. NULL: make one. */
  void* host;            /* The first argument of the functions below. */
  /* The text of a value under `params`, with a list or mapping as JSON. NULL if it is not set. */
  const char* (*param)(void* host, const char* name);
  void (*log)(void* host, int32_t level, const char* message);
  /* Puts work that has just ended on the user's timeline, under a category such as "compile". */
  void (*trace)(void* host, const char* category, const char* name, int64_t nanoseconds);
  /* A long kernel may ask this now and then. Nonzero: the user has interrupted the call, and it may
   * fail at once. Only the thread that called the kernel is told. NULL if nobody can interrupt. */
  int32_t (*is_interrupted)(void* host);
} tenon_open_args;

/* The host zeroes this; a plugin fills in what it knows. */
typedef struct tenon_usage {
  uint32_t struct_size;
  uint64_t bytes_in_use;
  uint64_t bytes_peak;
  uint64_t bytes_pooled;
  uint64_t system_allocations; /* Those that the pool could not serve. */
  uint64_t dispatches;         /* Kernels that it has launched on its device. */
  uint64_t submissions;        /* Batches of work that it has handed to a driver. */
  uint64_t compilations;       /* Kernels that it has compiled, because no cache had them. */
} tenon_usage;

/* The extension "native": for a device that shares memory and queues with other libraries. */
typedef struct tenon_native_table {
  uint32_t struct_size;
  int32_t dlpack_device_type; /* DLPack's device_id is the device's index. */
  /* The start of a buffer, as `asarray` takes it. */
  void* (*address)(void* device, void* buffer);
  /* Holds later work on another's queue back until the device's work so far is done. */
  tenon_status (*hand_over)(void* device, void* native_queue, tenon_error* error);
  /* Holds the device's later work back until the work so far on another's queue is done. */
  tenon_status (*take_over)(void* device, void* native_queue, tenon_error* error);
  /* The device's own queue. */
  void* (*queue)(void* device);
} tenon_native_table;

/* ---- The table ------------------------------------------------------------------------------ */

/* Every slot may be NULL, except as the memory section says. For a missing or declined kernel the
 * host first lowers the call onto the same device's other slots, as noted at each, and only then
 * goes down the fallback chain.
 *
 * Five BackendBase methods touch no data, so the host answers them for every plugin: empty_like
 * through `empty`, real and imag as strided views, rng and spawn_rngs as `tenon_stream` keys. */
typedef struct tenon_plugin {
  uint32_t struct_size; /* sizeof(tenon_plugin) */
  uint32_t abi_version; /* TENON_ABI_VERSION */

  /* -- Identity: read without opening a device -- */

  const char* backend_name; /* Letters, digits, '-' and '_'. Case is ignored. */
  const char* description;
  const char* device_prefix;      /* "cuda" for devices "cuda:N". NULL: "cpu" on host memory, else
                                     the backend's name. */
  const char* const* param_names; /* The plugin's own keys under `params`; ends with NULL. */
  const tenon_named_op* const* named_ops; /* Those that `named` serves; ends with NULL. */
  int32_t device_kind;                    /* TENON_DEVICE_* */
  int32_t memory;                         /* TENON_MEMORY_* */
  int32_t priority;                       /* Under `auto` the higher goes first. cpu-tbb has -10. */

  /* -- Devices -- */

  /* May start the driver. NULL: there is one device. */
  tenon_status (*device_count)(int32_t* count, tenon_error* error);
  /* Called at first need. All state belongs to `*device`; one index may be open many times. */
  tenon_status (*open)(const tenon_open_args* args, void** device, tenon_error* error);
  /* Drains the queue and frees everything. Every buffer has been released. A program may exit
   * without it, so save a cache as it grows. */
  void (*close)(void* device);
  /* The device's name, such as "cuda:0". NULL: made from `device_prefix` and the index. */
  const char* (*device)(void* device);

  /* A JSON object. The host sends nothing that it does not declare, and repacks and splits to fit.
   * Any key may be left out, and others added. With their defaults:
   *
   *   "device": its name    "optimized_contractions": has `einsum`    "stack": true
   *   "supports_complex_view": true    "real_imag_split": true    "to_device": true
   *   "software": false             emulated on the CPU, so `auto` passes it over
   *   "dtypes": ["float64"]         what each kernel takes; its int64 positions and int32 `info`
   *                                 need not be listed
   *   "slots": {}                   another list for some kernels: {"fft": ["complex64"]}
   *   "negotiated": every slot      the kernels for which `supports` is asked: ["einsum"]
   *   "strided": false              false: every view is dense and row-major, except for `copy`
   *   "alignment": 1                in bytes, of a view's first element, except for `copy`
   *   "max_buffer_bytes": no limit
   *   "map": {
   *     "ops": []                   names from the op table, "cast", "where" and "index"; or an
   *                                 object from name to operand dtypes. "input" and "scalar" are
   *                                 always taken.
   *     "reductions": []            that may end a program: "sum", "prod", "min", "max",
   *                                 "argmin", "argmax"
   *     "max_instructions": 64    "max_inputs": 8    "max_outputs": 1
   *   } */
  const char* (*capabilities)(void* device);

  /* TENON_OK, or TENON_DECLINED with the reason. Buffers, offsets, versions, scalars and streams
   * are not filled in. The host caches the answer, so it may depend on the rest of the call alone.
   * A kernel may decline too, but a deferred call then learns of it late. */
  tenon_kernel supports;

  /* -- Memory. A device with its own needs `empty`, `release`, `array` and `to_host`. On host
   * memory, `empty` and `release` optionally supply an allocator (aligned to 64 bytes) for this
   * device's larger results; views may point into any other host memory too. `bytes` is not 0. --
   */

  tenon_status (*empty)(void* device, uint64_t bytes, void** buffer, tenon_error* error);
  /* Lowered to `map`. */
  tenon_status (*zeros)(void* device, uint64_t bytes, void** buffer, tenon_error* error);
  /* Copies host memory into a buffer. `source` may be reused as soon as this returns. */
  tenon_status (*array)(void* device, void* buffer, uint64_t byte_offset, const void* source,
                        uint64_t bytes, tenon_error* error);
  /* Adopts the device's native memory without a copy. `release` frees only the handle. */
  tenon_status (*asarray)(void* device, void* native, uint64_t bytes, void** buffer,
                          tenon_error* error);
  /* Copies out, after the work queued before it. Complete on return. */
  tenon_status (*to_host)(void* device, void* target, void* buffer, uint64_t byte_offset,
                          uint64_t bytes, tenon_error* error);
  /* Copies a whole buffer from another open device of this plugin, after the work queued on both
   * and before any later work on either. If it is NULL or declines, `to_host` and `array` do it. */
  tenon_status (*to_device)(void* device, void* buffer, void* source_device, void* source_buffer,
                            uint64_t bytes, tenon_error* error);
  /* The plugin keeps the memory alive until the queued work that uses it is done. */
  void (*release)(void* device, void* buffer, uint64_t bytes);
  /* Gives pooled memory back to the system. */
  void (*empty_cache)(void* device);
  void (*usage)(void* device, tenon_usage* usage);

  /* -- The queue. A synchronous plugin leaves these NULL. -- */

  /* Waits for all queued work, and reports any failure in it. */
  tenon_status (*synchronize)(void* device, tenon_error* error);
  /* Marks the present end of the queue. */
  tenon_status (*record_event)(void* device, void** event, tenon_error* error);
  /* Holds later work back, without blocking the caller, until an event of this plugin is reached.
   */
  tenon_status (*wait_event)(void* device, void* event, tenon_error* error);
  void (*release_event)(void* device, void* event);

  /* An optional table of functions, by name; NULL if unknown. It too begins with its size. */
  const void* (*extension)(const char* name);

  /* -- BackendBase kernels. Inputs -> outputs, all of one dtype unless stated. -- */

  /* x -> y, both with any strides. Lowered to `map`. */
  tenon_kernel copy;
  /* a, b -> c, by `params.einsum`; never bool. Where c is complex, a or b may be real, of the same
   * precision. Lowered to `matmul`. */
  tenon_kernel einsum;
  /* xs... -> y, along `params.axis`. Lowered to `copy`. */
  tenon_kernel concatenate;
  /* xs... -> y, whose new axis is `params.axis`. Lowered to `copy`. */
  tenon_kernel stack;
  /* a (..., n, n) -> l (..., n, n), info (...) int32. Reads a's lower triangle and the real part of
   * its diagonal; zeroes l's upper triangle. info is 0, or the order of the first leading minor
   * whose pivot is not positive (NaN is not), and that l is then unspecified. Like `fft` and the
   * other decompositions, it meets only float32, float64, complex64 and complex128. */
  tenon_kernel cholesky;
  /* -> y, float32 or float64 normals, by `params.random`. */
  tenon_kernel randn;
  /* x -> y, as the op. Used on a device whose `map` lacks it. */
  tenon_kernel abs;
  /* x -> y, float or complex, as `reduce`, by `params.reduce`. Lowered to a sum and `map`. */
  tenon_kernel mean;
  /* x -> y, along one axis, by `params.fft`. For complex to complex, y may be exactly x. */
  tenon_kernel fft;
  /* -> y (n,), float64: k / (n * spacing) for k = 0, 1, ..., (n - 1) / 2, -(n / 2), ..., -1, by
   * `params.fftfreq`. Lowered to `map`. */
  tenon_kernel fftfreq;

  /* -- Primitives, from which the host composes the rest. -- */

  /* xs... -> ys..., by `params.map`. Without a reduction, an output may have any strides, and may
   * be exactly an input: the same elements, in the same order and of the same dtype. */
  tenon_kernel map;
  /* x -> y, by `params.reduce`. y has x's rank, with length 1 on the reduced axes. Lowered to
   * `map`. */
  tenon_kernel reduce;
  /* x -> y, the running sum or product along `params.axis`, first element included; never bool. */
  tenon_kernel scan;
  /* a (..., m, k), b (..., k, n) -> c (..., m, n), with equal batch shapes; never bool. 16-bit
   * floats accumulate in float32 or wider. */
  tenon_kernel matmul;
  /* x, positions -> y, along `params.axis`: y[i, j, k] = x[i, positions[i, j, k], k]. positions is
   * int64, in range, not negative, and of y's shape. */
  tenon_kernel gather;
  /* values, positions -> y, the inverse of `gather`: y[i, positions[i, j, k], k] = values[i, j, k].
   * y keeps its other elements and may have any strides. Among equal positions the last j wins;
   * under TENON_REDUCE_SUM they are all added to y instead. */
  tenon_kernel scatter;
  /* x -> y, by `params.sort`. Stable in both directions. NaN is greater than every number and equal
   * to itself, and -0 equals 0. Complex order is NumPy's: R + Ri, R + NaNi, NaN + Ri, NaN + NaNi.
   */
  tenon_kernel sort;
  /* -> y, float32 or float64 uniforms or uint64 integers, by `params.random`. */
  tenon_kernel random;
  /* a (..., n, n), b (..., n, k) -> x (..., n, k), info (...) int32, by LU with partial pivoting.
   * info is 0, or the column, from 1, of the first pivot that is exactly 0. */
  tenon_kernel solve;
  /* a (..., n, n) -> x (..., n, n), info as for `solve`. Lowered to `solve`. */
  tenon_kernel inv;
  /* a (..., n, n) -> d (...). */
  tenon_kernel det;
  /* xs... -> y, one of `named_ops`, by `params.named`. The dtypes may differ. */
  tenon_kernel named;

  /* a (..., n, n) -> lu (..., n, n), pivots (..., n) int32, with partial pivoting. Step i swapped
   * row i with row pivots[i], counted from 0. lu holds U and, below the diagonal, L without its
   * ones. A pivot of 0 is no error: its column is left undivided. */
  tenon_kernel lu;
  /* a (..., m, n) -> r (..., k, n), and if there is a second output q (..., m, k), with q r = a.
   * k is min(m, n), or with q it may be m. q's columns are orthonormal. r is upper triangular, with
   * a real diagonal whose signs are unspecified. */
  tenon_kernel qr;

  /* The next three iterate. Their info (...) int32 is 0, or 1 for a matrix on which they did not
   * converge or that they read a NaN or an infinity from; its other results are then unspecified.
   * The outputs after info are there only if they are wanted. Each vector has length 1, and its
   * sign or phase is unspecified. */

  /* a (..., n, n) -> w (..., n), info, v (..., n, n), with a v = v diag(w). a is Hermitian and read
   * as by `cholesky`. w is real and ascending, and v's columns are orthonormal. */
  tenon_kernel eigh;
  /* a (..., n, n) -> w (..., n), info, v (..., n, n), with a v = v diag(w). w and v are complex, of
   * a's precision, and in any order. For a real a, the values that are not real come in exactly
   * conjugate pairs. */
  tenon_kernel eig;
  /* a (..., m, n) -> s (..., k), info, u (..., m, k), vh (..., k, n), with u diag(s) vh = a and
   * k = min(m, n). s is real and descending. u and vh may instead both be square, and are then
   * completed to unitary matrices. */
  tenon_kernel svd;
  /* Two tensors -> the third, by `params.convolve`; float or complex. 16-bit floats accumulate in
   * float32 or wider. Lowered to `matmul` and `map`. */
  tenon_kernel convolve;

  /* -- Shortcuts. Each does in one call what is otherwise lowered to `map`, `scan`, `gather` and
   * `scatter`. -- */

  /* sorted (n,), values (m,) -> places (m,) int64: how many elements come before each value in
   * `sort`'s order, by `params.search`; never complex. If `sorted` is out of that order, a place
   * may be any from 0 to n. */
  tenon_kernel search;
  /* counts, x -> y (m,): each element of x, in row-major order, as often as its count says. counts
   * has x's shape, of at least one axis, is bool or int64, is not negative, and sums to m. Without
   * x there is an int64 output for each axis, which gets the elements' positions along it. */
  tenon_kernel repeat;
  /* x (m,), xp (n,), fp (n,) -> y (m,), float64, with n > 1: straight lines through the points.
   * Where j is the last with xp[j] <= x, y is (fp[j + 1] - fp[j]) / (xp[j + 1] - xp[j]) *
   * (x - xp[j]) + fp[j], with each step rounded. But it is fp[j] if x is xp[j], if j is n - 1, or
   * if fp[j] is infinite and fp[j + 1] is neither NaN nor its opposite. Below xp[0] it is fp[0],
   * and at NaN it is NaN. Unless xp is finite and never falls, y is unspecified. */
  tenon_kernel interp;
} tenon_plugin;

#if defined(_WIN32)
#define TENON_PLUGIN_EXPORT __declspec(dllexport)
#else
#define TENON_PLUGIN_EXPORT __attribute__((visibility("default")))
#endif

/* The one exported symbol. It may be called many times, and returns a table that lives for ever,
 * or NULL to refuse this host. */
TENON_PLUGIN_EXPORT const tenon_plugin* tenon_plugin_init(uint32_t host_abi_version);

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*,readability-identifier-naming,performance-enum-size) */

#endif
