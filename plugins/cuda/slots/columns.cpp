#include "slots/columns.hpp"

#include <algorithm>
#include <numeric>

namespace tenon::cuda {

Columns::Columns(Device& device, const Strided& like)
    : Scratch(device, like.dtype, like.transposed().shape), count(count_of(like)) {
  static_cast<Strided&>(*this) = transposed();
}

Scratch Columns::pointers(Device& device, std::int64_t first, std::int64_t size) const {
  std::vector<std::uint64_t> addresses(size);
  std::ranges::generate(addresses,
                        [&] { return reinterpret_cast<std::uint64_t>(matrix(first++)); });
  return {device, uint64, {size}, addresses.data()};
}

Scratch row_numbers(Device& device, std::int64_t n) {
  std::vector<std::int32_t> numbers(n);
  std::iota(numbers.begin(), numbers.end(), 1);
  return {device, int32, {n}, numbers.data()};
}

int where(Program& program, int condition, int chosen, int otherwise) {
  const auto dtype = static_cast<DType>(program.code[chosen].dtype);
  const int result = program.apply(TENON_OP_WHERE, dtype, condition, chosen);
  program.code.back().args[2] = static_cast<std::uint16_t>(otherwise);
  return result;
}

void copy_view(Device& device, const Strided& x, const Strided& y) {
  gpu::run_map(device, Program(static_cast<tenon_view>(x)), y);
}

void copy_triangle(Device& device, const Strided& x, const Strided& y, const Scratch& numbers) {
  const auto numbers_along = [&](int axis) {
    Strided view = numbers;
    view.shape = x.shape;
    view.strides = gpu::counting_strides(x, axis);
    return view;
  };
  const Strided rows = numbers_along(x.rank() - 2);
  const Strided columns = numbers_along(x.rank() - 1);
  Program program(static_cast<tenon_view>(x));
  const int row = program.input(rows);
  const int column = program.input(columns);
  const int real = program.cast(program.cast(0, part_dtype(x.dtype)), x.dtype);
  const int is_diagonal = program.apply(TENON_OP_EQUAL, boolean, row, column);
  const int unless_below = where(program, is_diagonal, real, program.scalar(x.dtype, {}));
  where(program, program.apply(TENON_OP_LESS, boolean, column, row), 0, unless_below);
  gpu::run_map(device, program, y);
}

}  // namespace tenon::cuda
