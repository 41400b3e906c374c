// The kernels behind `map`, each of which runs one instruction over contiguous elements.
#pragma once

#include <tenon/plugin.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <tenon/dtype.hpp>
#include <tenon/op_table.hpp>

#include "device/isa.hpp"
#include "map/kernels/chain.hpp"
#include "map/kernels/strided.hpp"

namespace tenon::cpu::map {

/// Kernels work in whole chunks of this many elements, so none has separate code for a tail.
inline constexpr std::int64_t chunk = 16;
/// So many of the narrowest elements fill the widest vector.
inline constexpr std::int64_t stretch = 64;
inline constexpr std::int64_t max_itemsize = 16;

/// The chunk that starts at element `i` lies at element `i & mask` of `data`.
struct Operand {
  static constexpr std::int64_t dense = -1;
  static constexpr std::int64_t uniform = 0;  ///< One chunk of equal elements stands for all.

  const void* data;
  std::int64_t mask = dense;

  template <class T>
  [[nodiscard]] const T* at(std::int64_t i) const {
    return static_cast<const T*>(data) + (i & mask);
  }
};

/// May round `count` up to whole chunks. `result` may be exactly an operand of its element size.
using Kernel = void (*)(void* result, const Operand* operands, std::int64_t count);

/// Rough times for one element, in units of 10 ps. They only decide when to use threads.
enum Cost : std::uint16_t { cheap = 10, moderate = 50, costly = 200, very_costly = 1000 };

/// One op on one dtype.
struct Operation {
  Kernel kernel = nullptr;
  Cost cost = cheap;
  std::uint8_t arity = 0;
  std::array<DType, 3> operands{};
  DType result{};
  bool widened = false;        ///< The operands are 16-bit floats, and `kernel` is that of float32.
  std::optional<DType> via{};  ///< A cast that is quicker as two, by way of this dtype.
  Kernel by_stretches = nullptr;  ///< A quicker kernel that takes only whole stretches.
};

/// What a reduction's kernels do to each element as they read it.
enum class Prelude : std::uint8_t {
  none,
  square,    ///< For a sum of reals.
  count,     ///< For a sum by rows: the elements are bools.
  skip_nan,  ///< For an extreme of reals: NaN becomes the infinity that cannot win.
};

/// The most that `reduce_rows` takes at once.
inline constexpr std::int64_t max_reduced_bytes = 64 << 10;

/// One dtype's sum, product, minimum or maximum.
struct Reduction {
  /// Reduces each of `rows` runs of `length` elements to one.
  void (*reduce_rows)(void* results, const void* values, std::int64_t rows, std::int64_t length);
  /// Where the order matters. Gives each column the bits that it would get as a row. The rows are
  /// `pitch` elements apart, and `results` may be the first.
  void (*reduce_columns)(void* results, const void* values, std::int64_t rows, std::int64_t columns,
                         std::int64_t pitch);
  /// For an extreme. As `reduce_rows`, with the position of each result.
  void (*locate_rows)(void* results, std::int64_t* positions, const void* values, std::int64_t rows,
                      std::int64_t length);
  /// For an extreme. Wherever a row of `values` beats `best`, puts its element there and its
  /// number, counted from `first_row`, in `winners`.
  void (*challenge)(void* best, std::int64_t* winners, const void* values, std::int64_t rows,
                    std::int64_t columns, std::int64_t first_row);
  /// Combines two arrays, element by element.
  Operation combine;
};

/// Every kernel, in the best version for one instruction set.
class Kernels {
 public:
  explicit Kernels(const Isa& isa);

  /// `dtype` is that of the last operand. Not for a cast.
  Operation& operation(tenon_op op, DType dtype) { return operations_[op][index(dtype)]; }
  Operation& cast(DType from, DType to) { return casts_[index(from)][index(to)]; }
  /// `kind` is SUM, PROD, MIN or MAX.
  Reduction& reduction(tenon_reduction kind, DType dtype, Prelude prelude = Prelude::none) {
    return reductions_[static_cast<std::size_t>(prelude)][kind][index(dtype)];
  }

  /// By the dtype of a real number, or of a complex one's parts.
  ChainKernel& chain(DType part) { return chains_[index(part)]; }
  VectorMoves& moves(std::int64_t itemsize) {
    return moves_[std::countr_zero(static_cast<std::uint64_t>(itemsize))];
  }

  [[nodiscard]] bool has(tenon_op op) const {
    return std::ranges::any_of(operations_[op],
                               [](const Operation& one) { return one.kernel != nullptr; });
  }

  /// What instruction `n` does. Declines if that is not an op of the table on a dtype it takes.
  const Operation& operation(const tenon_instruction* instructions, int n);

  void set(tenon_op op, DType dtype, Kernel kernel, Cost cost) {
    operation(op, dtype).kernel = kernel;
    operation(op, dtype).cost = cost;
  }

  /// Runs an operation on exactly `count` elements.
  void apply(const Operation& operation, void* result, const Operand* operands,
             std::int64_t count) const {
    if (operation.by_stretches != nullptr && count >= stretch) {
      apply_by_stretches(operation, static_cast<std::byte*>(result), operands, count);
    } else if (count % chunk == 0 && !operation.widened && !operation.via) {
      operation.kernel(result, operands, count);
    } else {
      apply_in_parts(operation, static_cast<std::byte*>(result), operands, count);
    }
  }

 private:
  template <class T>
  using PerDType = std::array<T, all_dtypes.size()>;

  static constexpr std::size_t index(DType dtype) { return static_cast<std::size_t>(dtype); }

  void describe_operations();
  void apply_by_stretches(const Operation& operation, std::byte* result, const Operand* operands,
                          std::int64_t count) const;
  void cast_twice(const Operation& operation, std::byte* result, const Operand& operand,
                  std::int64_t count) const;
  void apply_in_parts(const Operation& operation, std::byte* result, const Operand* operands,
                      std::int64_t count) const;
  void apply_widened(const Operation& operation, std::byte* result, const Operand* operands,
                     std::int64_t count) const;

  std::array<PerDType<Operation>, std::ranges::max(elementwise_ops, {}, &OpInfo::op).op + 1>
      operations_{};
  PerDType<PerDType<Operation>> casts_{};
  std::array<std::array<PerDType<Reduction>, TENON_REDUCE_MAX + 1>,
             static_cast<std::size_t>(Prelude::skip_nan) + 1>
      reductions_{};
  PerDType<ChainKernel> chains_{};
  std::array<VectorMoves, 5> moves_{};
};

// These are compiled once, and between them cover everything.
void add_portable_operations(Kernels& kernels);
void add_portable_casts(Kernels& kernels);
void add_portable_reductions(Kernels& kernels);

// These replace the hot kernels with versions for one instruction set.
void add_vector_arithmetic(Kernels& kernels, const Isa& isa);
void add_vector_functions(Kernels& kernels, const Isa& isa);
void add_vector_complex(Kernels& kernels, const Isa& isa);
void add_vector_reductions(Kernels& kernels, const Isa& isa);
void add_vector_integers(Kernels& kernels, const Isa& isa);
void add_vector_casts(Kernels& kernels, const Isa& isa);
void add_vector_chains(Kernels& kernels, const Isa& isa);
void add_vector_moves(Kernels& kernels, const Isa& isa);

}  // namespace tenon::cpu::map
