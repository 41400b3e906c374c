// `gather` and `scatter`. Both walk the positions beside a plain tensor of their shape, and look
// them up in an indexed one.
#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <functional>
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

bool are(const Walk<3>::Offsets& strides, int plain, int positions, int indexed) {
  return strides[0] == plain && strides[1] == positions && strides[2] == indexed;
}

/// Some rows, from `origin` on.
struct Piece {
  const Operands& operands;
  Walk<3>::Offsets origin;
  Walk<3>::Axis down;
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

/// Where the three operands are at one moment. The loops take it by value, so that it stays in
/// registers.
template <class T>
struct Pointers {
  T* plain;
  const std::int64_t* position;
  T* indexed;
  std::int64_t axis_stride;

  void advance(const Walk<3>::Offsets& steps, std::int64_t times = 1) {
    plain += steps[0] * times;
    position += steps[1] * times;
    indexed += steps[2] * times;
  }
};

template <class T, class Move>
[[gnu::noinline]] void move_whole_rows(Pointers<T> at, Walk<3>::Axis down, std::int64_t length) {
  for (; down.length > 0; --down.length, at.advance(down.strides)) {
    Move::row(at.plain, at.indexed + (*at.position * at.axis_stride), length);
  }
}

template <class T, class Move>
[[gnu::noinline]] void move_elements(Pointers<T> at, Walk<3>::Axis outer, Walk<3>::Axis inner) {
  const bool is_simple = are(inner.strides, 1, 1, 0) && at.axis_stride == 1;
  for (; outer.length > 0; --outer.length, at.advance(outer.strides)) {
    if (is_simple) {
#pragma GCC unroll 4
      for (std::int64_t i = 0; i < inner.length; ++i) {
        Move::one(at.plain[i], at.indexed[at.position[i]]);
      }
      continue;
    }
    Pointers<T> next = at;
    if (inner.strides[1] == 0) {
      next.indexed += *at.position * at.axis_stride;
#pragma GCC unroll 4
      for (std::int64_t i = 0; i < inner.length; ++i, next.advance(inner.strides)) {
        Move::one(*next.plain, *next.indexed);
      }
      continue;
    }
    for (std::int64_t i = 0; i < inner.length; ++i, next.advance(inner.strides)) {
      Move::one(*next.plain, next.indexed[*next.position * next.axis_stride]);
    }
  }
}

template <class T, class Move>
void move_piece(const Piece& piece) {
  const Operands& operands = piece.operands;
  Pointers<T> at{plugin::View<T>(&operands.plain).data(),
                 plugin::View<const std::int64_t>(&operands.positions).data(),
                 plugin::View<T>(&operands.indexed).data(),
                 operands.indexed.strides[operands.axis]};
  at.advance(piece.origin);
  if (are(piece.row.strides, 1, 0, 1)) {
    move_whole_rows<T, Move>(at, piece.down, piece.row.length);
  } else if (piece.row.length >= 8 || piece.down.length < 8) {
    move_elements<T, Move>(at, piece.down, piece.row);
  } else {
    // Down the columns of some short rows. Each line is still met in order.
    constexpr std::int64_t block = 128;
    for (auto [count, down] = piece.down; count > 0; count -= block, at.advance(down, block)) {
      move_elements<T, Move>(at, piece.row, {std::min(count, block), down});
    }
  }
}

using Kernel = void (*)(const Piece&);

/// Copies care only for an element's size.
template <class Move>
Kernel copy_kernel(std::int64_t size) {
  constexpr std::array kernels{
      move_piece<std::array<std::byte, 1>, Move>, move_piece<std::array<std::byte, 2>, Move>,
      move_piece<std::array<std::byte, 4>, Move>, move_piece<std::array<std::byte, 8>, Move>,
      move_piece<std::array<std::byte, 16>, Move>};
  return kernels[std::countr_zero(static_cast<std::uint64_t>(size))];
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
  if (size <= elements_per_task) {
    return best;
  }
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
  if (operands.plain.rank == 1 && operands.plain.shape[0] <= elements_per_task) {
    kernel({operands, {}, {1, {}}, {operands.plain.shape[0], operands.strides(0)}});
    return;
  }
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
    rows.for_each_run(0, rows.size(), [&](Walk<3>::Offsets first, std::int64_t count) {
      std::ranges::transform(first, origin, first.begin(), std::plus<>());
      kernel({operands, first, {count, rows.inner_strides()}, row});
    });
  });
}

/// A view without its last axis, whose rows are the elements.
class RowsAsElements {
 public:
  /// `unit` is the elements in one of those.
  RowsAsElements(const tenon_view& given, std::int64_t unit) : view_(given) {
    view_.rank = given.rank - 1;
    view_.strides = strides_.data();
    for (int axis = 0; axis < view_.rank; ++axis) {
      strides_[axis] = given.strides[axis] / unit;
      is_exact_ = is_exact_ && given.strides[axis] % unit == 0;
    }
  }
  RowsAsElements(const RowsAsElements&) = delete;
  RowsAsElements& operator=(const RowsAsElements&) = delete;

  [[nodiscard]] const tenon_view& view() const { return view_; }
  /// Whether the rows lie whole elements apart.
  [[nodiscard]] bool is_exact() const { return is_exact_; }

 private:
  tenon_view view_;
  std::array<std::int64_t, TENON_MAX_RANK> strides_;
  bool is_exact_ = true;
};

/// A whole row that is no larger than an element may be moves as one.
template <class Move>
void copy(Device& device, const Operands& operands) {
  constexpr bool scatters = std::is_same_v<Move, Write>;
  const int last = operands.plain.rank - 1;
  const std::int64_t length = operands.plain.shape[last];
  const std::int64_t size = itemsize(plugin::dtype(operands.plain));
  if (last != operands.axis && length * size <= 16 &&
      std::has_single_bit(static_cast<std::uint64_t>(length)) &&
      are(operands.strides(last), 1, 0, 1)) {
    const RowsAsElements plain(operands.plain, length);
    const RowsAsElements indexed(operands.indexed, length);
    if (plain.is_exact() && indexed.is_exact()) {
      run(device, {plain.view(), operands.positions, indexed.view(), operands.axis},
          copy_kernel<Move>(length * size), scatters);
      return;
    }
  }
  run(device, operands, copy_kernel<Move>(size), scatters);
}

}  // namespace
}  // namespace order

void gather(Device& device, const tenon_call& call) {
  order::copy<order::Read>(
      device, {*call.outputs[0], *call.inputs[1], *call.inputs[0], call.params.axis->axis});
}

void scatter(Device& device, const tenon_call& call) {
  const tenon_view& y = *call.outputs[0];
  const order::Operands operands{*call.inputs[0], *call.inputs[1], y, call.params.axis->axis};
  if (call.params.axis->reduction == TENON_REDUCE_SUM) {
    order::run(device, operands, order::add_kernel(y), true);
  } else {
    order::copy<order::Write>(device, operands);
  }
}

}  // namespace tenon::cpu
