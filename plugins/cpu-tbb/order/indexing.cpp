// `gather` and `scatter`. Both walk the positions beside a plain tensor of their shape, and look
// them up in an indexed one.
#include <algorithm>
#include <array>
#include <cstring>
#include <tenon/plugin/view.hpp>

#include "device/walk.hpp"
#include "order/arithmetic.hpp"
#include "order/order.hpp"

namespace tenon::cpu {
namespace order {
namespace {

constexpr std::int64_t elements_per_task = 16384;
/// Threads that write to places closer than this would fight over cache lines.
constexpr std::int64_t min_share_bytes = 256;

struct Operands {
  const tenon_view& plain;
  const tenon_view& positions;
  const tenon_view& indexed;
  int axis;

  /// Along `along`, in the order above. The positions alone move the indexed tensor along `axis`.
  [[nodiscard]] Walk<3>::Offsets strides(int along) const {
    return {plain.strides[along], positions.strides[along],
            along == axis ? 0 : indexed.strides[along]};
  }
};

/// One thread's part: some rows, from `origin` on.
struct Piece {
  const Operands& operands;
  Walk<3>::Offsets origin;
  const Walk<3>& rows;
  Walk<3>::Axis row;
};

/// Whether `size` is at least `chunk`; if so, copies by chunks, of which the last may overlap.
template <std::size_t chunk>
inline bool copy_chunks(std::byte* to, const std::byte* from, std::size_t size) {
  if (size < chunk) {
    return false;
  }
  std::memcpy(to, from, chunk);
  if (size > 2 * chunk) {
    std::memcpy(to + chunk, from + chunk, chunk);
    std::memcpy(to + size - (2 * chunk), from + size - (2 * chunk), chunk);
  }
  std::memcpy(to + size - chunk, from + size - chunk, chunk);
  return true;
}

/// A call to memcpy would take longer than a short row does.
inline void copy_row(void* target, const void* source, std::size_t size) {
  auto* to = static_cast<std::byte*>(target);
  const auto* from = static_cast<const std::byte*>(source);
  if (size > 64) {
    std::memcpy(to, from, size);
  } else if (!copy_chunks<16>(to, from, size) && !copy_chunks<4>(to, from, size)) {
    copy_chunks<1>(to, from, size);
  }
}

struct Read {
  template <class T>
  static void one(T& plain, const T& indexed) {
    plain = indexed;
  }
  template <class T>
  static void row(T* plain, const T* indexed, std::int64_t count) {
    copy_row(plain, indexed, count * sizeof(T));
  }
};

struct Write {
  template <class T>
  static void one(const T& plain, T& indexed) {
    indexed = plain;
  }
  template <class T>
  static void row(const T* plain, T* indexed, std::int64_t count) {
    copy_row(indexed, plain, count * sizeof(T));
  }
};

struct Add {
  template <class T>
  static void one(const T& plain, T& indexed) {
    indexed = convert<T>(indexed + plain);
  }
  template <class T>
  static void row(const T* __restrict plain, T* __restrict indexed, std::int64_t count) {
    for (std::int64_t i = 0; i < count; ++i) {
      one(plain[i], indexed[i]);
    }
  }
};

/// `count` rows that are `down` apart. Its arguments are values, so that they stay in registers.
template <class T, class Move>
[[gnu::noinline]] void move_whole_rows(T* plain, const std::int64_t* position, T* indexed,
                                       Walk<3>::Offsets down, std::int64_t axis_stride,
                                       std::int64_t count, std::int64_t length) {
  for (; count > 0; --count, plain += down[0], position += down[1], indexed += down[2]) {
    Move::row(plain, indexed + (*position * axis_stride), length);
  }
}

template <class T, class Move>
void move_piece(const Piece& piece) {
  const Operands& operands = piece.operands;
  const auto move_rows = [&](const Walk<3>::Offsets& offsets, std::int64_t count) {
    T* plain = plugin::View<T>(&operands.plain).data() + piece.origin[0] + offsets[0];
    const std::int64_t* position =
        plugin::View<const std::int64_t>(&operands.positions).data() + piece.origin[1] + offsets[1];
    T* indexed = plugin::View<T>(&operands.indexed).data() + piece.origin[2] + offsets[2];
    const std::int64_t axis_stride = operands.indexed.strides[operands.axis];
    const Walk<3>::Offsets down = piece.rows.inner_strides();
    const auto [length, across] = piece.row;
    if (across[0] == 1 && across[1] == 0 && across[2] == 1) {
      move_whole_rows<T, Move>(plain, position, indexed, down, axis_stride, count, length);
      return;
    }
    for (; count > 0; --count, plain += down[0], position += down[1], indexed += down[2]) {
      for (std::int64_t i = 0; i < length; ++i) {
        const std::int64_t place = (position[i * across[1]] * axis_stride) + (i * across[2]);
        Move::one(plain[i * across[0]], indexed[place]);
      }
    }
  };
  piece.rows.for_each_run(0, piece.rows.size(), move_rows);
}

using Kernel = void (*)(const Piece&);

/// Copies care only for an element's size.
template <class Move>
Kernel copy_kernel(const tenon_view& view) {
  return visit(plugin::dtype(view), []<class T>() -> Kernel {
    return move_piece<std::array<std::byte, sizeof(T)>, Move>;
  });
}

Kernel add_kernel(const tenon_view& view) {
  return visit(plugin::dtype(view),
               []<class T>() -> Kernel { return move_piece<Wrapping<T>, Add>; });
}

/// The axis that threads share out, and the least of it for each.
struct Sharing {
  int axis = -1;
  std::int64_t grain = 1;
  std::int64_t pieces = 1;
};

/// The outermost axis that gives every thread some work, or else the best. A scatter never shares
/// the indexed axis: one thread must meet equal positions in order.
Sharing choose_sharing(const Operands& operands, bool scatters, int threads) {
  const tenon_view& written = scatters ? operands.indexed : operands.plain;
  const std::int64_t size = tenon_view_numel(&operands.plain);
  Sharing best;
  for (int axis = 0; axis < written.rank && best.pieces < threads; ++axis) {
    const std::int64_t length = operands.plain.shape[axis];
    if (length == 1 || (scatters && axis == operands.axis)) {
      continue;
    }
    const std::int64_t step = std::abs(written.strides[axis]) * itemsize(plugin::dtype(written));
    // Cutting an inner axis finer than is needed would only shorten the rows.
    const std::int64_t share = axis == 0 ? 1 : (length + threads - 1) / threads;
    const std::int64_t grain = std::max(
        {1 + (elements_per_task / (size / length)), (min_share_bytes + step - 1) / step, share});
    const std::int64_t pieces = (length + grain - 1) / grain;
    if (pieces > best.pieces) {
      best = {axis, grain, pieces};
    }
  }
  return best;
}

void run(Device& device, const Operands& operands, Kernel kernel, bool scatters) {
  const Sharing sharing = choose_sharing(operands, scatters, device.threads.count());
  const std::int64_t length = sharing.axis < 0 ? 1 : operands.plain.shape[sharing.axis];
  device.threads.parallel_for(length, sharing.grain, [&](std::int64_t begin, std::int64_t end) {
    Walk<3> rows;
    Walk<3>::Offsets origin{};
    for (int axis = 0; axis < operands.plain.rank; ++axis) {
      const Walk<3>::Offsets strides = operands.strides(axis);
      if (axis == sharing.axis) {
        origin = {begin * strides[0], begin * strides[1], begin * strides[2]};
      }
      rows.add_axis(axis == sharing.axis ? end - begin : operands.plain.shape[axis], strides);
    }
    const Walk<3>::Axis row = rows.take_inner();
    kernel({operands, origin, rows, row});
  });
}

}  // namespace
}  // namespace order

void gather(Device& device, const tenon_call& call) {
  const tenon_view& y = *call.outputs[0];
  order::run(device, {y, *call.inputs[1], *call.inputs[0], call.params.axis->axis},
             order::copy_kernel<order::Read>(y), false);
}

void scatter(Device& device, const tenon_call& call) {
  const tenon_view& y = *call.outputs[0];
  const bool adds = call.params.axis->reduction == TENON_REDUCE_SUM;
  order::run(device, {*call.inputs[0], *call.inputs[1], y, call.params.axis->axis},
             adds ? order::add_kernel(y) : order::copy_kernel<order::Write>(y), true);
}

}  // namespace tenon::cpu
