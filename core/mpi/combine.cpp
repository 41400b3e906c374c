// Reductions. MPI's own serve only for sums of floats: its minimum and maximum may lose a NaN, and
// Open MPI's sums of small integers saturate on some CPUs.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "mpi/transport.hpp"

namespace tenon::mpi {
namespace {

/// Complex numbers are ordered by their real parts first.
template <class T>
bool precedes(T x, T y) {
  if constexpr (is_complex_v<T>) {
    return x.real() < y.real() || (x.real() == y.real() && x.imag() < y.imag());
  } else {
    return x < y;
  }
}

template <class T>
bool has_nan(T x) {
  if constexpr (is_complex_v<T>) {
    return std::isnan(x.real()) || std::isnan(x.imag());
  } else {
    return std::isnan(x);
  }
}

template <Op Kind, class T>
T combined(T x, T y) {
  if constexpr (Kind == Op::min || Kind == Op::max) {
    const bool is_beaten = Kind == Op::min ? precedes(y, x) : precedes(x, y);
    return !has_nan(x) && (has_nan(y) || is_beaten) ? y : x;
  } else if constexpr (std::is_integral_v<T>) {
    const auto a = convert<std::uint64_t>(x);  // Unsigned, so that it wraps.
    const auto b = convert<std::uint64_t>(y);
    return static_cast<T>(Kind == Op::sum ? a + b : a * b);
  } else {
    return Kind == Op::sum ? x + y : x * y;
  }
}

template <Op Kind, class T>
void combine(void* earlier, void* later, int* count, MPI_Datatype* /*type*/) {
  const auto* x = static_cast<const T*>(earlier);
  auto* y = static_cast<T*>(later);
  std::transform(x, x + *count, y, y, [](T a, T b) { return combined<Kind>(a, b); });
}

MPI_User_function* combiner(DType dtype, Op op) {
  return visit(dtype, [&]<class T>() -> MPI_User_function* {
    if constexpr (is_half_v<T>) {
      return nullptr;
    } else {
      constexpr std::array by_op{combine<Op::sum, T>, combine<Op::prod, T>, combine<Op::min, T>,
                                 combine<Op::max, T>};
      return by_op.at(static_cast<std::size_t>(op));
    }
  });
}

/// To a function of ours, only the size matters.
MPI_Datatype type_of_size(std::int64_t bytes) {
  const std::array types{MPI_UINT8_T, MPI_UINT16_T, MPI_UINT32_T, MPI_UINT64_T,
                         MPI_C_DOUBLE_COMPLEX};
  return types.at(std::countr_zero(static_cast<std::uint64_t>(bytes)));
}

void reduce_chunks(const Channel& channel, void* data, std::int64_t count, std::int64_t size,
                   MPI_Datatype type, MPI_Op op) {
  const std::int64_t most = channel.chunk_bytes() / size;
  for (std::int64_t done = 0; done < count; done += most) {
    MPI_Allreduce(MPI_IN_PLACE, static_cast<std::byte*>(data) + (done * size),
                  static_cast<int>(std::min(count - done, most)), type, op, channel.comm());
  }
}

}  // namespace

void reduce_elements(const Channel& channel, void* data, std::int64_t count, DType dtype, Op op) {
  if (op == Op::sum && is_inexact(dtype)) {
    const DType part = part_dtype(dtype);
    reduce_chunks(channel, data, is_complex(dtype) ? 2 * count : count, itemsize(part),
                  part == float32 ? MPI_FLOAT : MPI_DOUBLE, MPI_SUM);
    return;
  }
  // In any other order, ranks could end with different signs of a zero.
  const bool is_ordered = is_inexact(dtype) && op != Op::prod;
  MPI_Op own = MPI_OP_NULL;
  MPI_Op_create(combiner(dtype, op), is_ordered ? 0 : 1, &own);
  reduce_chunks(channel, data, count, itemsize(dtype), type_of_size(itemsize(dtype)), own);
  MPI_Op_free(&own);
}

}  // namespace tenon::mpi
