// Elementwise programs: the host's, and those that other slots are built from.
#pragma once

#include <tenon/plugin.h>

#include <span>
#include <string>
#include <vector>

#include "gpu/device.hpp"
#include "gpu/launch.hpp"
#include "gpu/scratch.hpp"

namespace tenon::gpu {

struct Program {
  /// That of a `map` call.
  explicit Program(const tenon_call& call);
  /// No instruction yet.
  explicit Program(std::span<const std::int64_t> sizes) : shape(sizes.begin(), sizes.end()) {}
  /// The elements of a view, which must outlive it.
  explicit Program(const tenon_view& view);

  /// Each appends an instruction, makes it the result and returns its number.
  int input(const tenon_view& view);
  int scalar(DType dtype, const tenon_scalar& value);
  int apply(tenon_op op, DType dtype, int left, int right = 0);
  /// Appends nothing if the value has that dtype.
  int cast(int value, DType dtype);

  [[nodiscard]] DType dtype() const { return static_cast<DType>(code[result].dtype); }
  /// How the kernel holds an operand of that dtype.
  [[nodiscard]] const Element& seen_as(DType type) const {
    return moves_bits ? raw(itemsize(type)) : element(type);
  }
  [[nodiscard]] bool uses_index() const;
  /// Of one element.
  [[nodiscard]] double cost() const;
  /// How many elements one thread may take, given their cost and the loops in the library.
  [[nodiscard]] std::int64_t most_rounds(const Limits& limits) const;

  /// The program's axes that are in `which`, as bits. Operand 0 has the given strides; then come
  /// the inputs, and the row-major position if the program uses it.
  [[nodiscard]] Axes axes(std::uint32_t which, std::span<const std::int64_t> first) const;

  /// Adds the inputs, the scalars and `program(Place)`, for a Place of `axes`. With `lanes`, also
  /// `program_lanes(Index first)`, which stores that many results in operand y.
  void add_to(Launch& launch, int lanes = 1) const;

  Sizes shape;
  std::vector<tenon_instruction> code;
  std::vector<tenon_scalar> scalars;
  std::vector<tenon_view> inputs;
  int result = 0;
  bool moves_bits = false;  ///< It is a plain copy, and its input is seen as raw bits.
};

/// The text of `compute(x0, x1, ..., index)`, which returns the program's result.
std::string write_computation(const Program& program);

/// Stores the program's results in `y`, which has its shape and any strides.
void run_map(Device& device, Program program, const tenon_view& y);

/// Reduces the program's results over `axes` into the dense `y`, whose dtype may be narrower.
void run_reduction(Device& device, const Program& program, tenon_reduction reduction,
                   std::uint32_t axes, const tenon_view& y);

/// Sorts axes so that those with the smallest steps of one operand come last.
void order_by_stride(Axes& axes, int operand);

}  // namespace tenon::gpu
