#include "linalg/repack.hpp"

#include <limits>
#include <new>

#include "linalg/copy.hpp"

namespace tenon::cpu::linalg {
namespace {

template <class From, class To>
void copy_matrices(Threads& threads, const tenon_view& source, To* target) {
  constexpr int64_t task_size = 1 << 15;
  const plugin::View<const From> view(&source);
  const int64_t rows = source.shape[source.rank - 2];
  const int64_t columns = source.shape[source.rank - 1];
  const int64_t grain = std::max<int64_t>(16, task_size / columns);
  threads.parallel_for(view.matrix_count() * rows, grain, [&](int64_t row, int64_t end) {
    while (row < end) {
      const auto part = window(view.matrix(row / rows), row % rows, 0, end - row, columns);
      copy_matrix(part, row_major(target + (row * columns), part.rows, columns));
      row += part.rows;
    }
  });
}

void copy_dense(Threads& threads, const tenon_view& source, void* target) {
  const DType dtype = plugin::dtype(source);
  if (dtype == float16) {
    copy_matrices<Float16>(threads, source, static_cast<float*>(target));
  } else if (dtype == bfloat16) {
    copy_matrices<BFloat16>(threads, source, static_cast<float*>(target));
  } else {
    visit_inexact(dtype,
                  [&]<class T>() { copy_matrices<T>(threads, source, static_cast<T*>(target)); });
  }
}

}  // namespace

Repacked::Repacked(Device& device, Product& product, Layout layout) {
  Block& block = product.block;
  const bool is_a = layout == Layout::a_by_rows;
  const auto stride = is_a ? &Axis::a : &Axis::b;
  const void*& data = is_a ? block.a : block.b;
  DType& dtype = is_a ? block.a_dtype : block.b_dtype;

  std::array<Axis*, TENON_MAX_RANK + 2> axes{};
  int rank = 0;
  for (int index = 0; index <= product.outer_rank; ++index) {
    Axis& axis = index < product.outer_rank ? product.outer[index] : block.batch;
    if (axis.*stride != 0) {
      axes[rank++] = &axis;
    }
  }
  Axis* const kept = is_a ? &block.m : &block.n;
  axes[rank++] = layout == Layout::b_by_rows ? &block.k : kept;
  axes[rank++] = layout == Layout::b_by_rows ? kept : &block.k;

  std::array<int64_t, axes.size()> shape{};
  std::array<int64_t, axes.size()> strides{};
  int64_t count = 1;
  for (int index = rank - 1; index >= 0; --index) {
    shape[index] = axes[index]->size;
    strides[index] = axes[index]->*stride;
    axes[index]->*stride = count;
    count *= shape[index];
  }
  const tenon_view source{sizeof source,
                          static_cast<tenon_dtype>(dtype),
                          rank,
                          const_cast<void*>(data),
                          0,
                          shape.data(),
                          strides.data()};
  dtype = is_half(dtype) ? float32 : dtype;
  // A broadcast operand may be too large for its widened size to be counted.
  if (count > std::numeric_limits<int64_t>::max() / itemsize(dtype)) {
    throw std::bad_alloc();
  }
  copy_.emplace(device.pool, count * itemsize(dtype));
  copy_dense(device.threads, source, copy_->data());
  data = copy_->data();
}

}  // namespace tenon::cpu::linalg
