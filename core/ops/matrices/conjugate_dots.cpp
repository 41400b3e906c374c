#include "ops/matrices/conjugate_dots.hpp"

#include "autograd/record.hpp"
#include "ops/at_once.hpp"
#include "ops/checks.hpp"
#include "ops/kernels.hpp"
#include "ops/promotion.hpp"

namespace tenon::core {
namespace {

bool suit_real_products(const Request& request, const View& a, const View& b) {
  const auto qualifies = [](const View& x) {
    return x.strides.back() == 1 && x.storage->is_at_hand() && x.storage->holder() == nullptr;
  };
  // Many short rows are quicker in a fused pass.
  if (a.shape.back() < 8 && a.numel() > 512) {
    return false;
  }
  const Device* chosen =
      request.named != nullptr ? request.named : request.host->preferences().preferred;
  return is_complex(a.dtype) && a.dtype == b.dtype && a.shape == b.shape && a.numel() != 0 &&
         a.rank() < TENON_MAX_RANK && qualifies(a) && qualifies(b) && !is_recorded(request) &&
         (chosen == nullptr || !chosen->has_own_memory());
}

/// With a new axis at `position`, for the real and the imaginary part.
View with_axis_of_parts(const View& x, std::size_t position) {
  View parts = x;
  parts.dtype = part_dtype(x.dtype);
  for (std::int64_t& stride : parts.strides) {
    stride *= 2;
  }
  parts.shape.insert(position, 2);
  parts.strides.insert(position, 1);
  return parts;
}

/// A 2 by 2 matrix for each row: each part of a times each part of b.
Tensor products_of_parts(const Request& request, const View& a, const View& b, const Shape& batch) {
  const std::array inputs{with_axis_of_parts(a, batch.size()),
                          with_axis_of_parts(b, batch.size() + 1)};
  const DType dtype = inputs[0].dtype;
  const Shape shape = joined(batch, {2, 2});
  Tensor products = compute_at_once(
      request, {TENON_SLOT_MATMUL, dtype, {inputs.data(), &inputs[1]}}, shape, dtype);
  return products.defined() ? std::move(products)
                            : compute(request, {TENON_SLOT_MATMUL, inputs, nullptr, shape, dtype});
}

template <class Real>
void join_products(const void* matrices, std::int64_t count, void* sums) {
  const auto* products = static_cast<const Real*>(matrices);
  auto* parts = static_cast<Real*>(sums);
  for (std::int64_t row = 0; row < count; ++row, products += 4, parts += 2) {
    parts[0] = products[0] + products[3];
    parts[1] = products[1] - products[2];
  }
}

}  // namespace

Tensor conjugate_dots(const Request& request, const Tensor& a, const Tensor& b) {
  if (!suit_real_products(request, data(a), data(b))) {
    return {};
  }
  const Shape batch = part_of(a.shape(), 0, a.rank() - 1);
  const Tensor products = products_of_parts(request, data(a), data(b), batch);
  Storage& source = *data(products).storage;
  View sums = request.new_view(batch, a.dtype());
  // Two additions for each row cost less here than the start of another kernel.
  const auto join = a.dtype() == complex64 ? join_products<float> : join_products<double>;
  Device* origin = source.origin;
  join(source.for_reading(nullptr), count(batch),
       sums.storage->for_first_write(origin->has_own_memory() ? nullptr : origin));
  sums.storage->origin = origin;
  return request.result(std::move(sums));
}

}  // namespace tenon::core
