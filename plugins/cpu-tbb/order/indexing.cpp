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
/// A shorter row is copied faster by a loop than by a call.
constexpr std::int64_t min_copy_bytes = 64;
/// Threads that scatter to places closer than this would fight over cache lines.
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

/// Elements [begin, end) of a walk that starts at `origin`.
struct Piece {
  const Operands& operands;
  const Walk<3>& walk;
  Walk<3>::Offsets origin;
  std::int64_t begin;
  std::int64_t end;
};

struct Read {
  template <class T>
  static void one(T& plain, const T& indexed) {
    plain = indexed;
  }
  template <class T>
  static void row(T* plain, const T* indexed, std::int64_t count) {
    std::memcpy(plain, indexed, count * sizeof(T));
  }
};

struct Write {
  template <class T>
  static void one(const T& plain, T& indexed) {
    indexed = plain;
  }
  template <class T>
  static void row(const T* plain, T* indexed, std::int64_t count) {
    std::memcpy(indexed, plain, count * sizeof(T));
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

template <class T, class Move>
void move_piece(const Piece& piece) {
  const Operands& operands = piece.operands;
  T* const plain_data = plugin::View<T>(&operands.plain).data() + piece.origin[0];
  const std::int64_t* const position_data =
      plugin::View<const std::int64_t>(&operands.positions).data() + piece.origin[1];
  T* const indexed_data = plugin::View<T>(&operands.indexed).data() + piece.origin[2];
  const std::int64_t axis_stride = operands.indexed.strides[operands.axis];
  const Walk<3>::Offsets steps = piece.walk.inner_strides();
  const bool rows = steps == Walk<3>::Offsets{1, 0, 1} &&
                    piece.walk.inner_length() * std::int64_t{sizeof(T)} >= min_copy_bytes;
  const auto move_run = [=](const Walk<3>::Offsets& offsets, std::int64_t count) {
    T* plain = plain_data + offsets[0];
    const std::int64_t* position = position_data + offsets[1];
    T* indexed = indexed_data + offsets[2];
    if (rows) {
      Move::row(plain, indexed + (*position * axis_stride), count);
      return;
    }
    for (std::int64_t i = 0; i < count; ++i) {
      Move::one(plain[i * steps[0]],
                indexed[(position[i * steps[1]] * axis_stride) + (i * steps[2])]);
    }
  };
  piece.walk.for_each_run(piece.begin, piece.end, move_run);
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

/// The axis that threads can share out best, and the least of it for each. Never the indexed axis:
/// one thread must meet equal positions in order.
struct Sharing {
  int axis = -1;
  std::int64_t grain = 1;
  std::int64_t pieces = 1;
};

Sharing choose_sharing(const Operands& operands, int threads) {
  const std::int64_t size = tenon_view_numel(&operands.plain);
  Sharing best;
  for (int axis = 0; axis < operands.plain.rank && best.pieces < threads; ++axis) {
    const std::int64_t length = operands.plain.shape[axis];
    const std::int64_t step_bytes =
        std::abs(operands.indexed.strides[axis]) * itemsize(plugin::dtype(operands.indexed));
    if (axis == operands.axis || length == 1) {
      continue;
    }
    const std::int64_t grain = std::max({1 + (elements_per_task / (size / length)),
                                         (min_share_bytes + step_bytes - 1) / step_bytes,
                                         (length + threads - 1) / threads});
    const std::int64_t pieces = (length + grain - 1) / grain;
    if (pieces > best.pieces) {
      best = {axis, grain, pieces};
    }
  }
  return best;
}

/// With axis `narrowed`, if there is one, cut to `length`.
Walk<3> walk_of(const Operands& operands, int narrowed = -1, std::int64_t length = 0) {
  Walk<3> walk;
  for (int axis = 0; axis < operands.plain.rank; ++axis) {
    walk.add_axis(axis == narrowed ? length : operands.plain.shape[axis], operands.strides(axis));
  }
  return walk;
}

}  // namespace
}  // namespace order

void gather(Device& device, const tenon_call& call) {
  const order::Operands operands{*call.outputs[0], *call.inputs[1], *call.inputs[0],
                                 call.params.axis->axis};
  const order::Kernel kernel = order::copy_kernel<order::Read>(operands.plain);
  const Walk<3> walk = order::walk_of(operands);
  device.threads.parallel_for(
      walk.size(), order::elements_per_task,
      [&](std::int64_t begin, std::int64_t end) { kernel({operands, walk, {}, begin, end}); });
}

void scatter(Device& device, const tenon_call& call) {
  const order::Operands operands{*call.inputs[0], *call.inputs[1], *call.outputs[0],
                                 call.params.axis->axis};
  const order::Kernel kernel = call.params.axis->reduction == TENON_REDUCE_SUM
                                   ? order::add_kernel(operands.plain)
                                   : order::copy_kernel<order::Write>(operands.plain);
  const order::Sharing sharing = order::choose_sharing(operands, device.threads.count());
  if (sharing.pieces == 1) {
    const Walk<3> walk = order::walk_of(operands);
    kernel({operands, walk, {}, 0, walk.size()});
    return;
  }
  const Walk<3>::Offsets steps = operands.strides(sharing.axis);
  const auto run_share = [&](std::int64_t begin, std::int64_t end) {
    const Walk<3> walk = order::walk_of(operands, sharing.axis, end - begin);
    kernel(
        {operands, walk, {begin * steps[0], begin * steps[1], begin * steps[2]}, 0, walk.size()});
  };
  device.threads.parallel_for(operands.plain.shape[sharing.axis], sharing.grain, run_share);
}

}  // namespace tenon::cpu
