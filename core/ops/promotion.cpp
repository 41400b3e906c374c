#include "ops/promotion.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <tenon/creation.hpp>

#include "support/errors.hpp"
#include "tensor/host_copy.hpp"
#include "tensor/internal.hpp"

namespace tenon {
namespace core {
namespace {

DType promote_integers(DType a, DType b) {
  if (is_signed(a) == is_signed(b)) {
    return std::max(a, b);
  }
  const DType without_sign = std::max(a, b);
  if (without_sign == uint64) {
    return float64;
  }
  const auto holding =
      static_cast<DType>(static_cast<int>(without_sign) - TENON_UINT8 + TENON_INT16);
  return std::max(std::min(a, b), holding);
}

DType promote_floats(DType a, DType b) {
  return is_half(a) && is_half(b) && a != b ? float32 : std::max(a, b);
}

/// Whether truncating a float gives one of an integer `dtype`'s values.
bool holds_truncated(DType dtype, double value) {
  const int bits = static_cast<int>(8 * itemsize(dtype));
  const double end = std::ldexp(1.0, is_signed(dtype) ? bits - 1 : bits);
  return std::trunc(value) >= (is_signed(dtype) ? -end : 0.0) && value < end;
}

}  // namespace

DType float_holding(DType dtype) {
  if (is_inexact(dtype)) {
    return dtype;
  }
  if (itemsize(dtype) <= 2) {
    return itemsize(dtype) == 1 ? float16 : float32;
  }
  return float64;
}

DType complex_of(DType dtype) { return part_dtype(dtype) == float64 ? complex128 : complex64; }

DType working_dtype(DType dtype) {
  if (!is_inexact(dtype)) {
    return float64;
  }
  return is_half(dtype) ? float32 : dtype;
}

DType common_dtype(std::span<const Operand> operands) {
  std::optional<DType> strong;
  DType weak = boolean;
  for (const Operand& operand : operands) {
    if (operand.tensor() == nullptr) {
      weak = std::max(weak, operand.scalar().dtype());
    } else {
      const DType dtype = data(*operand.tensor()).dtype;
      strong = strong ? promote_types(*strong, dtype) : dtype;
    }
  }
  if (!strong) {
    return weak;
  }
  if (kind_of(weak) <= kind_of(*strong)) {
    return *strong;
  }
  return is_float(*strong) ? complex_of(*strong) : weak;
}

bool holds(DType dtype, const Scalar& value) {
  const auto spare = static_cast<unsigned>(64 - (8 * itemsize(dtype)));
  const std::uint64_t most = ~std::uint64_t{0} >> (is_signed(dtype) ? spare + 1 : spare);
  const auto bits = value.as<std::uint64_t>();
  const bool is_negative = value.dtype() == int64 && value.as<std::int64_t>() < 0;
  return is_negative ? is_signed(dtype) && ~bits <= most : bits <= most;
}

tenon_scalar checked_element(std::string_view op, const Scalar& value, DType dtype) {
  if (is_complex(value.dtype()) && !is_complex(dtype) && dtype != boolean) {
    fail<DTypeError>("{}: cannot store a complex number as {}", op, dtype);
  }
  if (is_integer(dtype) && value.dtype() == float64) {
    if (!holds_truncated(dtype, value.as<double>())) {
      fail<OverflowError>("{}: {} is out of range for {}", op, value.as<double>(), dtype);
    }
  } else if (is_integer(dtype) && !holds(dtype, value)) {
    fail<OverflowError>("{}: {} is out of range for {}", op,
                        value.dtype() == int64 ? std::to_string(value.as<std::int64_t>())
                                               : std::to_string(value.as<std::uint64_t>()),
                        dtype);
  }
  tenon_scalar element{};
  write_element(value, element.bytes, dtype);
  return element;
}

}  // namespace core

DType promote_types(DType a, DType b) {
  if (a == b || b == boolean) {
    return a;
  }
  if (a == boolean) {
    return b;
  }
  if (is_integer(a) && is_integer(b)) {
    return core::promote_integers(a, b);
  }
  // bfloat16 holds every 8-bit integer, as float16 does.
  if (std::max(a, b) == bfloat16 && itemsize(std::min(a, b)) == 1) {
    return bfloat16;
  }
  const DType part =
      core::promote_floats(part_dtype(core::float_holding(a)), part_dtype(core::float_holding(b)));
  return is_complex(a) || is_complex(b) ? core::complex_of(part) : part;
}

}  // namespace tenon
