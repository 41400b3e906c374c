// The derivatives of matmul, einsum and the Fourier transforms.
#include <string>
#include <tenon/linalg.hpp>

#include "autograd/record.hpp"
#include "autograd/rule.hpp"

namespace tenon::core {
namespace {

/// Each factor is needed only for the other's gradient.
void save_factors(Node& node, const Tensor& a, const Tensor& b) {
  node.inputs[1] ? node.save_input(0, a) : node.save_constant({});
  node.inputs[0] ? node.save_input(1, b) : node.save_constant({});
}

struct Factor {
  explicit Factor(const Tensor& x)
      : rank(x.rank()),
        is_transposed(rank >= 2 && !x.is_contiguous() && x.strides()[rank - 2] == 1) {}

  int rank;
  bool is_transposed;
};

/// `left @ right`, laid out as the factor is: the gradient of a weight that was used transposed
/// then needs no copy.
Tensor product_like(const Factor& factor, const Tensor& left, const Tensor& right) {
  return factor.is_transposed ? transposed(matmul(transposed(right), transposed(left)))
                              : matmul(left, right);
}

/// A batch of matrices as one tall matrix.
Tensor folded(const Tensor& x) {
  return x.rank() == 2 ? x : reshape(x, {x.numel() / x.size(-1), x.size(-1)});
}

void pass_through_matmul(Pass& pass, const Factor& a, const Factor& b) {
  Tensor gradient = pass.take_gradient();
  gradient = b.rank == 1 ? expand_dims(gradient, -1) : gradient;
  gradient = a.rank == 1 ? expand_dims(gradient, -2) : gradient;
  if (pass.wants(0)) {
    const Tensor right = b.rank == 1 ? expand_dims(pass.saved(1), 1) : pass.saved(1);
    Tensor product = product_like(a, gradient, adjoint(right));
    pass.give(0, a.rank == 1 ? squeeze(product, -2) : std::move(product));
  }
  if (pass.wants(1)) {
    const Tensor left = a.rank == 1 ? expand_dims(pass.saved(0), 0) : pass.saved(0);
    // One matrix for a whole batch gets one product, not one for each and then their sum.
    Tensor product = b.rank <= 2 ? product_like(b, adjoint(folded(left)), folded(gradient))
                                 : product_like(b, adjoint(left), gradient);
    pass.give(1, b.rank == 1 ? squeeze(product, -1) : std::move(product));
  }
}

/// The labels as letters, which those under an ellipsis are not.
std::string in_letters(std::string_view labels, std::string& seen) {
  std::string letters;
  for (const char label : labels) {
    if (seen.find(label) == std::string::npos) {
      seen.push_back(label);
    }
    const std::size_t number = seen.find(label);
    letters.push_back(static_cast<char>(number < 26 ? 'a' + number : 'A' + (number - 26)));
  }
  return letters;
}

/// The adjoint of a transform goes the other way with the same scale.
Tensor adjoint_transform(const Tensor& gradient, tenon_fft_kind kind, FftOptions options) {
  if (options.norm != FftNorm::ortho) {
    options.norm = options.norm == FftNorm::forward ? FftNorm::backward : FftNorm::forward;
  }
  if (kind == TENON_FFT_INVERSE) {
    return fft(gradient, options);
  }
  if (kind != TENON_FFT_REAL_INVERSE) {
    return ifft(gradient, options);  // The bins that rfft leaves out are padded with zeros.
  }
  // All bins but the first and the Nyquist one stand for their mirror images too.
  Tensor bins = rfft(gradient, options);
  stretch(bins, static_cast<int>(options.axis), 1, (options.n.value_or(1) + 1) / 2) *= 2;
  return bins;
}

}  // namespace

void record_matmul(const Request& request, Tensor& result, const Tensor& a, const Tensor& b) {
  if (a.numel() == 0 || b.numel() == 0) {
    record_constant(request, result, std::array{a, b});
    return;
  }
  const auto node = rule(request, {&a, &b}, [left = Factor(a), right = Factor(b)](Pass& pass) {
    pass_through_matmul(pass, left, right);
  });
  save_factors(*node, a, b);
  attach(*node, result);
}

void record_einsum(const Request& request, Tensor& result, const Tensor& a, const Tensor& b,
                   const tenon_einsum_params& labels) {
  if (!a.requires_grad() && !b.requires_grad()) {
    return;
  }
  std::string seen;
  const std::string left = in_letters(labels.left, seen);
  const std::string right = in_letters(labels.right, seen);
  const std::string output = in_letters(labels.output, seen);
  const std::array subscripts{output + "," + right + "->" + left,
                              output + "," + left + "->" + right};
  const auto node = rule(request, {&a, &b}, [subscripts](Pass& pass) {
    const Tensor gradient = pass.take_gradient();
    for (const std::size_t k : {0, 1}) {
      if (pass.wants(k)) {
        pass.give(k, einsum(subscripts[k], gradient, conjugated(pass.saved(1 - k))));
      }
    }
  });
  save_factors(*node, a, b);
  attach(*node, result);
}

void record_fft(const Request& request, Tensor& result, const Tensor& x, tenon_fft_kind kind,
                const FftOptions& options) {
  if (!x.requires_grad()) {
    return;
  }
  const auto node = rule(request, {&x}, [kind, options](Pass& pass) {
    pass.give(0, adjoint_transform(pass.take_gradient(), kind, options));
  });
  attach(*node, result);
}

}  // namespace tenon::core
