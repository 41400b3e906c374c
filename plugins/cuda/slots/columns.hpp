// Column-major copies for cuSOLVER, and the programs that make and read them.
#pragma once

#include <cstdint>

#include "device.hpp"
#include "gpu/slots/axes.hpp"
#include "gpu/slots/program.hpp"

namespace tenon::cuda {

using gpu::Program;
using gpu::Scratch;
using gpu::Strided;

inline std::int64_t order_of(const tenon_view& a) { return a.shape[a.rank - 1]; }
inline std::int64_t count_of(const tenon_view& a) { return plugin::extent(a, gpu::batch_axes(a)); }

/// The address of an element of a dense view.
inline char* element_of(const tenon_view& view, std::int64_t position) {
  return pointer_to(view) + (position * itemsize(plugin::dtype(view)));
}

/// Room for a view's matrices, each column-major.
struct Columns : Scratch {
  Columns(Device& device, const Strided& like);

  [[nodiscard]] std::int64_t rows() const { return shape[rank() - 2]; }
  [[nodiscard]] std::int64_t columns() const { return shape.back(); }
  [[nodiscard]] char* matrix(std::int64_t which) const {
    return element_of(*this, which * rows() * columns());
  }

  /// For the batched routines: the addresses of `size` matrices, on the device.
  [[nodiscard]] Scratch pointers(Device& device, std::int64_t first, std::int64_t size) const;

  std::int64_t count;
};

/// 1, 2, ..., n, as LAPACK numbers rows.
Scratch row_numbers(Device& device, std::int64_t n);

int where(Program& program, int condition, int chosen, int otherwise);

void copy_view(Device& device, const Strided& x, const Strided& y);
/// y = x's lower triangle, with a real diagonal and zeros above it. `numbers` reach the longer
/// side.
void copy_triangle(Device& device, const Strided& x, const Strided& y, const Scratch& numbers);

}  // namespace tenon::cuda
