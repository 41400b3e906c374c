#include "libraries/numbers.hpp"

#include <cstdlib>
#include <cstring>
#include <limits>
#include <tenon/half.hpp>

namespace cuda_double {
namespace {

bool has_shut_down = false;

/// Calls `body` with a value of the type.
template <class Body>
auto with_type(cudaDataType type, const Body& body) {
  switch (type) {
    case CUDA_R_16F:
      return body(tenon::Float16());
    case CUDA_R_16BF:
      return body(tenon::BFloat16());
    case CUDA_R_32F:
      return body(0.0F);
    case CUDA_R_64F:
      return body(0.0);
    case CUDA_C_32F:
      return body(std::complex<float>());
    default:
      require(type == CUDA_C_64F, "the type is one that the double has");
      return body(Number());
  }
}

template <class T>
concept IsComplex = requires(T value) { value.imag(); };

double size_as_pivot(Number z) { return std::abs(z.real()) + std::abs(z.imag()); }

void swap_rows(Matrix& a, std::int64_t row, std::int64_t other) {
  for (std::int64_t column = 0; column < a.columns; ++column) {
    std::swap(a(row, column), a(other, column));
  }
}

}  // namespace

std::int64_t size_of(cudaDataType type) {
  return with_type(type, [](auto value) { return sizeof value; });
}

bool is_complex(cudaDataType type) { return type == CUDA_C_32F || type == CUDA_C_64F; }

Number load(const void* address, cudaDataType type) {
  return with_type(type, [&]<class T>(T /*value*/) {
    if constexpr (sizeof(T) == 2) {
      return Number(static_cast<float>(*static_cast<const T*>(address)));
    } else {
      return Number(*static_cast<const T*>(address));
    }
  });
}

Matrix::Matrix(const void* pointer, cudaDataType type, std::int64_t row_count,
               std::int64_t column_count, std::int64_t leading, std::int64_t step)
    : rows(row_count), columns(column_count), type_(type), leading_(leading), step_(step) {
  const std::int64_t reach = ((rows - 1) * step) + ((columns - 1) * leading) + 1;
  first_ = resolve(pointer, reach * size_of(type), size_of(type));
  values_.reserve(rows * columns);
  for (std::int64_t n = 0; n < rows * columns; ++n) {
    values_.push_back(load(address(n % rows, n / rows), type));
  }
}

std::byte* Matrix::address(std::int64_t row, std::int64_t column) const {
  return first_ + (((row * step_) + (column * leading_)) * size_of(type_));
}

void Matrix::fill_with_garbage() {
  values_.assign(values_.size(), std::numeric_limits<double>::quiet_NaN());
}

void Matrix::store() {
  with_type(type_, [&]<class T>(T /*value*/) {
    for (std::int64_t n = 0; n < rows * columns; ++n) {
      T& target = *reinterpret_cast<T*>(address(n % rows, n / rows));
      if constexpr (IsComplex<T>) {
        target = T(values_[n]);
      } else {
        target = T(values_[n].real());
      }
    }
  });
}

void use_workspace(void* pointer, std::size_t bytes) {
  std::memset(resolve(pointer, bytes, 256), 0xFF, bytes);
}

int factor_lu(Matrix& a, std::vector<std::int64_t>& pivots) {
  int info = 0;
  for (std::int64_t k = 0; k < a.rows; ++k) {
    std::int64_t best = k;
    for (std::int64_t row = k; row < a.rows; ++row) {
      best = size_as_pivot(a(row, k)) > size_as_pivot(a(best, k)) ? row : best;
    }
    pivots.push_back(best + 1);
    swap_rows(a, k, best);
    // A zero is divided by all the same, as it may be on a GPU.
    info = info == 0 && a(k, k) == 0.0 ? static_cast<int>(k) + 1 : info;
    for (std::int64_t row = k + 1; row < a.rows; ++row) {
      a(row, k) /= a(k, k);
      for (std::int64_t column = k + 1; column < a.columns; ++column) {
        a(row, column) -= a(row, k) * a(k, column);
      }
    }
  }
  a.store();
  return info;
}

void solve_lu(Matrix& a, const std::vector<std::int64_t>& pivots, Matrix& b) {
  const std::int64_t n = a.rows;
  for (std::int64_t k = 0; k < n; ++k) {
    require(pivots[k] > k && pivots[k] <= n, "the pivots are those of a factorisation");
    swap_rows(b, k, pivots[k] - 1);
  }
  for (std::int64_t column = 0; column < b.columns; ++column) {
    const auto known_part = [&](std::int64_t row, std::int64_t first, std::int64_t end) {
      Number sum = 0;
      for (std::int64_t k = first; k < end; ++k) {
        sum += a(row, k) * b(k, column);
      }
      return sum;
    };
    for (std::int64_t row = 0; row < n; ++row) {
      b(row, column) -= known_part(row, 0, row);
    }
    for (std::int64_t row = n - 1; row >= 0; --row) {
      b(row, column) = (b(row, column) - known_part(row, row + 1, n)) / a(row, row);
    }
  }
  b.store();
}

Handle::Handle() {
  [[maybe_unused]] static const int once = std::atexit([] { has_shut_down = true; });
}

Handle::~Handle() { require(!has_shut_down, "no library is called after its own exit handlers"); }

}  // namespace cuda_double
