#include "ops/index/few.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "autograd/record.hpp"
#include "ops/index/at_hand.hpp"
#include "ops/on_host.hpp"
#include "ops/promotion.hpp"
#include "tensor/host_copy.hpp"
#include "tensor/write.hpp"

namespace tenon::core {
namespace {

constexpr std::int64_t most_picks = 256;

/// Where the picked elements lie, in elements from the view's first.
class FewPicks {
 public:
  FewPicks(const TensorData& x, std::span<const Index> indices) {
    if (indices.empty() || indices.size() > 2 || indices.size() != x.shape.size() ||
        !x.storage->is_at_hand()) {
      return;
    }
    const Tensor* first = indices.front().tensor();
    const Tensor* last = indices.back().tensor();
    if (first == nullptr || last == nullptr || data(*first).elements > most_picks) {
      return;
    }
    if (data(*first).dtype == boolean && data(*first).shape == x.shape && indices.size() == 1) {
      pick_by_mask(at_hand<bool>(*first), x.strides[0]);
    } else if (data(*first).rank() != 0 && data(*first).shape == data(*last).shape &&
               step_along<false>(*first, x, 0) &&
               (indices.size() == 1 || step_along<true>(*last, x, 1))) {
      shape_ = data(*first).shape;
      count_ = data(*first).elements;
    }
  }

  /// 0 also if they are not of the plain kind.
  [[nodiscard]] std::int64_t count() const { return count_; }
  [[nodiscard]] const Shape& shape() const { return shape_; }

  void gather(const std::byte* from, std::byte* to, std::int64_t item_bytes) const {
    for_each(item_bytes, [=](std::int64_t k, std::int64_t offset, auto size) {
      std::memcpy(to + (k * size), from + (offset * size), size);
    });
  }

  /// The values are `step` elements apart.
  void scatter(const std::byte* from, std::int64_t step, std::byte* to,
               std::int64_t item_bytes) const {
    for_each(item_bytes, [=](std::int64_t k, std::int64_t offset, auto size) {
      std::memcpy(to + (offset * size), from + (k * step * size), size);
    });
  }

 private:
  void pick_by_mask(std::span<const bool> mask, std::int64_t stride) {
    std::int64_t found = 0;
    std::int64_t offset = 0;
    for (const std::byte holds : std::as_bytes(mask)) {
      offsets_[found] = offset;
      found += std::to_integer<std::int64_t>(holds & std::byte{1});  // As in count_true.
      offset += stride;
    }
    count_ = found;
    shape_ = {found};
  }

  template <bool adds>
  bool step_along(const Tensor& indices, const View& x, int axis) {
    if (data(indices).dtype != int64) {
      return false;
    }
    const std::span<const std::int64_t> seen = at_hand<std::int64_t>(indices);
    const std::int64_t length = x.shape[axis];
    const std::int64_t stride = x.strides[axis];
    const std::size_t end = seen.size();
#pragma GCC unroll 4
    for (std::size_t k = 0; k < end; ++k) {
      const std::int64_t position = seen[k] < 0 ? seen[k] + length : seen[k];
      if (static_cast<std::uint64_t>(position) >= static_cast<std::uint64_t>(length)) {
        return false;
      }
      offsets_[k] = (adds ? offsets_[k] : 0) + (position * stride);
    }
    return !seen.empty();
  }

  template <std::int64_t size = 16>
  void for_each(std::int64_t item_bytes, auto move) const {
    if constexpr (size > 1) {
      if (item_bytes != size) {
        for_each<size / 2>(item_bytes, move);
        return;
      }
    }
    const std::int64_t end = count_;
#pragma GCC unroll 4
    for (std::int64_t k = 0; k < end; ++k) {
      move(k, offsets_[k], std::integral_constant<std::int64_t, size>());
    }
  }

  /// Not cleared, which would take as long as the rest.
  std::array<std::int64_t, most_picks> offsets_;
  std::int64_t count_ = 0;
  Shape shape_;
};

const std::byte* first_byte(const View& view) {
  return static_cast<const std::byte*>(view.storage->host_copy()) + view.offset;
}

}  // namespace

Tensor read_few(const Tensor& x, std::span<const Index> indices) {
  const TensorData& source = data(x);
  const FewPicks picks(source, indices);
  if (picks.count() == 0) {
    return {};
  }
  const Request request = make_request("index", TENON_SLOT_GATHER,
                                       {&x, indices.front().tensor(), indices.back().tensor()});
  if (!may_work_on_host(request, picks.count(), most_picks) || is_recorded(request)) {
    return {};
  }
  return filled_on_host<std::byte>(request, picks.shape(), source.dtype, [&](auto result) {
    picks.gather(first_byte(source), result.data(), itemsize(source.dtype));
  });
}

bool write_few(const Tensor& x, std::span<const Index> indices, const Operand& value) {
  const TensorData& target = data(x);
  const FewPicks picks(target, indices);
  if (picks.count() == 0 || !target.is_writable || target.storage->may_have_readers() ||
      is_write_recorded(target)) {
    return false;
  }
  const Request request =
      make_request("assign", TENON_SLOT_SCATTER,
                   {&x, indices.front().tensor(), indices.back().tensor(), value.tensor()});
  if (!may_work_on_host(request, picks.count(), most_picks) || is_recorded(request)) {
    return false;
  }
  tenon_scalar element;
  const auto* values = reinterpret_cast<const std::byte*>(element.bytes);
  std::int64_t step = 0;
  if (value.tensor() == nullptr) {
    element = checked_element(request.op(), value.scalar(), target.dtype);
  } else if (const TensorData& source = data(*value.tensor());
             source.dtype == target.dtype && source.shape == picks.shape() &&
             source.is_contiguous && source.storage->is_at_hand() && !may_overlap(source, target)) {
    values = first_byte(source);
    step = 1;
  } else {
    return false;
  }
  Device* device = request.plain_device();
  Damage damage = Damage::none;
  Write write(target, device, {.skips_elements = true}, damage);
  picks.scatter(values, step, static_cast<std::byte*>(write.buffer()) + target.offset,
                itemsize(target.dtype));
  write.finish();
  target.storage->origin.store(device, std::memory_order_relaxed);
  return true;
}

}  // namespace tenon::core
