// Where the primitives meet autograd. Everything else is composed of them, and needs no rule.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>
#include <tenon/autograd.hpp>
#include <tenon/fft.hpp>

#include "fusion/fusion.hpp"

namespace tenon::core {

inline bool is_recorded(const Request& request) {
  return request.has_tracked_operand && is_grad_enabled();
}

/// Whether a gradient can flow through the term.
inline bool is_tracked(const Term& term) {
  return term.tensor != nullptr && term.tensor->is_tracked() && is_inexact(term.dtype);
}

inline bool is_recorded(const Step& step) {
  return std::ranges::any_of(step.terms(), is_tracked) && is_inexact(step.dtype) &&
         is_grad_enabled();
}

/// Whether any write to `target` concerns a graph, whatever is written.
inline bool is_write_recorded(const TensorData& target) {
  return (target.edge || (target.base.defined() && data(target.base).edge)) && is_grad_enabled();
}

/// True if the request is to be recorded, as one op: the calls that make it up then are not.
class Recording {
 public:
  explicit Recording(const Request& request) : is_wanted_(is_recorded(request)) {
    if (is_wanted_) {
      set_grad_enabled(false);
    }
  }
  ~Recording() {
    if (is_wanted_) {
      set_grad_enabled(true);
    }
  }
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;

  explicit operator bool() const { return is_wanted_; }

 private:
  bool is_wanted_;
};

// These do the work as well as recording it.

Tensor recorded_map(const Request& request, const Step& step, When when);
void recorded_map_into(const Request& request, const Step& step, const Tensor& out);
void recorded_scatter(const Request& request, const Tensor& target, const Tensor& positions,
                      const Tensor& values, int axis, bool accumulate);

// Each of these gives a new `result` its place in the graph, during a Recording.

/// For a result that does not depend on the values of its operands.
void record_constant(const Request& request, Tensor& result, std::span<const Tensor> operands);
void record_reduction(const Request& request, Tensor& result, const Tensor& x, tenon_reduction kind,
                      std::uint32_t axes);
void record_mean(const Request& request, Tensor& result, const Tensor& x, std::uint32_t axes);
void record_scan(const Request& request, Tensor& result, const Tensor& x, tenon_reduction kind,
                 int axis);
void record_gather(const Request& request, Tensor& result, const Tensor& source,
                   const Tensor& positions, int axis);
void record_join(const Request& request, Tensor& result, std::span<const Tensor> pieces, int axis);
void record_matmul(const Request& request, Tensor& result, const Tensor& a, const Tensor& b);
void record_einsum(const Request& request, Tensor& result, const Tensor& a, const Tensor& b,
                   const tenon_einsum_params& labels);
/// x has been cut or padded, and `options` has the length and an axis that is not negative.
void record_fft(const Request& request, Tensor& result, const Tensor& x, tenon_fft_kind kind,
                const FftOptions& options);
void record_cholesky(const Request& request, Tensor& lower, const Tensor& a);
/// b is matrices.
void record_solve(const Request& request, Tensor& result, const Tensor& a, const Tensor& b);
void record_inv(const Request& request, Tensor& result, const Tensor& a);
void record_det(const Request& request, Tensor& result, const Tensor& a);

/// The square root, with a slope of 0 at 0: what a norm or a deviation ends with.
Tensor root_of_squares(const Tensor& squares);

}  // namespace tenon::core
