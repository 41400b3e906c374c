#include "ops/decompose/factors.hpp"

#include <algorithm>
#include <tenon/creation.hpp>
#include <tenon/elementwise.hpp>
#include <tenon/reductions.hpp>
#include <tenon/views.hpp>

#include "fusion/fusion.hpp"
#include "ops/checks.hpp"
#include "ops/decompose/batch.hpp"
#include "ops/promotion.hpp"
#include "support/errors.hpp"

namespace tenon::core {
namespace {

/// One call of a kernel that takes a batch of matrices and has several outputs.
class Factoring {
 public:
  Factoring(std::string_view op, tenon_slot slot, const Tensor& a)
      : request_(make_request(op, slot, {&a})),
        slot_(slot),
        batch_(slot == TENON_SLOT_QR || slot == TENON_SLOT_SVD ? batch_of_matrices(request_.op(), a)
                                                               : batch_of_square(request_.op(), a)),
        parts_(request_),
        dtype_(result_dtype(a.dtype())) {}

  /// That of a result which is of the input's kind.
  [[nodiscard]] DType dtype() const { return dtype_; }

  /// Declares the next output by its axes after the batch's, and the dtype that the caller gets.
  void add(const Shape& axes, DType dtype) {
    const DType computed = is_inexact(dtype) ? working_dtype(dtype) : dtype;
    dtypes_[count_] = dtype;
    outputs_[count_++] = request_.new_view(joined(batch_, axes), computed);
  }

  void add_info() {
    has_info_ = true;
    add({}, int32);
  }

  /// The outputs in their order, but without `info`, which it checks.
  std::array<Tensor, 3> run(const Tensor& a) {
    const bool is_empty = a.numel() == 0;
    if (!is_empty) {
      const Tensor input = asarray(a, working_dtype(dtype_));
      const View& matrices = data(input);
      run_kernel(request_, {slot_, {&matrices, 1}, {outputs_.data(), count_}});
    }
    std::array<Tensor, 3> results;
    auto* next = results.begin();
    for (std::size_t which = 0; which < count_; ++which) {
      if (!has_info_ || which != 1) {
        *next++ = is_empty ? factor_of_nothing(which)
                           : asarray(request_.result(std::move(outputs_[which])), dtypes_[which]);
      } else if (!is_empty) {
        check_info(request_.result(std::move(outputs_[which])), a);
      }
    }
    return results;
  }

 private:
  /// Only a complete unitary factor of an empty matrix has elements.
  [[nodiscard]] Tensor factor_of_nothing(std::size_t which) const {
    const View& output = outputs_[which];
    return output.numel() == 0 ? empty(output.shape, dtypes_[which])
                               : identities(output.shape, dtypes_[which]);
  }

  void check_info(const Tensor& info, const Tensor& a) const {
    const auto codes = info.to_vec<std::int32_t>();
    const auto bad = std::ranges::find_if(codes, [](std::int32_t code) { return code != 0; });
    if (bad == codes.end()) {
      return;
    }
    const std::int64_t position = bad - codes.begin();
    const std::string matrix = which_matrix(batch_, position);
    if (!all(isfinite(reshape(a, {-1, a.size(-2), a.size(-1)})[position])).item<bool>()) {
      fail<LinAlgError>("{}: {} holds a NaN or an infinity", request_.op(), matrix);
    }
    fail<LinAlgError>("{}: did not converge on {}", request_.op(), matrix);
  }

  Request request_;
  tenon_slot slot_;
  Shape batch_;
  Composite parts_;
  DType dtype_;
  std::array<View, 4> outputs_;
  std::array<DType, 4> dtypes_{};
  std::size_t count_ = 0;
  bool has_info_ = false;
};

}  // namespace

LuResult compute_lu(const Tensor& a) {
  Factoring call("lu_factor", TENON_SLOT_LU, a);
  const std::int64_t order = a.size(-1);
  call.add({order, order}, call.dtype());
  call.add({order}, int32);
  const auto results = call.run(a);
  return {results[0], results[1]};
}

QrResult compute_qr(const Tensor& a, QrMode mode) {
  Factoring call("qr", TENON_SLOT_QR, a);
  const std::int64_t rows = a.size(-2);
  const std::int64_t inner = mode == QrMode::complete ? rows : std::min(rows, a.size(-1));
  call.add({inner, a.size(-1)}, call.dtype());
  if (mode != QrMode::r) {
    call.add({rows, inner}, call.dtype());
  }
  const auto results = call.run(a);
  return {results[1], results[0]};
}

EigResult compute_eigh(std::string_view op, const Tensor& a, bool upper, Vectors vectors) {
  Factoring call(op, TENON_SLOT_EIGH, a);
  const std::int64_t order = a.size(-1);
  call.add({order}, part_dtype(call.dtype()));
  call.add_info();
  if (vectors != Vectors::none) {
    call.add({order, order}, call.dtype());
  }
  // The lower triangle of a's transpose stands for the conjugate matrix.
  const auto results = call.run(upper ? swapaxes(a, -1, -2) : a);
  const bool conjugates = upper && vectors != Vectors::none && is_complex(call.dtype());
  return {results[0], conjugates ? conj(results[1]) : results[1]};
}

EigResult compute_eig(std::string_view op, const Tensor& a, Vectors vectors) {
  Factoring call(op, TENON_SLOT_EIG, a);
  const std::int64_t order = a.size(-1);
  call.add({order}, complex_of(call.dtype()));
  call.add_info();
  if (vectors != Vectors::none) {
    call.add({order, order}, complex_of(call.dtype()));
  }
  const auto results = call.run(a);
  return {results[0], results[1]};
}

SvdResult compute_svd(std::string_view op, const Tensor& a, Vectors vectors) {
  Factoring call(op, TENON_SLOT_SVD, a);
  const std::int64_t rows = a.size(-2);
  const std::int64_t columns = a.size(-1);
  const std::int64_t least = std::min(rows, columns);
  call.add({least}, part_dtype(call.dtype()));
  call.add_info();
  if (vectors != Vectors::none) {
    call.add({rows, vectors == Vectors::complete ? rows : least}, call.dtype());
    call.add({vectors == Vectors::complete ? columns : least, columns}, call.dtype());
  }
  const auto results = call.run(a);
  return {results[1], results[0], results[2]};
}

}  // namespace tenon::core
