#include "ops/index/positions.hpp"

#include <algorithm>
#include <tenon/creation.hpp>
#include <tenon/elementwise.hpp>
#include <tenon/reductions.hpp>
#include <tenon/views.hpp>
#include <utility>

#include "ops/checks.hpp"
#include "ops/index/at_hand.hpp"
#include "ops/on_host.hpp"
#include "ops/steps.hpp"
#include "ops/take.hpp"
#include "support/errors.hpp"

namespace tenon::core {
namespace {

/// Returns the greatest result. One that is still negative counts as huge.
std::uint64_t wrap(std::span<const std::int64_t> indices, std::int64_t size,
                   std::span<std::uint64_t> positions) {
  std::uint64_t greatest = 0;
  const std::size_t end = indices.size();
#pragma GCC unroll 4
  for (std::size_t i = 0; i < end; ++i) {
    const auto position = static_cast<std::uint64_t>(indices[i] + ((indices[i] >> 63) & size));
    positions[i] = position;
    greatest = std::max(greatest, position);
  }
  return greatest;
}

/// With `size` added to the negative ones. Holds nothing unless they are a few, on the host, and
/// then all from 0 to `last`.
Tensor wrapped_at_once(std::string_view op, const Tensor& indices, std::int64_t size,
                       std::int64_t last) {
  const std::span<const std::int64_t> seen = at_hand<std::int64_t>(indices);
  const Request request = make_request(op, TENON_SLOT_MAP, {&indices});
  if (seen.empty() || seen.size() > 32768 || request.plain_device() == nullptr) {
    return {};
  }
  std::uint64_t greatest = 0;
  Tensor wrapped = filled_on_host<std::uint64_t>(
      request, indices.shape(), int64, [&](auto out) { greatest = wrap(seen, size, out); });
  return std::cmp_less_equal(greatest, last) ? wrapped : Tensor();
}

}  // namespace

Tensor as_vector(const Tensor& x) { return x.rank() == 1 ? x : reshape(x, {x.numel()}); }

Tensor with_trailing_axes(const Tensor& x, std::size_t count) {
  return count == 0 ? x : reshape(x, joined(x.shape(), Shape::filled(count, 1)));
}

Tensor wide_integers(std::string_view op, const Tensor& integers) {
  if (!is_integer(integers.dtype()) && integers.numel() != 0) {
    fail<DTypeError>("{}: expected integers, got {}", op, integers.dtype());
  }
  constexpr std::int64_t greatest = std::numeric_limits<std::int64_t>::max();
  return asarray(integers.dtype() == uint64 ? minimum(integers, greatest) : integers, int64);
}

std::pair<std::int64_t, std::int64_t> least_and_greatest(const Tensor& integers) {
  // For a few, one copy is quicker than two kernels. Nor is a device worth a journey and a wait.
  constexpr std::int64_t few = 1024;
  if (integers.numel() > few &&
      (data(integers).storage->resident() != nullptr || integers.device() == "cpu")) {
    return {min(integers).item<std::int64_t>(), max(integers).item<std::int64_t>()};
  }
  std::span<const std::int64_t> values = at_hand<std::int64_t>(integers);
  std::vector<std::int64_t> copied;
  if (values.empty()) {
    copied = integers.to_vec<std::int64_t>();
    values = copied;
  }
  const auto [least, greatest] = std::ranges::minmax(values);
  return {least, greatest};
}

bool are_plain_positions(const Tensor& indices, std::int64_t last) {
  if (data(indices).dtype != int64) {
    return false;
  }
  const std::span<const std::int64_t> seen = at_hand<std::int64_t>(indices);
  return !seen.empty() && seen.front() >= 0 && are_within(seen, last);
}

Tensor positions_within(std::string_view op, const Tensor& indices, std::int64_t size,
                        bool allows_end) {
  Tensor wide = wide_integers(op, indices);
  if (wide.numel() == 0) {
    return wide;
  }
  const std::int64_t last = allows_end ? size : size - 1;
  if (are_plain_positions(computed(wide), last)) {
    return wide;
  }
  if (Tensor wrapped = wrapped_at_once(op, wide, size, last); wrapped.defined()) {
    return wrapped;
  }
  const auto [least, greatest] = least_and_greatest(wide);
  if (least < -size || greatest > last) {
    // `wide` has cut the greatest uint64 short.
    const std::string index = indices.dtype() == uint64
                                  ? std::to_string(max(indices).item<std::uint64_t>())
                                  : std::to_string(least < -size ? least : greatest);
    fail<IndexError>("{}: index {} is out of range for an axis of length {}", op, index, size);
  }
  return least < 0 ? where(wide < 0, wide + size, wide) : wide;
}

Tensor take_unchecked(const Request& request, const Tensor& x, const Tensor& positions) {
  if (positions.rank() != 1) {
    return reshape(take_unchecked(request, x, reshape(positions, {-1})), positions.shape());
  }
  return gather(request, x, positions, 0);
}

void put_unchecked(const Request& request, const Tensor& x, const Tensor& positions,
                   const Tensor& values, bool accumulate) {
  const bool fits = values.shape() == positions.shape();
  scatter(request, x, positions, fits ? values : broadcast_to(values, positions.shape()), 0,
          accumulate);
}

}  // namespace tenon::core
