// As the functions of ops/decompose/factors.hpp, with gradients. For those they may compute vectors
// that were not asked for.
#pragma once

#include "ops/decompose/factors.hpp"

namespace tenon::core {

LuResult recorded_lu(const Tensor& a);
QrResult recorded_qr(const Tensor& a, QrMode mode);
EigResult recorded_eigh(std::string_view op, const Tensor& a, bool upper, Vectors vectors);
EigResult recorded_eig(std::string_view op, const Tensor& a, Vectors vectors);
SvdResult recorded_svd(std::string_view op, const Tensor& a, Vectors vectors);

}  // namespace tenon::core
