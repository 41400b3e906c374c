// Cholesky by blocks of columns: factor one, then subtract it from all that lie to its right.
#include "linalg/blas.hpp"
#include "linalg/copy.hpp"
#include "linalg/decompose.hpp"
#include "linalg/diagonal.hpp"
#include "linalg/lapack.hpp"
#include "linalg/triangle.hpp"

namespace tenon::cpu::linalg {
namespace {

constexpr int64_t block = 128;

template <class T>
void copy_lower(Threads& threads, Matrix<const T> a, Matrix<T> l) {
  constexpr int64_t band = 16;
  const int64_t grain = round_up(divide_up(1 << 16, a.rows), band);
  threads.parallel_for(a.rows, grain, [&](int64_t begin, int64_t end) {
    for (int64_t first = begin; first < end; first += band) {
      copy_matrix(window(a, first, 0, band, first + band), window(l, first, 0, band, first + band));
      for (int64_t row = first; row < std::min(end, first + band); ++row) {
        l(row, row) = std::real(l(row, row));
        std::fill_n(&l(row, row) + 1, a.rows - row - 1, T{});
      }
    }
  });
}

/// Factors the diagonal block that starts at `first`, and returns the whole matrix's `info`.
template <class T>
std::int32_t factor_diagonal(Pool& pool, Matrix<T> l, int64_t first) {
  const Matrix<T> corner = window(l, first, first, block, block);
  // OpenBLAS is up to twice as quick on columns, which repays the copies.
  const Columns<T> copy(pool, corner.rows, corner.rows);
  copy.load(read_only(corner));
  const int stopped = blas<T>().potrf(copy.all());
  copy.store(corner);
  // OpenBLAS lets a NaN pivot pass.
  const int passed = first_not_positive(stopped != 0 ? stopped - 1 : corner.rows,
                                        [&](int64_t index) { return corner(index, index); });
  for (int64_t row = 0; row < corner.rows; ++row) {
    std::fill_n(&corner(row, row) + 1, corner.rows - row - 1, T{});
  }
  const int failed = passed != 0 ? passed : stopped;
  return failed != 0 ? static_cast<std::int32_t>(first + failed) : 0;
}

/// Subtracts the finished columns from `first` on from the rest, and factors the next diagonal
/// block as soon as that is ready.
template <class T>
std::int32_t update_rest(Device& device, Matrix<T> l, int64_t first) {
  constexpr int64_t height = 4 * block;
  const int64_t rest = first + block;
  const int64_t strips = divide_up(l.rows - rest, block);
  const int64_t pieces = divide_up(l.rows - rest, height);
  std::int32_t info = 0;
  device.threads.parallel_for(strips * pieces, 1, [&](int64_t begin, int64_t end) {
    for (int64_t task = begin; task < end; ++task) {
      const int64_t column = rest + (task / pieces * block);
      const int64_t row = column + (task % pieces * height);
      if (row >= l.rows) {
        continue;
      }
      gemm_tile(device, Gemm<T>{.a = window(read_only(l), row, first, height, block),
                                .b = transposed(window(read_only(l), column, first, block, block)),
                                .c = window(l, row, column, height, block),
                                .update = Update::subtract,
                                .conjugate_b = true,
                                .reach = row - column});
      if (task == 0) {
        info = factor_diagonal(device.pool, l, rest);
      }
    }
  });
  return info;
}

template <class T>
std::int32_t factor(Device& device, Matrix<const T> a, Matrix<T> l) {
  constexpr int64_t height = 96;
  copy_lower(device.threads, a, l);
  std::int32_t info = factor_diagonal(device.pool, l, 0);
  for (int64_t first = 0; info == 0 && first + block < l.rows; first += block) {
    const auto corner = window(read_only(l), first, first, block, block);
    const Matrix<T> below = window(l, first + block, first, l.rows, block);
    device.threads.parallel_for(below.rows, height, [&](int64_t begin, int64_t end) {
      for (int64_t row = begin; row < end; row += height) {
        solve_triangle(device, Triangle::conjugate_lower, corner,
                       transposed(window(below, row, 0, height, block)));
      }
    });
    info = update_rest(device, l, first);
  }
  return info;
}

}  // namespace

void cholesky_in_blocks(Device& device, const tenon_call& call) {
  visit_inexact(plugin::dtype(*call.inputs[0]), [&]<class T>() {
    const System<T> system(call);
    const int64_t grain = matrices_per_task(system.n, 0);
    device.threads.parallel_for(system.a.matrix_count(), grain, [&](int64_t begin, int64_t end) {
      for (int64_t which = begin; which < end; ++which) {
        device.threads.allow_interrupt_at(which);
        system.info[which] = factor(device, system.a.matrix(which), system.result_matrix(which));
      }
    });
  });
}

}  // namespace tenon::cpu::linalg
