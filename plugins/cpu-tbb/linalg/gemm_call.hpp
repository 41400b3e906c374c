// One product of matrices, as the packed kernel takes it.
#pragma once

#include <limits>

#include "linalg/matrix.hpp"

namespace tenon::cpu::linalg {

enum class Update : std::uint8_t { assign, add, subtract };

/// c = a b, c += a b or c -= a b. a and b have any strides, and c has contiguous rows.
template <class T>
struct Gemm {
  Matrix<const T> a;
  Matrix<const T> b;
  Matrix<T> c;
  Update update = Update::assign;
  bool conjugate_a = false;
  bool conjugate_b = false;
  /// In row r of c, the columns after r + `reach` may or may not be computed.
  int64_t reach = std::numeric_limits<int64_t>::max() / 2;
};

/// The same product for a c with contiguous columns, which it computes in full.
template <class T>
Gemm<T> transposed(const Gemm<T>& gemm) {
  return {transposed(gemm.b), transposed(gemm.a), transposed(gemm.c),
          gemm.update,        gemm.conjugate_b,   gemm.conjugate_a};
}

}  // namespace tenon::cpu::linalg
