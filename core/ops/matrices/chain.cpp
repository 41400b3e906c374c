// multi_dot: the cheapest order of a chain of products, by dynamic programming.
#include <limits>
#include <tenon/linalg.hpp>
#include <tenon/products.hpp>

#include "routing/request.hpp"
#include "support/errors.hpp"

namespace tenon {
namespace core {
namespace {

/// The rows of each matrix, and then the columns of the last.
std::vector<double> sides_of_chain(std::string_view op, const std::vector<Tensor>& matrices) {
  if (matrices.size() < 2) {
    fail<ValueError>("{}: expected at least two matrices, got {}", op, matrices.size());
  }
  for (const Tensor& matrix : matrices) {
    const bool is_end = &matrix == &matrices.front() || &matrix == &matrices.back();
    if (matrix.rank() != 2 && (matrix.rank() != 1 || !is_end)) {
      fail<ShapeError>("{}: expected matrices, or vectors at the ends, got {}", op, matrix.shape());
    }
  }
  const auto outer_side = [](const Tensor& end, int axis) {
    return end.rank() == 1 ? 1.0 : static_cast<double>(end.size(axis));
  };
  std::vector<double> sides{outer_side(matrices.front(), 0)};
  for (std::size_t i = 1; i < matrices.size(); ++i) {
    if (matrices[i - 1].size(-1) != matrices[i].size(0)) {
      fail<ShapeError>("{}: expected inner sizes to match, got {} and {}", op,
                       matrices[i - 1].shape(), matrices[i].shape());
    }
    sides.push_back(static_cast<double>(matrices[i].size(0)));
  }
  sides.push_back(outer_side(matrices.back(), 1));
  return sides;
}

class MatrixChain {
 public:
  MatrixChain(std::string_view op, const std::vector<Tensor>& matrices)
      : matrices_(matrices), best_(matrices.size() * matrices.size()) {
    const std::vector<double> sides = sides_of_chain(op, matrices);
    for (std::size_t last = 1; last < matrices.size(); ++last) {
      for (std::size_t first = last; first-- > 0;) {
        best(first, last).cost = std::numeric_limits<double>::infinity();
        for (std::size_t cut = first; cut < last; ++cut) {
          const double cost = best(first, cut).cost + best(cut + 1, last).cost +
                              (sides[first] * sides[cut + 1] * sides[last + 1]);
          if (cost < best(first, last).cost) {
            best(first, last) = {cost, cut};
          }
        }
      }
    }
  }

  Tensor product(std::size_t first, std::size_t last) {
    if (first == last) {
      return matrices_[first];
    }
    const std::size_t cut = best(first, last).cut;
    return matmul(product(first, cut), product(cut + 1, last));
  }

 private:
  struct Choice {
    double cost = 0;      ///< In multiplications.
    std::size_t cut = 0;  ///< The last matrix of the left factor.
  };

  Choice& best(std::size_t first, std::size_t last) {
    return best_[(first * matrices_.size()) + last];
  }

  const std::vector<Tensor>& matrices_;
  std::vector<Choice> best_;
};

}  // namespace
}  // namespace core

Tensor multi_dot(const std::vector<Tensor>& matrices) {
  const core::Request request = core::make_request("multi_dot", TENON_SLOT_MATMUL, matrices);
  const core::Composite parts(request);
  return core::MatrixChain(request.op(), matrices).product(0, matrices.size() - 1);
}

}  // namespace tenon
