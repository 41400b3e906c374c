#include <tenon/creation.hpp>
#include <tenon/linalg.hpp>
#include <tenon/views.hpp>

#include "autograd/record.hpp"
#include "ops/checks.hpp"
#include "ops/kernels.hpp"
#include "support/errors.hpp"

namespace tenon {
namespace core {
namespace {

/// Where the rows, the columns and the batch of a product lie.
struct Product {
  Product(std::string_view op, const Shape& a, const Shape& b) {
    if (a.empty() || b.empty()) {
      fail<ShapeError>("{}: expected vectors or matrices, got {} and {}", op, a, b);
    }
    inner = a.back();
    if (inner != b[b.size() == 1 ? 0 : b.size() - 2]) {
      fail<ShapeError>("{}: expected inner sizes to match, got {} and {}", op, a, b);
    }
    batch = batch_of(a);
    try {
      broadcast_with(op, batch, batch_of(b));
    } catch (const ShapeError&) {
      fail<ShapeError>("{}: expected batches that broadcast, got {} and {}", op, a, b);
    }
    shape = batch;
    if (a.size() > 1) {
      shape.push_back(rows = a[a.size() - 2]);
    }
    if (b.size() > 1) {
      shape.push_back(columns = b.back());
    }
  }

  static Shape batch_of(const Shape& operand) {
    return part_of(operand, 0, operand.size() < 2 ? 0 : operand.size() - 2);
  }

  Shape batch;
  Shape shape;  ///< The result's, which has no axis for a vector.
  std::int64_t rows = 1;
  std::int64_t inner = 1;
  std::int64_t columns = 1;
};

/// With an `out` the result is written to that, and nothing is returned.
Tensor multiply_matrices(const Request& request, const Tensor& a, const Tensor& b,
                         const Tensor* out) {
  const Product product(request.op(), a.shape(), b.shape());
  const DType dtype = promote_types(a.dtype(), b.dtype());
  if (out != nullptr) {
    check_result_fits(request, product.shape, dtype, *out);
  }
  const Composite parts(request);
  Tensor result;
  if (out != nullptr && is_recorded(request)) {
    result = matmul(a, b);
  } else if (a.numel() == 0 || b.numel() == 0) {
    result = zeros(product.shape, dtype);
  } else if (dtype == boolean) {
    // A sum of ones never rounds to zero.
    result = astype(matmul(astype(a, float32), astype(b, float32)), boolean);
  } else {
    const Tensor right = asarray(b.rank() == 1 ? expand_dims(b, 1) : b, dtype);
    const std::array inputs{
        broadcast(data(asarray(a, dtype)), joined(product.batch, {product.rows, product.inner})),
        broadcast(data(right), joined(product.batch, {product.inner, product.columns}))};
    const KernelCall call{TENON_SLOT_MATMUL, inputs, nullptr,
                          joined(product.batch, {product.rows, product.columns}), dtype};
    if (out != nullptr) {
      // Adding axes of length 1 always gives a view.
      compute_into(request, call, call.shape == product.shape ? *out : reshape(*out, call.shape));
      return {};
    }
    result = compute(request, call);
    if (call.shape != product.shape) {
      result = reshape(result, product.shape);
    }
  }
  if (out != nullptr) {
    out->assign(result);
  }
  return result;
}

}  // namespace
}  // namespace core

Tensor matmul(const Tensor& a, const Tensor& b) {
  const core::Request request = core::make_request("matmul", TENON_SLOT_MATMUL, {&a, &b});
  const core::Recording recording(request);
  Tensor result = core::multiply_matrices(request, a, b, nullptr);
  if (recording) {
    core::record_matmul(request, result, a, b);
  }
  return result;
}

void matmul(const Tensor& a, const Tensor& b, const Tensor& out) {
  const core::Request request = core::make_request("matmul", TENON_SLOT_MATMUL, {&a, &b, &out});
  core::multiply_matrices(request, a, b, &out);
}

}  // namespace tenon
