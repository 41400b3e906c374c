#include <tenon/linalg.hpp>

#include "functions/rows/rows.hpp"

namespace tenon::functions {

void add_linalg(Table& table) {
  table.add("matmul|linalg.matmul(x1|x|a, x2|b)", "The matrix product, over any batch axes.",
            [](const Tensor& a, const Tensor& b) { return matmul(a, b); });
  table.add("einsum(subscripts, *operands, optimize=True)",
            "A sum of products, by labelled axes. The order is always optimised.",
            [](std::string_view subscripts, const std::vector<Tensor>& operands,
               Value& /*optimize*/) { return einsum(subscripts, operands); });
  table.add("linalg.cholesky(x|a, upper=False)", "The triangular L with L L^H = x.", cholesky);
  table.add("linalg.solve(x1|x|a, x2|b)", "The y with x1 y = x2.", solve);
  table.add("linalg.inv(x|a)", "The inverse.", inv);
  table.add("linalg.det(x|a)", "The determinant.", det);
}

}  // namespace tenon::functions
