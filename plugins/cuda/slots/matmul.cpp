// Products by cuBLAS. It sees a row-major matrix as its transpose, so it is asked for c' = b' a'.
#include <algorithm>
#include <limits>

#include "gpu/slots/axes.hpp"
#include "gpu/slots/program.hpp"
#include "gpu/slots/slots.hpp"
#include "slots/slots.hpp"

namespace tenon::cuda {
namespace {

constexpr std::int64_t largest_int = std::numeric_limits<int>::max();
/// In a batch of matrices up to this size, cuBLAS's tiles would be mostly padding.
constexpr std::int64_t largest_tiny_product = 16;
/// From this size on, a product outweighs a copy of its operands, and a launch.
constexpr std::int64_t smallest_large = 128;
/// Calls for a batch of smaller products whose axes do not merge into one.
constexpr std::int64_t most_small_calls = 8;

/// Empty unless rows or columns are contiguous, and do not overlap.
std::optional<Gemm::Matrix> layout_of(const tenon_view& view) {
  const int row = view.rank - 2;
  for (const int along : {row + 1, row}) {
    const int across = along == row ? row + 1 : row;
    const std::int64_t length = view.shape[along];
    const std::int64_t leading = view.shape[across] == 1 ? length : view.strides[across];
    if ((length == 1 || view.strides[along] == 1) && leading >= length && leading <= largest_int) {
      return Gemm::Matrix{.is_transposed = along == row, .leading = static_cast<int>(leading)};
    }
  }
  return std::nullopt;
}

bool is_direct(const tenon_view& view) {
  return layout_of(view) && std::all_of(view.strides, view.strides + view.rank - 2,
                                        [](std::int64_t stride) { return stride >= 0; });
}

struct Sizes {
  explicit Sizes(const tenon_call& call) {
    const tenon_view& c = *call.outputs[0];
    m = c.shape[c.rank - 2];
    n = c.shape[c.rank - 1];
    k = call.inputs[1]->shape[c.rank - 2];
    count = plugin::extent(c, gpu::batch_axes(c));
    fits = is_inexact(plugin::dtype(c)) && std::max({m, n, k}) <= largest_int;
  }

  [[nodiscard]] bool is_large() const { return std::min({m, n, k}) >= smallest_large; }
  /// Or a sum of products, which the shared reduction adds more accurately.
  [[nodiscard]] bool is_tiny() const {
    return m * n == 1 || (count > 1 && std::max({m, n, k}) <= largest_tiny_product);
  }

  std::int64_t m, n, k, count;
  bool fits;
};

/// False if cuBLAS should not or cannot do it.
bool multiply(Device& device, const tenon_call& call, const tenon_view& a, const tenon_view& b) {
  const tenon_view& c = *call.outputs[0];
  const Sizes sizes(call);
  gpu::Axes outer =
      gpu::axes_of(plugin::shape(c), {b.strides, a.strides, c.strides}, gpu::batch_axes(c));
  outer.coalesce();
  std::sort(outer.begin(), outer.end(), [](auto& x, auto& y) { return x.size < y.size; });
  const gpu::Axes::Axis batch = outer.pop();
  const bool takes_many_calls = !sizes.is_large() && sizes.count / batch.size > most_small_calls;
  if (((sizes.is_tiny() || takes_many_calls) && device.nvrtc().is_found()) ||
      device.blas() == nullptr) {
    return false;
  }
  Gemm gemm{.dtype = plugin::dtype(c),
            .m = static_cast<int>(sizes.n),
            .n = static_cast<int>(sizes.m),
            .k = static_cast<int>(sizes.k),
            .allows_tf32 = (call.flags & TENON_ALLOW_TF32) != 0};
  bool is_done = true;
  outer.for_each([&](const gpu::Axes::Offsets& offsets) {
    for (std::int64_t first = 0; first < batch.size && is_done; first += largest_batch) {
      const auto place = [&](const tenon_view& view, int operand) {
        Gemm::Matrix matrix = *layout_of(view);
        matrix.batch_stride = batch.strides[operand];
        matrix.first = pointer_to(view) +
                       ((offsets[operand] + first * matrix.batch_stride) * itemsize(gemm.dtype));
        return matrix;
      };
      gemm.a = place(b, 0);
      gemm.b = place(a, 1);
      gemm.c = place(c, 2);
      gemm.count = static_cast<int>(std::min(largest_batch, batch.size - first));
      is_done = device.with_room([&] { return device.blas()->multiply(gemm); });
      ++device.counts.dispatches;
    }
  });
  return is_done;
}

/// `view` itself if cuBLAS can read it; otherwise a dense copy, which stays broadcast.
gpu::Strided readable(Device& device, const tenon_view& view, std::optional<gpu::Scratch>& copy) {
  gpu::Strided distinct = view;
  if (is_direct(view)) {
    return distinct;
  }
  for (int axis = 0; axis < view.rank - 2; ++axis) {
    distinct.shape[axis] = view.strides[axis] == 0 ? 1 : view.shape[axis];
  }
  gpu::Strided dense = copy.emplace(device, distinct.dtype, distinct.shape);
  gpu::run_map(device, gpu::Program(static_cast<tenon_view>(distinct)), dense);
  for (int axis = 0; axis < view.rank - 2; ++axis) {
    dense.strides[axis] *= view.strides[axis] == 0 ? 0 : 1;
    dense.shape[axis] = view.shape[axis];
  }
  return dense;
}

}  // namespace

bool is_plain_product(const tenon_call& call) {
  return Sizes(call).fits && is_direct(*call.inputs[0]) && is_direct(*call.inputs[1]);
}

void matmul(Device& device, const tenon_call& call) {
  const Sizes sizes(call);
  const bool is_aligned = std::ranges::all_of(
      std::array{call.inputs[0], call.inputs[1], call.outputs[0]}, [&](const tenon_view* view) {
        return device.misalignment(*view, itemsize(plugin::dtype(*view))) == 0;
      });
  if (is_aligned &&
      (is_plain_product(call) || (sizes.fits && sizes.is_large() && device.blas() != nullptr))) {
    std::array<std::optional<gpu::Scratch>, 2> copies;
    if (multiply(device, call, readable(device, *call.inputs[0], copies[0]),
                 readable(device, *call.inputs[1], copies[1]))) {
      return;
    }
  }
  gpu::matmul(device, call);
}

}  // namespace tenon::cuda
