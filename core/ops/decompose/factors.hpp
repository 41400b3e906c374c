// The decompositions that are kernels of their own: their checks, types and calls.
#pragma once

#include <string_view>
#include <tenon/decompositions.hpp>

namespace tenon::core {

/// Which eigenvectors or singular vectors are computed. Those that are not hold nothing.
enum class Vectors { none, reduced, complete };

LuResult compute_lu(const Tensor& a);
QrResult compute_qr(const Tensor& a, QrMode mode);
EigResult compute_eigh(std::string_view op, const Tensor& a, bool upper, Vectors vectors);
EigResult compute_eig(std::string_view op, const Tensor& a, Vectors vectors);
SvdResult compute_svd(std::string_view op, const Tensor& a, Vectors vectors);

}  // namespace tenon::core
