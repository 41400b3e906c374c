#include <tenon/creation.hpp>
#include <tenon/linalg.hpp>
#include <tenon/views.hpp>

#include "autograd/record.hpp"
#include "ops/at_once.hpp"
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
    if (a.size() > 2 || b.size() > 2) {
      batch = batch_of(a);
      try {
        broadcast_with(op, batch, batch_of(b));
      } catch (const ShapeError&) {
        fail<ShapeError>("{}: expected batches that broadcast, got {} and {}", op, a, b);
      }
      shape = batch;
    }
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

/// An operand as the kernel takes it: with the whole batch, and a vector as one row or one column.
View as_matrices(const Tensor& operand, DType dtype, const Shape& batch, std::int64_t rows,
                 std::int64_t columns) {
  View view = operand.dtype() == dtype ? data(operand) : data(astype(operand, dtype));
  if (view.rank() == 1) {
    const std::int64_t stride = view.strides[0];
    view.shape = {rows, columns};
    view.strides = {rows == 1 ? stride * columns : stride, columns == 1 ? 1 : stride};
  }
  if (!batch.empty()) {
    view = broadcast(view, joined(batch, {rows, columns}));
  }
  return view;
}

/// With an `out` the result is written to that, and nothing is returned.
Tensor by_kernel(const Request& request, const Product& product, const Tensor& a, const Tensor& b,
                 DType dtype, const Tensor* out) {
  const std::array inputs{as_matrices(a, dtype, product.batch, product.rows, product.inner),
                          as_matrices(b, dtype, product.batch, product.inner, product.columns)};
  const Shape shape = joined(product.batch, {product.rows, product.columns});
  if (out != nullptr) {
    // Adding axes of length 1 always gives a view.
    compute_into(request, {TENON_SLOT_MATMUL, inputs, nullptr, shape, dtype},
                 shape == product.shape ? *out : reshape(*out, shape));
    return {};
  }
  const PlainCall call{TENON_SLOT_MATMUL, dtype, {inputs.data(), &inputs[1]}, nullptr, &shape};
  if (Tensor result = compute_at_once(request, call, product.shape, dtype); result.defined()) {
    return result;
  }
  View output = request.new_view(shape, dtype);
  run_kernel(request, {TENON_SLOT_MATMUL, inputs, {&output, 1}});
  if (shape.size() != product.shape.size()) {
    output.shape = product.shape;
    output.strides = dense_strides(product.shape);
  }
  return request.result(std::move(output));
}

/// The same for any operands.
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
    return by_kernel(request, product, a, b, dtype, out);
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
